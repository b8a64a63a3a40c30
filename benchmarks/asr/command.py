"""`bench asr`: word errors and time of greedy decoding, each kind of fusion, Whisper and your own."""

import asyncio
import time
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.engines.protocols import Job, Speech
from agent.engines.selection import Selection, own_engine
from agent.errors import AgentError
from agent.fusion.beam import greedy
from agent.fusion.policies import POLICIES, Fusion
from agent.text.fields import Text
from agent.text.json_lines import read_json_lines, spread
from benchmarks.asr.methods import Heard, LabelledSpeech, frames_of, heard, tuned
from benchmarks.asr.word_errors import edit_distance, units
from benchmarks.intervals import with_interval
from benchmarks.manifest import LONGEST_S
from specdemo.management.base import count_up_to
from specdemo.management.progress import tracked
from specdemo.serving.engines import engine_pool


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, help="lines of file, text and speaker")
    parser.add_argument("--limit", type=count_up_to(10**6), help="use this many clips, evenly spread")
    parser.add_argument("--untuned", action="store_true", help="keep the default weights, which is quicker")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    utterances = _utterances(options["manifest"], options["limit"])
    if not options["untuned"] and len({utterance.half for utterance in utterances}) < 2:
        raise AgentError("Tuning needs at least two speakers. Name them in the manifest, or add --untuned.")
    choices: dict[str, str | None] = {own.model: None} if (own := own_engine("stt")) else {}
    rivals = {name: _recogniser(choice) for name, choice in {**choices, "whisper": "whisper"}.items()}
    ctc = _recogniser("ctc")
    for utterance in tracked(utterances, "Encoding"):
        started = time.perf_counter()
        utterance.frames = frames_of(ctc, utterance.samples)
        utterance.acoustic_seconds = time.perf_counter() - started
    fusing = {name: policy for name, policy in POLICIES.items() if policy.at_the_end}
    weights = {} if options["untuned"] else tuned(ctc, tracked(utterances, "Tuning"), fusing)

    results: dict[str, list[Heard]] = defaultdict(list)
    with asyncio.Runner() as loop:  # one loop, since the user's engine may keep a connection
        for utterance in tracked(utterances, "Decoding"):
            errors = edit_distance(utterance.words, greedy(utterance.frames)[0].split())
            results["greedy"].append(Heard(errors, utterance.acoustic_seconds))
            for name, policy in POLICIES.items():
                fusion = Fusion(policy, *weights.get((name, utterance.half), ()))
                results[name].append(heard(ctc, utterance, fusion))
            for name, recogniser in rivals.items():
                started = time.perf_counter()
                text = loop.run(recogniser.transcribe(Speech(utterance.samples), Job()))
                errors = edit_distance(utterance.words, units(text))
                results[name].append(Heard(errors, time.perf_counter() - started))
    return [
        {
            "method": name,
            **_summary(clips, results["greedy"], utterances),
            "weights": [weights[name, half] for half in (0, 1)] if (name, 0) in weights else None,
        }
        for name, clips in results.items()
    ]


def _recogniser(choice: str | None) -> Any:
    return asyncio.run(engine_pool.engine("stt", Selection(stt=choice)))[0]


class _Line(BaseModel):
    text: Text
    file: Text
    speaker: Any = None


def _utterances(manifest: Path, limit: int | None) -> list[LabelledSpeech]:
    def read(line: _Line) -> tuple[str, list[str], str]:
        if not (words := units(line.text)):
            raise AgentError("text has no words to compare with.")
        return line.file, words, str(line.speaker)

    lines = spread(read_json_lines(manifest, _Line, read), limit)
    speakers = sorted({speaker for _, _, speaker in lines})
    return [
        LabelledSpeech(
            read_audio(manifest.parent / name, name, LONGEST_S), words, speakers.index(speaker) % 2
        )
        for name, words, speaker in lines
    ]


def _summary(own: list[Heard], baseline: list[Heard], utterances: list[LabelledSpeech]) -> dict[str, Any]:
    words = [len(utterance.words) for utterance in utterances]
    fewer = [other.errors - one.errors for one, other in zip(own, baseline, strict=True)]
    audio_seconds = sum(len(utterance.samples) for utterance in utterances) / HEARING_RATE
    return {
        "errors": sum(one.errors for one in own),
        "word_error_rate": with_interval([one.errors for one in own], words, ".1%"),
        "fewer_than_greedy": with_interval(fewer, [one.errors for one in baseline], ".0%"),
        "real_time_factor": round(sum(one.seconds for one in own) / audio_seconds, 2),
        "lm_calls": sum(one.lm_calls for one in own),
        "hypotheses_scored": sum(one.lm_scored for one in own),
        "lm_seconds": round(sum(one.lm_seconds for one in own), 1),
    }
