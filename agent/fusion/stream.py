"""Feeds the search while the speech goes on. The words depend on the samples alone, never on the interims.

Audio is encoded in overlapping windows. A chunk is settled (final) once the audio after it has been heard.
Only the rest is encoded again for each transcript:

    | LEFT: settled, and read again | CHUNK | RIGHT: not yet settled |
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from onnxruntime import RunOptions

from agent.fusion.beam import Frame, worth_trying
from agent.fusion.search import ScoringCall, Search
from agent.models.checkpoint import Floats
from agent.models.speech.wav2vec2 import HOP, SPAN, Wav2Vec2, frames_in

LEFT, CHUNK, RIGHT = 200, 100, 50  # frames of 20 ms
SEARCH_FRAMES = 1250  # a search ends with the first word after this, which bounds its time and memory


@dataclass(frozen=True)
class Encoding:
    """How much of the audio the acoustic model has encoded for the last time."""

    model: Wav2Vec2
    has_voice: Callable[[Floats], bool]
    settled: int = 0
    left: Floats | None = None  # the features of the last settled frames

    def can_settle(self, samples: Floats) -> bool:
        return frames_in(len(samples)) >= self.settled + CHUNK + RIGHT

    def step(
        self, samples: Floats, run: RunOptions | None
    ) -> Generator[None, None, tuple[list[Frame], "Encoding"]]:
        """The next chunk's frames, or else all that are left, and the state after them."""
        end = min(frames_in(len(samples)), self.settled + CHUNK + RIGHT)
        count = CHUNK if self.can_settle(samples) else end - self.settled
        window = samples[max(0, self.settled - LEFT) * HOP : (end - 1) * HOP + SPAN]
        if count <= 0 or not self.has_voice(window):  # the model would turn noise into letters
            return [{" ": 0.0}] * count, replace(self, settled=self.settled + count, left=None)
        new = self.model.features(samples[self.settled * HOP : (end - 1) * HOP + SPAN], window, run)
        yield
        features = new if self.left is None else np.concatenate([self.left, new])
        start = len(features) - len(new)
        rows = self.model.log_probabilities(features, run)[start : start + count].tolist()
        yield
        letters = self.model.letters.items()
        frames = [worth_trying({letter: row[n] for n, letter in letters}) for row in rows]
        return frames, replace(self, settled=self.settled + count, left=features[: start + count][-LEFT:])


@dataclass
class SegmentSearch:
    """The searches over one segment of speech. Only a long segment needs more than one."""

    start_search: Callable[[str], Search]  # given the words before it
    search: Search
    words: list[str] = field(default_factory=list)  # of the searches that have ended
    greedy_words: list[str] = field(default_factory=list)
    calls: list[ScoringCall] = field(default_factory=list)
    frames: int = 0

    def fork(self) -> "SegmentSearch":
        lists = list(self.words), list(self.greedy_words), list(self.calls)
        return SegmentSearch(self.start_search, self.search.fork(), *lists, self.frames)

    def advance(self, frames: Iterable[Frame]) -> Generator[None]:
        for frame in frames:
            yield from self.search.advance([frame])
            between_words = self.search.beam[0].text[-1:] in ("", " ")
            if self.search.frames >= SEARCH_FRAMES * (1 if between_words else 2):
                yield from self.finish()
                self.search = self.start_search(" ".join(self.words[-20:]))

    def finish(self) -> Generator[None]:
        self.words += (yield from self.search.finish()).split()
        self.greedy_words += self.search.greedy[0].split()
        self.calls += [replace(call, frame=self.frames + call.frame) for call in self.search.calls]
        self.frames += self.search.frames


class Stream:
    def __init__(self, encoding: Encoding, transcript: SegmentSearch) -> None:
        self._encoding, self.settled = encoding, transcript

    def transcribe(
        self, samples: Floats, run: RunOptions | None = None
    ) -> Generator[None, None, SegmentSearch]:
        """`samples` must extend those of the last call. A cancelled call loses one chunk's work at most."""
        while True:
            settling = self._encoding.can_settle(samples)
            frames, encoding = yield from self._encoding.step(samples, run)
            transcript = self.settled.fork()
            yield from transcript.advance(frames)
            if not settling:
                yield from transcript.finish()
                return transcript
            self._encoding, self.settled = encoding, transcript
