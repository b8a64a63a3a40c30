"""Records the exchange that the pages open with, without and with speculation, on the real engines.

python -m scripts.make_opening
python -m scripts.make_opening --language zh

Run it on an idle machine. Of each mode's runs it keeps the one with the median gap.
"""

import argparse
import asyncio
import json
from pathlib import Path
from typing import Any

import numpy as np

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples, from_pcm, resample
from agent.compare.comparison import outcome_of, verdict
from agent.compare.fairness import start_afresh, warm_up
from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.engines.selection import Selection
from agent.live.pool import EnginePool
from agent.live.replay import replay
from agent.personas.registry import PERSONAS
from agent.text.words import LANGUAGES
from specdemo.lessons.export.speech import mp3_bytes

STATIC = Path(__file__).resolve().parent.parent / "static"
MODES = ("off", "llm-tts")
QUESTIONS = {"en": "samples/question.wav", "zh": "samples-zh/question.mp3"}
REPEATS = 5
PER_MS = SPEAKING_RATE // 1000
BETWEEN_MS = 700  # of silence after each run


def as_heard(audio: Samples, reply: Samples, events: list[Entry]) -> Samples:
    """Both sides of a run in one sound, on the clock of its log."""
    start = PER_MS * next(entry["at_ms"] for entry in events if entry["type"] == "chunk_started")
    user = resample(audio, HEARING_RATE, SPEAKING_RATE)
    sound = np.zeros(start + len(reply) + PER_MS * BETWEEN_MS, np.float32)
    sound[: len(user)] = user
    sound[start : start + len(reply)] += reply
    return sound


async def record(audio: Samples, language: str) -> tuple[list[dict[str, Any]], Samples]:
    """The median run of each mode, and their sounds one after the other."""
    persona = PERSONAS["assistant"]
    engines = await EnginePool().engines(Selection(language))
    await warm_up(audio, engines, persona, language)
    takes = []
    for mode in MODES * REPEATS:
        settings = Settings(mode=mode, turn_detection="adaptive")
        pcm = bytearray()
        await start_afresh(engines.llm, persona.opening(language), language)
        report = await replay(audio, engines, persona, settings, language, on_audio=pcm.extend)
        outcome = outcome_of(report, settings)
        print(f"{mode}: gap {outcome.gap_ms} ms, {outcome.reply!r}", flush=True)
        takes.append((outcome, report["events"], from_pcm(bytes(pcm))))
    outcomes = [outcome for outcome, _events, _reply in takes]
    if verdict(outcomes) != "same" or any(outcome.talk_overs for outcome in outcomes):
        raise SystemExit("Every run must give the same reply, after the last word. Try other audio.")

    runs, sound = [], np.zeros(0, np.float32)
    for mode in MODES:
        by_gap = sorted(
            (take for take in takes if take[0].mode == mode), key=lambda take: take[0].gap_ms or 0
        )
        _outcome, events, reply = by_gap[REPEATS // 2]
        names = events[0]["engines"]
        names["tts"] = Path(names["tts"]).stem  # a voice given as a file must not publish its folder
        runs.append(
            {
                "gaps_ms": [outcome.gap_ms for outcome, _events, _reply in by_gap],
                "sound_from_ms": len(sound) // PER_MS,
                "events": [entry for entry in events if entry["type"] != "trace"],
            }
        )
        sound = np.concatenate([sound, as_heard(audio, reply, events)])
    return runs, sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=LANGUAGES, default="en")
    parser.add_argument("--audio", type=Path, help="what is said, if not the language's sample")
    options = parser.parse_args()
    audio = read_audio(options.audio or STATIC / QUESTIONS[options.language])
    runs, sound = asyncio.run(record(audio, options.language))
    path = STATIC / "opening" / options.language
    path.with_suffix(".json").write_bytes(json.dumps(runs, separators=(",", ":")).encode() + b"\n")
    path.with_suffix(".mp3").write_bytes(mp3_bytes(sound))


if __name__ == "__main__":
    main()
