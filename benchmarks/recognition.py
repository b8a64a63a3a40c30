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
from pathlib import Path

from onnxruntime import RunOptions

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, Samples
from agent.engines.local.whisper import WhisperRecogniser
from agent.engines.protocols import Job, Recogniser, Speech
from agent.live.dictation import transcribe_live
from agent.live.scheduler import Scheduler
from agent.models import store
from agent.models.defaults import RECOGNISER
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES, RECIPE, convert
from agent.models.speech.whisper import WINDOW_SECONDS, Encoded, Whisper
from benchmarks.asr.word_errors import edit_distance, units

INTERIM_AGE_S = 0.5


class StockWhisper(Whisper):
    def encode_briefly(self, samples: Samples, run: RunOptions | None = None) -> Encoded:
        return self.encode(samples, WINDOW_SECONDS, run)


class StockRecogniser(WhisperRecogniser):
    max_uncut_seconds = WINDOW_SECONDS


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
        speech = Speech(samples, language, interim)
        text = await (transcribe_live(recogniser, speech) if cut else recogniser.transcribe(speech, Job()))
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
    parser.add_argument("--model", default=RECOGNISER, help="a hub name or a folder")
    parser.add_argument("--stock", action="store_true", help="encode the whole 30 s window")
    parser.add_argument(
        "--after-interim", action="store_true", help=f"guess from an interim that is {INTERIM_AGE_S} s old"
    )
    parser.add_argument("--cut", action="store_true", help="hear it as a conversation does, pause by pause")
    parser.add_argument("--verbose", action="store_true", help="print each transcript")
    options = parser.parse_args()

    folder = store.converted(options.model, RECIPE, CHECKPOINT_FILES, convert)
    model, engine = (StockWhisper, StockRecogniser) if options.stock else (Whisper, WhisperRecogniser)
    recogniser = engine(model(folder), Scheduler())
    asyncio.run(measure(recogniser, options.manifest, options.after_interim, options.cut, options.verbose))


if __name__ == "__main__":
    main()
