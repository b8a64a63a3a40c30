"""Answers the machine's requests for a prediction: from known sentences first, and then from the model."""

import asyncio
import logging
from contextlib import suppress

from agent.engines.protocols import Chat, Job, LanguageModel
from agent.personas.persona import Persona
from agent.prediction.matching import Prediction, best_match
from agent.prediction.memory import Memory
from agent.tasks import in_own_thread

logger = logging.getLogger(__name__)


class Predictor:
    def __init__(self, llm: LanguageModel, persona: Persona, language: str, memory: Memory) -> None:
        self._llm, self._memory = llm, memory
        self._examples = persona.example_sentences(language)

    async def predict(self, words: str, chat: Chat, least: float, job: Job) -> Prediction | None:
        """`chat` ends with the words, left open. A failure only means that there is no prediction."""
        with suppress(Exception):
            # Read each time, so that a memory that was cleared is cleared at once.
            counts = await asyncio.to_thread(self._memory.counts)
            if (match := best_match(words, counts, self._examples)) and match.confidence >= least:
                return match
            if hasattr(self._llm, "likely_ending") and (
                found := await self._llm.likely_ending(chat, least, job)
            ):
                ending, probability = found
                return Prediction(chat.messages[-1].text + ending, probability, "model")
        return None

    def remember(self, sentence: str) -> None:
        """In a thread of its own, which outlasts a conversation that is closing."""

        def keep() -> None:
            try:
                self._memory.remember(sentence)
            except Exception:
                logger.exception("A sentence could not be remembered")

        in_own_thread(keep)
