"""Each kind of fusion on the same frames, with weights that were tuned on other speakers."""

import itertools
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agent.audio.pcm import Samples
from agent.engines.local.ctc import CtcRecogniser, has_voice
from agent.fusion.beam import Frame
from agent.fusion.policies import Fusion, Policy
from agent.fusion.scorer import Stopwatch
from agent.fusion.search import Search, to_the_end
from agent.fusion.stream import Encoding, SegmentSearch
from benchmarks.asr.word_errors import edit_distance

Weights = tuple[float, float]
GRID: list[Weights] = list(itertools.product((0.5, 0.3, 0.8), (1.5, 3.0)))  # the first wins a tie


@dataclass
class LabelledSpeech:
    samples: Samples
    words: list[str]
    half: int  # 0 or 1: which half of the speakers it is from
    frames: list[Frame] = field(default_factory=list)
    acoustic_seconds: float = 0


@dataclass(frozen=True)
class Heard:
    errors: int
    seconds: float
    lm_calls: int = 0
    lm_scored: int = 0
    lm_seconds: float = 0


def frames_of(engine: CtcRecogniser, samples: Samples) -> list[Frame]:
    """Chunk by chunk, as in a conversation."""
    encoding, frames, more = Encoding(engine.model, has_voice), [], True
    while more:
        more = encoding.can_settle(samples)
        chunk, encoding = to_the_end(encoding.step(samples, None))
        frames += chunk
    return frames


def decoded(frames: Sequence[Frame], search: Search) -> SegmentSearch:
    transcript = SegmentSearch(lambda words_before: Search(search.fusion, search.scorer), search)
    to_the_end(transcript.advance(frames))
    to_the_end(transcript.finish())
    return transcript


def tuned(
    engine: CtcRecogniser, utterances: Iterable[LabelledSpeech], policies: dict[str, Policy]
) -> dict[tuple[str, int], Weights]:
    """By method and half: the weights that did best on the other half."""
    errors: Counter[tuple[str, int, Weights]] = Counter()
    for utterance in utterances:
        scorer = engine.scorer("", (), Stopwatch())  # shared, since this is not timed
        for (name, policy), weights in itertools.product(policies.items(), GRID):
            words = decoded(utterance.frames, Search(Fusion(policy, *weights), scorer)).words
            errors[name, utterance.half, weights] += edit_distance(utterance.words, words)
    return {
        (name, half): min((errors[name, 1 - half, weights], n, weights) for n, weights in enumerate(GRID))[2]
        for name in policies
        for half in (0, 1)
    }


def heard(engine: CtcRecogniser, utterance: LabelledSpeech, fusion: Fusion) -> Heard:
    clock, started = Stopwatch(), time.perf_counter()
    transcript = decoded(utterance.frames, Search(fusion, engine.scorer("", (), clock)))
    seconds = utterance.acoustic_seconds + time.perf_counter() - started
    calls = transcript.calls
    errors = edit_distance(utterance.words, transcript.words)
    return Heard(errors, seconds, len(calls), sum(call.scored for call in calls), clock.seconds)
