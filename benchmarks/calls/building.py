"""Builds two-channel calls whose turns and gaps are known, and saves them as telephone systems do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from agent.audio.pcm import HEARING_RATE, Samples

CALLER, AGENT = 0, 1
FORMATS = {  # suffix, codec, rate and bit rate
    "wav": (".wav", "pcm_s16le", 16_000, 0),
    "mulaw": (".wav", "pcm_mulaw", 8000, 0),
    "mp3": (".mp3", "libmp3lame", 16_000, 32_000),
}


@dataclass(frozen=True)
class Utterance:
    samples: Samples
    start_s: float  # of the speech in it
    end_s: float

    def opening(self, seconds: float) -> "Utterance":
        """Its first sounds alone, which stand for an "mm-hm" or a reply that is cut off."""
        first = round(self.start_s * HEARING_RATE)
        samples = self.samples[first : first + round(seconds * HEARING_RATE)]
        fade = np.minimum(1, np.arange(len(samples), 0, -1, dtype=np.float32) / 320)
        return Utterance(samples * fade, 0, len(samples) / HEARING_RATE)

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True)
class PlantedTurn:
    end_s: float
    gap_ms: int | None
    talked_over: bool


class Script:
    """What each side says, and when."""

    def __init__(self) -> None:
        self._placed: list[tuple[int, int, Samples]] = []

    def say(self, side: int, utterance: Utterance, at_s: float) -> float:
        """The speech starts at `at_s`. Returns its end."""
        self._placed.append((side, round((at_s - utterance.start_s) * HEARING_RATE), utterance.samples))
        return at_s + utterance.seconds

    def channels(self) -> Samples:
        length = max(first + len(samples) for _, first, samples in self._placed) + HEARING_RATE
        channels = np.zeros((2, length), np.float32)
        for side, first, samples in self._placed:
            channels[side, first : first + len(samples)] += samples
        return channels


def planted_call(
    callers: Sequence[Utterance], agents: Sequence[Utterance], random: np.random.Generator
) -> tuple[Samples, list[PlantedTurn]]:
    """A greeting, then a turn for each of `callers`. Four turns in ten have something unusual."""
    script, turns = Script(), []

    def reply() -> Utterance:
        return agents[int(random.integers(len(agents)))]

    now_s = script.say(AGENT, reply(), 1)
    for said in callers:
        case = random.choice(["plain"] * 6 + ["back-channel", "unanswered", "talked over", "interrupted"])
        end_s = now_s = script.say(CALLER, said, now_s + random.uniform(0.4, 1.5))
        if case == "unanswered":
            turns.append(PlantedTurn(end_s, None, talked_over=False))
            now_s += 5
            continue
        gap_ms = round(np.exp(random.uniform(np.log(200), np.log(4500))))
        gap_ms = -int(random.integers(250, 600)) if case == "talked over" else gap_ms
        turns.append(PlantedTurn(end_s, gap_ms, gap_ms < 0))
        now_s = script.say(AGENT, reply(), end_s + gap_ms / 1000)
        if case == "back-channel":
            script.say(CALLER, said.opening(0.4), now_s - random.uniform(0, 0.8))
        if case in ("back-channel", "interrupted"):
            now_s = script.say(AGENT, reply(), now_s + 0.4)
        if case == "interrupted":
            now_s -= 1.2
    return script.channels(), turns


def with_echo(channels: Samples, db: float, delay_ms: int, random: np.random.Generator) -> Samples:
    """Each side also has the other, late and quieter, with 100 ms of a room's reflections."""
    echoed = channels.copy()
    lags = np.r_[0, random.integers(1, HEARING_RATE // 10, 8)]
    weights = np.r_[1, random.choice([-0.3, 0.3], 8)] * np.exp(-lags / 800)
    weights *= 10 ** (db / 20) / np.linalg.norm(weights)
    for lag, weight in zip(lags + delay_ms * HEARING_RATE // 1000, weights, strict=True):
        echoed[:, lag:] += np.float32(weight) * channels[::-1, : channels.shape[1] - lag]
    return echoed


def with_line_noise(channels: Samples, db: float, random: np.random.Generator) -> Samples:
    """Hiss and mains hum, each at `db`, and a click about every three seconds."""
    hum = np.sqrt(2) * np.sin(2 * np.pi * 100 / HEARING_RATE * np.arange(channels.shape[1]))
    noise = (random.standard_normal(channels.shape) + hum) * 10 ** (db / 20)
    noise.flat[random.integers(noise.size, size=noise.size // (3 * HEARING_RATE))] = 0.5
    return np.asarray(channels + noise, np.float32)


def save(channels: Samples, path: Path, form: str = "wav") -> Path:
    suffix, codec, rate, bit_rate = FORMATS[form]
    path, layout = path.with_suffix(suffix), "stereo" if len(channels) == 2 else "mono"
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, layout=layout, bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        for first in range(0, channels.shape[1], HEARING_RATE):
            block = np.ascontiguousarray(channels[:, first : first + HEARING_RATE].clip(-1, 1))
            frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
            frame.sample_rate = HEARING_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
