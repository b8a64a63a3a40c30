"""The one beam search, under any policy. It yields after each pass of the language model."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar, cast

from agent.fusion.beam import BLANK, Frame, Hypothesis, extend, greedy, prune
from agent.fusion.policies import Fusion, Since

T = TypeVar("T")


class Scorer(Protocol):
    def tokens_in(self, text: str) -> int: ...

    def scores(self, texts: Sequence[str], *, ended: bool) -> Generator[None, None, list[float]]:
        """Each text's log-probability. If `ended`, it includes the probability that the text ends there."""


@dataclass(frozen=True)
class ScoringCall:
    """The beam when the language model was asked, the best first."""

    frame: int
    before: Sequence[Hypothesis]
    after: Sequence[Hypothesis]
    scored: int  # how many texts the model had not scored before


@dataclass
class Search:
    fusion: Fusion
    scorer: Scorer
    beam: list[Hypothesis] = field(default_factory=lambda: [Hypothesis()])
    frames: int = 0
    calls: tuple[ScoringCall, ...] = ()
    greedy: tuple[str, str] = ("", BLANK)
    _asked_at: Since = Since(frames=0, tokens=0)  # noqa: RUF009 (it is a tuple)
    _fused: dict[str, float] = field(default_factory=lambda: {"": 0.0})  # by whole words
    pruned: Sequence[Hypothesis] = ()  # at the latest frame, the best first

    def fork(self) -> "Search":
        """A copy, for trying frames that may still change."""
        return replace(self, _fused=dict(self._fused))

    def advance(self, frames: Iterable[Frame]) -> Generator[None]:
        policy, width = self.fusion.policy, self.fusion.width
        for frame in frames:
            self.frames += 1
            self.greedy = greedy([frame], *self.greedy)
            self.beam = extend(self.beam, frame)
            if policy.before_pruning:
                yield from self._fuse()
            ranked = prune(self.beam, len(self.beam))
            self.beam, self.pruned = ranked[:width], ranked[width:]
            if policy.after_pruning:
                shortest = min(self.scorer.tokens_in(each.whole_words) for each in self.beam)
                since = Since(self.frames - self._asked_at.frames, shortest - self._asked_at.tokens)
                if policy.after_pruning(since):
                    self._asked_at = Since(self.frames, shortest)
                    yield from self._fuse()

    def finish(self) -> Generator[None, None, str]:
        self.beam = prune(extend(self.beam, {" ": 0}), self.fusion.width)  # the last word is now whole
        if self.fusion.policy.at_the_end:
            self._fused = {}  # none of those scores has the ending
            yield from self._fuse(ended=True)
        return self.beam[0].whole_words

    def _fuse(self, *, ended: bool = False) -> Generator[None]:
        """Cut each hypothesis at its last whole word, and bring its language score up to there."""
        texts = list(dict.fromkeys(each.whole_words for each in self.beam))
        if new := sum(text not in self._fused for text in texts):
            scores = yield from self.scorer.scores(texts, ended=ended)
            weight, bonus = self.fusion.language_weight, self.fusion.word_bonus
            for text, score in zip(texts, scores, strict=True):
                self._fused[text] = weight * score + bonus * len(text.split())
        before = self.beam
        self.beam = prune((replace(h, fused=self._fused[h.whole_words]) for h in before), len(before))
        if new:
            width = self.fusion.width
            self.calls += (ScoringCall(self.frames, prune(before, width), self.beam[:width], new),)


def to_the_end(steps: Generator[None, None, T]) -> T:
    """Runs the generator without pausing between passes, and returns its result."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return cast(T, stop.value)
