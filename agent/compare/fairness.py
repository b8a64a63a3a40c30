"""Puts the engines in the same state before each run of a comparison."""

from contextlib import aclosing

from agent.audio.pcm import Samples
from agent.engines.protocols import Chat, Engines, Job, LanguageModel, Priority, Speech, prepare
from agent.errors import AgentError, Phrase
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from agent.text.chat import Message
from agent.text.speakable import speakable
from agent.text.words import has_words

NO_WORDS = Phrase("The recogniser heard no words in that audio. Choose a recording of speech.")


async def warm_up(audio: Samples, engines: Engines, persona: Persona, language: str) -> None:
    """Send each engine one request that is not measured, so that the first run is not slower."""
    speech = Speech(audio, language, vocabulary=persona.words_to_expect(language))
    if not has_words(words := await engines.recogniser.transcribe(speech, Job(Priority.FINAL))):
        raise AgentError(NO_WORDS)
    chat = persona.chat(language, (Message("user", words),))
    async with aclosing(PersonaModel(engines.llm, persona).generate(chat, Job())) as pieces:
        await anext(pieces, None)  # a call that it proposes is not run
    sentence = persona.in_language(persona.try_saying, language)
    async with aclosing(engines.voice.speak(speakable(sentence), language, Job())) as sounds:
        await anext(sounds, None)


async def start_afresh(
    llm: LanguageModel, opening: tuple[Message, ...], language: str = "en", rag: str = Chat.rag
) -> None:
    """Reset a local model's cache to the persona's prompt alone, as it is before a first turn."""
    from agent.engines.local.llm import LocalModel  # imported only when used, like every engine
    from agent.rag.librarian import Librarian

    if isinstance(llm, LocalModel):
        await llm.forget_after(opening, Job())
    elif isinstance(llm, Librarian):
        await llm.forget_questions(language, Job())
    await prepare(llm, Chat(opening, language=language, rag=rag), Job())
