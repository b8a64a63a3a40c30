"""What the ctc recogniser gains from knowing the cafe's vocabulary and the agent's last line.

    python -m benchmarks.fusion_context SET/manifest.jsonl

Each line of the manifest has `file` and `slots`. A slot is heard if the transcript has its very words.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from agent.engines.local.ctc import CtcRecogniser
from agent.fusion.beam import greedy
from agent.fusion.policies import Fusion
from agent.fusion.scorer import Stopwatch
from agent.fusion.search import Search
from agent.live.scheduler import Scheduler
from agent.models import defaults
from agent.personas.cafe import PERSONA
from benchmarks.asr.methods import decoded, frames_of
from benchmarks.manifest import read_manifest

LAST_LINE = "What can I get you to drink?"
CONTEXTS = {
    "no context": ("", ()),
    "last line": (LAST_LINE, ()),
    "last line and vocabulary": (LAST_LINE, PERSONA.words_to_expect("en")),
}


def main() -> None:
    manifest = Path(sys.argv[1])
    labels = [json.loads(line)["slots"] for line in manifest.read_text(encoding="utf-8").splitlines()]
    engine = CtcRecogniser.load(defaults.ACOUSTIC_MODEL, defaults.FUSED_MODEL, Scheduler())
    heard: Counter[str] = Counter()
    for clip, slots in zip(read_manifest(manifest), labels, strict=True):
        end = round(16_000 * (clip.speech_end_s + 0.3)) if clip.speech_end_s else None
        frames = frames_of(engine, clip.samples[:end])
        texts = {"greedy": greedy(frames)[0]}
        for name, context in CONTEXTS.items():
            texts[name] = " ".join(
                decoded(frames, Search(Fusion(), engine.scorer(*context, Stopwatch()))).words
            )
        for name, text in texts.items():
            heard[name] += sum(f" {value} " in f" {text} " for value in slots.values())
    for name, count in heard.items():
        print(f"{name}: {count} of {sum(map(len, labels))} slots")


if __name__ == "__main__":
    main()
