"""How often finished and unfinished texts get the long wait.

python -m benchmarks.endpoints MANIFEST [--model]

Each line of the manifest has `text`, `lang` and a `label`, "finished" or "unfinished". With --model, the
local model's probability that the message ends there is tried as a second cue, at several thresholds.
"""

import argparse
import asyncio
import json
from pathlib import Path
from typing import Any

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Chat, Job
from agent.live.scheduler import Scheduler
from agent.models.defaults import LANGUAGE_MODEL
from agent.personas.assistant import PERSONA
from agent.text.chat import Message
from agent.text.cues import UNLIKELY_END, left_open, unfinished_cue


def show(name: str, items: list[dict[str, Any]], long_waits: list[bool]) -> None:
    for language in sorted({item["lang"] for item in items}):
        shares = []
        for label in ("unfinished", "finished"):
            pairs = zip(items, long_waits, strict=True)
            waits = [long for item, long in pairs if (item["lang"], item["label"]) == (language, label)]
            shares.append(f"{label} {sum(waits)} of {len(waits)} ({sum(waits) / len(waits):.0%})")
        print(f"{name}, {language}: {', '.join(shares)}")


async def end_probabilities(items: list[dict[str, Any]]) -> list[float]:
    """As in the first turn of a live conversation with the assistant."""
    model = LocalModel.load(LANGUAGE_MODEL, Scheduler())
    chats = (
        Chat((*PERSONA.opening(item["lang"]), Message("user", left_open(item["text"])))) for item in items
    )
    return [await model.end_probability(chat, Job()) for chat in chats]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--model", action="store_true")
    options = parser.parse_args()
    items = [json.loads(line) for line in options.manifest.read_text(encoding="utf-8").splitlines()]
    cued = [unfinished_cue(item["text"]) is not None for item in items]
    show("cues", items, cued)
    if options.model:
        probabilities = asyncio.run(end_probabilities(items))
        for threshold in (UNLIKELY_END / 10, UNLIKELY_END, UNLIKELY_END * 10):
            either = [cue or p < threshold for cue, p in zip(cued, probabilities, strict=True)]
            show(f"cues or an end probability under {threshold}", items, either)


if __name__ == "__main__":
    main()
