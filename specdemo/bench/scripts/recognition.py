"""The recogniser's error rate on a manifest: in words, or in characters for Chinese.

    python -m benchmarks.recognition MANIFEST [--model openai/whisper-small] [--stock]

Each line of the manifest has a `file` beside it, its `text` and optionally its `lang`. Case and
punctuation are ignored, but "2" for "two" is an error.
"""

import argparse
import asyncio
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from onnxruntime import RunOptions

from agent.audio.files import read_audio
from agent.audio.levels import decibels
from agent.audio.pcm import HEARING_RATE, Samples
from agent.audio.voice_activity import FRAME_SAMPLES, VoiceActivity
from agent.engines.local.whisper import DEFAULT_MODEL, WhisperRecogniser
from agent.engines.protocols import Job, Recogniser, Speech
from agent.live.scheduler import Scheduler
from agent.live.transcriber import EARLY_FINAL_FRAMES, early_final_holds
from agent.models import store
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES, RECIPE, convert
from agent.models.speech.whisper import WINDOW_SECONDS, Encoded, Whisper
from specdemo.bench.asr.word_errors import edit_distance, units

INTERIM_AGE_S = 0.5


class StockWhisper(Whisper):
    def encode_briefly(self, samples: Samples, run: RunOptions | None = None) -> Encoded:
        return self.encode(samples, WINDOW_SECONDS, run)


class StockRecogniser(WhisperRecogniser):
    max_uncut_seconds = WINDOW_SECONDS


def stretches_of(samples: Samples) -> Iterator[Samples]:
    """The pieces of audio that a conversation would send for final transcripts."""
    activity = VoiceActivity()
    padded = np.pad(samples, (0, HEARING_RATE - len(samples) % FRAME_SAMPLES))
    for frame in padded.reshape(-1, FRAME_SAMPLES):
        if (stretch := activity.hear(frame, decibels(frame), -np.inf)) and stretch.ended:
            unused = max(0, activity.frames_heard - stretch.end_frame - EARLY_FINAL_FRAMES)
            unused *= early_final_holds(stretch)
            yield np.concatenate(stretch.frames[: len(stretch.frames) - unused])


async def measure(
    recogniser: Recogniser, manifest: Path, after_interim: bool, cut: bool, verbose: bool
) -> None:
    errors = total = 0
    times_ms = []
    lines = await asyncio.to_thread(manifest.read_text, encoding="utf-8")
    for item in map(json.loads, lines.splitlines()):
        samples, language = read_audio(manifest.parent / item["file"]), item.get("lang", "en")
        interim = ""
        if after_interim:
            heard_so_far = samples[: -int(INTERIM_AGE_S * HEARING_RATE)]
            interim = await recogniser.transcribe(Speech(heard_so_far, language), Job())
        start = time.perf_counter()
        pieces = stretches_of(samples) if cut else [samples]
        text = " ".join(
            [await recogniser.transcribe(Speech(piece, language, interim), Job()) for piece in pieces]
        )
        times_ms.append(1000 * (time.perf_counter() - start))
        said = units(item["text"], language)
        wrong = edit_distance(said, units(text, language))
        errors, total = errors + wrong, total + len(said)
        if verbose:
            print(json.dumps({"file": item["file"], "errors": wrong, "text": text}))
    rate = f"{errors / total:.1%}" if total else "no words said"
    print(
        f"{len(times_ms)} files: {errors} errors in {total} ({rate}), "
        f"median {statistics.median(times_ms):.0f} ms a file"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--stock", action="store_true", help="encode the whole 30 s window")
    parser.add_argument(
        "--after-interim", action="store_true", help=f"guess from an interim that is {INTERIM_AGE_S} s old"
    )
    parser.add_argument("--cut", action="store_true", help="cut at every pause, as a conversation does")
    parser.add_argument("--verbose", action="store_true", help="print each transcript")
    options = parser.parse_args()

    folder = store.converted(options.model, RECIPE, CHECKPOINT_FILES, convert)
    model, engine = (StockWhisper, StockRecogniser) if options.stock else (Whisper, WhisperRecogniser)
    recogniser = engine(model(folder), Scheduler())
    asyncio.run(measure(recogniser, options.manifest, options.after_interim, options.cut, options.verbose))


if __name__ == "__main__":
    main()
