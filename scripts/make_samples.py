"""Makes the spoken samples that the page offers to visitors without a microphone.

python -m scripts.make_samples
python -m scripts.make_samples --language zh
"""

import argparse
import asyncio
import json
from pathlib import Path

import numpy as np

from agent.audio.files import wav_bytes
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples, resample
from agent.engines.local import voices
from agent.engines.protocols import Job, Voice
from agent.live.scheduler import Scheduler
from agent.models import defaults
from agent.text.words import LANGUAGES
from specdemo.lessons.export.speech import mp3_bytes

FOLDER = Path(__file__).resolve().parent.parent / "static" / "samples"
LEAD_IN_S = 0.3
PAUSE_S = 0.9
TAIL_S = 0.3
SAMPLES = {
    "question.wav": ["What is the capital of France?"],
    # The comma gives the first phrase the intonation of someone who has more to say.
    "pause.wav": ["Book a table for two,", "at 8 pm by the window."],
    "afterthought.wav": ["What is the tallest mountain,", "on the continent of Africa?"],
    "usual.wav": ["A large latte with soy milk and two sugars to go."],
}
NOT_BENCHMARKED = {"usual.wav"}  # it shows something only with the café and a memory that has its sentence

# The rest have folders of their own, because `advise` is shown on every recording under FOLDER.
TALK_FOLDER = FOLDER.with_name("samples-talk")
# These pause where no sentence can end, so that the adaptive wait outlasts the pause.
TALK_SAMPLES = {
    "hesitation.wav": ["Tell me the capital city of,", "Australia."],
    "booking.wav": ["I would like,", "a table for two at 8 pm, by the window."],
}
CHINESE_FOLDER = FOLDER.with_name("samples-zh")
CHINESE_VOICE = "kokoro:zm_yunxi"  # not the agent's
# The assistant answers these questions with no Chinese language model.
CHINESE_SAMPLES = {
    "question.mp3": ["二十五加十七等于多少？"],
    "usual.mp3": ["请给我来一杯大杯拿铁。"],
    "hesitation.mp3": ["请告诉我，", "三百加五百等于多少？"],
    "booking.mp3": ["我想要，", "订一张两人桌，晚上八点。"],
}


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * HEARING_RATE), np.float32)


async def say(voice: Voice, text: str, language: str) -> Samples:
    samples = np.concatenate([sound.samples async for sound in voice.speak(text, language, Job())])
    return resample(np.trim_zeros(samples), SPEAKING_RATE, HEARING_RATE)


async def record(voice: Voice, phrases: list[str], language: str) -> Samples:
    parts = [silence(LEAD_IN_S)]
    for phrase in phrases:
        parts += [await say(voice, phrase, language), silence(PAUSE_S)]
    return np.concatenate([*parts[:-1], silence(TAIL_S)])


def write_chinese(voice: Voice) -> None:
    CHINESE_FOLDER.mkdir(parents=True, exist_ok=True)
    for file, phrases in CHINESE_SAMPLES.items():
        samples = asyncio.run(record(voice, phrases, "zh"))
        (CHINESE_FOLDER / file).write_bytes(mp3_bytes(resample(samples, HEARING_RATE, SPEAKING_RATE)))


def write_english(voice: Voice) -> None:
    for file, phrases in TALK_SAMPLES.items():
        (TALK_FOLDER / file).write_bytes(wav_bytes(asyncio.run(record(voice, phrases, "en")), HEARING_RATE))
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "manifest.jsonl").open("w", encoding="utf-8", newline="\n") as manifest:
        for file, phrases in SAMPLES.items():
            samples = asyncio.run(record(voice, phrases, "en"))
            (FOLDER / file).write_bytes(wav_bytes(samples, HEARING_RATE))
            if file in NOT_BENCHMARKED:
                continue
            seconds = len(samples) / HEARING_RATE
            entry = {
                "file": file,
                "text": " ".join(phrase.rstrip(",") for phrase in phrases),
                "speech_end_s": round(seconds - TAIL_S, 3),
                "seconds": round(seconds, 3),
            }
            print(json.dumps(entry), file=manifest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=LANGUAGES, default="en")
    parser.add_argument("--voice", help="another local voice, by its name or its file")
    options = parser.parse_args()
    source, write = (
        (CHINESE_VOICE, write_chinese) if options.language == "zh" else (defaults.VOICE, write_english)
    )
    write(voices.load(options.voice or source, Scheduler()))


if __name__ == "__main__":
    main()
