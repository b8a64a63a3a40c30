"""Adds "I'm not sure" to an answer that the model itself found unlikely.

The sentence comes after the answer, so the reply starts as early as ever.
"""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from agent.engines.protocols import Chat, Job, ScoredText
from agent.personas.dialogue.fact_questions import asks_for_a_fact
from agent.text.chat import Message
from agent.text.chunks import sentence_ends

LEAST_LOG_PROBABILITY = -1.5  # of a first sentence that is said with no doubt. See docs/performance.md
NOT_SURE = {"en": " I'm not sure about that, though.", "zh": "不过我不确定。"}
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？]\W*$")


async def with_doubt(pieces: AsyncGenerator[ScoredText], chat: Chat, job: Job) -> AsyncGenerator[str]:
    """The reply, and then a word of doubt if it is an unlikely answer to a question of fact."""
    reply: list[ScoredText] = []
    async with aclosing(pieces):
        async for piece in pieces:
            reply.append(piece)
            yield piece.text
    if not asks_for_a_fact(chat.messages):
        return
    score = first_sentence_log_probability(reply)
    doubtful = score < LEAST_LOG_PROBABILITY
    job.trace("confidence", {"log_probability": round(score, 3), "doubtful": doubtful})
    if doubtful:
        was_cut_short = not _ENDS_A_SENTENCE.search("".join(piece.text for piece in reply))
        yield "…" * was_cut_short + NOT_SURE[chat.language]


def first_sentence_log_probability(reply: Sequence[ScoredText]) -> float:
    """The first sentence holds the answer. What follows it can be worded in many ways, right or wrong."""
    text = "".join(piece.text for piece in reply)
    unread, total = min(sentence_ends(text), default=len(text)), 0.0
    for piece in reply:
        if unread <= 0:
            break
        unread -= len(piece.text)
        total += piece.log_probability
    return total


def without_doubt(message: Message) -> Message:
    """A line of the history as the model wrote it. A model that read the added sentence would copy it."""
    if message.role == "assistant":
        for sentence in NOT_SURE.values():
            # An interrupted reply stops anywhere in the sentence.
            for length in range(len(sentence), 0, -1):
                answer = message.text.removesuffix(sentence[:length])
                if answer != message.text and _ENDS_A_SENTENCE.search(answer):
                    return replace(message, text=answer)
    return message
