"""A stronger model is shown the answer, and writes what the drafter should learn to write."""

import re
from contextlib import aclosing
from dataclasses import dataclass

from agent.engines.protocols import Chat, Job, LanguageModel
from agent.text.chat import Message

_INSTRUCTION = (
    "You are given a text, a question and its answer. As the rationale, quote the few words of the text "
    "that prove the answer. Then give the answer as one short sentence."
)
_EXAMPLES = (
    (
        "Although it was planned much earlier, the canal opened in 1869, after ten years of digging, and "
        "soon changed the trade between Europe and Asia.",
        "When did the canal open?",
        "1869",
        "the canal opened in 1869\nAnswer: The canal opened in 1869.",
    ),
    (
        "In most plants, including trees and grasses, water is carried upwards by the xylem, while sugars "
        "travel in a separate tissue.",
        "What tissue moves water up a plant?",
        "the xylem",
        "water is carried upwards by the xylem\nAnswer: The xylem moves water up a plant.",
    ),
    (
        "Because the harvest had failed twice, many families left the valley, and by the end of the decade "
        "most of its farms stood empty.",
        "Why did families move away?",
        "the harvest had failed twice",
        "Because the harvest had failed twice, many families left\n"
        "Answer: They moved away because the harvest had failed twice.",
    ),
)


@dataclass(frozen=True)
class Taught:
    """What the teacher wrote. A field is empty if the teacher's text did not contain the right answer."""

    rationale: str
    answer: str


async def teach(teacher: LanguageModel, evidence: str, question: str, answer: str) -> Taught:
    messages = [Message("system", _INSTRUCTION)]
    for *shown, written in _EXAMPLES:
        messages += [_task(*shown), Message("assistant", f"Rationale: {written}")]
    chat = Chat((*messages, _task(evidence, question, answer)), max_tokens=120)
    async with aclosing(teacher.generate(chat, Job())) as pieces:
        reply = "".join([piece async for piece in pieces if isinstance(piece, str)])
    parts = re.match(r"\s*Rationale:(.*)\n\s*Answer:(.*)", reply)
    lines = [line.strip() for line in parts.groups()] if parts else ["", ""]
    return Taught(*(line if answer.casefold() in line.casefold() else "" for line in lines))


def _task(evidence: str, question: str, answer: str) -> Message:
    return Message("user", f"Text: {evidence}\nQuestion: {question}\nCorrect answer: {answer}")
