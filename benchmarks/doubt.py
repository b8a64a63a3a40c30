"""How often the assistant answers with no doubt, and how often it is then right.

python -m benchmarks.doubt benchmarks/questions/held-out.jsonl [--model NAME]

Each line of the file has a question's `text` and its `answers`. A reply is right if it has one of those as
whole words. A line with no answers is left out. Each question starts a new conversation.
The replies go to the standard error.
"""

import argparse
import asyncio
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Job
from agent.live.scheduler import Scheduler
from agent.models.defaults import LANGUAGE_MODEL
from agent.personas.assistant import PERSONA
from agent.personas.dialogue.doubt import LEAST_LOG_PROBABILITY, without_doubt
from agent.personas.dialogue.model import PersonaModel
from agent.text.chat import Message

OTHER_THRESHOLDS = (-1.0, -1.5, -2.0, -2.5, -3.0, -4.0)


@dataclass(frozen=True)
class Answer:
    right: bool
    log_probability: float  # 0 for a reply that was not scored, which is never doubted


async def ask(model: PersonaModel, question: dict[str, Any]) -> Answer:
    traces: dict[str, dict[str, Any]] = {}
    chat = PERSONA.chat("en", (Message("user", question["text"]),))
    reply = "".join([str(piece) async for piece in model.generate(chat, Job(trace=traces.__setitem__))])
    said = without_doubt(Message("assistant", reply)).text
    right = any(re.search(rf"\b{re.escape(key)}\b", said, re.I) for key in question["answers"])
    score = traces.get("confidence", {}).get("log_probability", 0.0)
    print("right" if right else "wrong", f"{score:.2f}", question["text"], reply, sep="\t", file=sys.stderr)
    return Answer(right, score)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def share_right(answers: list[Answer]) -> str:
    return share(sum(answer.right for answer in answers), len(answers))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--model", default=LANGUAGE_MODEL)
    options = parser.parse_args()
    lines = options.questions.read_text(encoding="utf-8").splitlines()
    model = PersonaModel(LocalModel.load(options.model, Scheduler()), PERSONA)
    questions = [json.loads(line) for line in lines if line.strip()]
    answers = [await ask(model, question) for question in questions if question.get("answers")]
    print(f"right: {share_right(answers)}")
    for threshold in sorted({*OTHER_THRESHOLDS, LEAST_LOG_PROBABILITY}, reverse=True):
        sure = [answer for answer in answers if answer.log_probability >= threshold]
        doubted = [answer for answer in answers if answer.log_probability < threshold]
        print(
            f"threshold {threshold}{' (in use)' * (threshold == LEAST_LOG_PROBABILITY)}:",
            f"no doubt {share(len(sure), len(answers))},",
            f"right with no doubt {share_right(sure)}, right with doubt {share_right(doubted)}",
        )


if __name__ == "__main__":
    asyncio.run(main())
