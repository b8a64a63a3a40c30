"""What was measured, and how it is drawn."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from agent.advice.trial import Pipeline

Sample = dict[str, float]  # delays that were measured together, by their names in Pipeline
AFTER_PAUSE = "after_pause"  # in a sample from a log: 1 if the turn had an earlier stretch, else 0
FEWEST_SAMPLES = 10

# The lowest and highest that can be simulated. Past the machine's deadlines, a request would fail.
BOUNDS = {
    "final_ms": (0, 2900),
    "first_token_ms": (0, 19_000),
    "first_chunk_ms": (0, 19_000),
    "tokens_per_s": (3, 100_000),
    "tts_ms": (0, 14_000),
    "playback_ms": (0, 10_000),
    "prompt_tokens": (0, 2_000_000),
    "reply_tokens": (1, 1000),
}


@dataclass
class Measured:
    samples: list[Sample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user: what was left out or changed

    def values(self, name: str) -> list[float]:
        return [sample[name] for sample in self.samples if name in sample]

    def without(self, names: Collection[str]) -> "Measured":
        kept = ({name: ms for name, ms in sample.items() if name not in names} for sample in self.samples)
        return Measured([sample for sample in kept if sample.keys() & BOUNDS], self.notes)


def alike(samples: Sequence[Sample], after_pause: bool) -> Sequence[Sample]:
    """Those for a turn's first stretch, or for a later one, where the engines have more to read."""
    if sum(sample.get(AFTER_PAUSE) == after_pause for sample in samples) < FEWEST_SAMPLES:
        return samples
    return [sample for sample in samples if sample.get(AFTER_PAUSE, after_pause) == after_pause]


def drawn(samples: Sequence[Sample], assumed: Pipeline, seed: int) -> Iterator[Pipeline]:
    """Pipelines without end. A sample is used whole, and other samples fill in the delays that it lacks."""
    random = Random(seed)
    holders = ([sample for sample in samples if name in sample] for name in BOUNDS)
    decks = {name: _deck(cards, random) for name, cards in zip(BOUNDS, holders, strict=True) if cards}
    while True:
        delays: Sample = {}
        for name, deck in decks.items():
            if name not in delays:
                delays = next(deck) | delays
        yield replace(assumed, **{name: _bounded(name, delays[name]) for name in decks})


def _deck(cards: list[Sample], random: Random) -> Iterator[Sample]:
    """Every sample comes once before any comes again, so that few draws already have the measured spread."""
    while True:
        yield from random.sample(cards, len(cards))


def _bounded(name: str, value: float) -> int:
    lowest, highest = BOUNDS[name]
    return round(min(max(value, lowest), highest))
