"""One frame of CTC prefix beam search. Scores are logarithms of probabilities."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

BLANK = ""
NEVER = -math.inf
FAINTEST = -10
CLEAR_SPACE = math.log(0.9)

Frame = Mapping[str, float]  # the letters that may have been said. A space ends a word


@dataclass(slots=True)
class Hypothesis:
    text: str = ""
    in_blank: float = 0  # of all the ways to say it that end in a blank
    in_letter: float = NEVER  # and of those that end in its last letter
    fused: float = 0  # the language model's share, as of the last time that it was asked

    @property
    def acoustic(self) -> float:
        return _add(self.in_blank, self.in_letter)

    @property
    def total(self) -> float:
        return self.acoustic + self.fused

    @property
    def whole_words(self) -> str:
        return self.text.rpartition(" ")[0]


def worth_trying(frame: Frame) -> Frame:
    # An unfinished word costs no language score, so a hypothesis that could skip a clear space would never
    # end a rare word, and would glue all the next ones to it.
    if frame.get(" ", NEVER) > CLEAR_SPACE:
        return {" ": 0}
    return {letter: score for letter, score in frame.items() if score > FAINTEST} or {BLANK: 0}


def extend(beam: Sequence[Hypothesis], frame: Frame) -> list[Hypothesis]:
    """Every hypothesis with every letter, equal texts merged."""
    # One that is already there keeps its own language score. A new one inherits its parent's.
    grown = {old.text: Hypothesis(old.text, NEVER, NEVER, old.fused) for old in beam}
    for old in beam:
        same, acoustic, last = grown[old.text], old.acoustic, old.text[-1:] or " "
        for letter, score in frame.items():
            if letter == BLANK or letter == last == " ":
                same.in_blank = _add(same.in_blank, acoustic + score)
                continue
            if letter == last:  # it is held, unless a blank came between
                same.in_letter = _add(same.in_letter, old.in_letter + score)
            text = old.text + letter
            longer = grown.get(text) or grown.setdefault(text, Hypothesis(text, NEVER, NEVER, old.fused))
            longer.in_letter = _add(longer.in_letter, (old.in_blank if letter == last else acoustic) + score)
    return [hypothesis for hypothesis in grown.values() if hypothesis.acoustic > NEVER]


def prune(beam: Iterable[Hypothesis], width: int) -> list[Hypothesis]:
    return sorted(beam, key=lambda hypothesis: -hypothesis.total)[:width]


def greedy(frames: Iterable[Frame], text: str = "", last: str = BLANK) -> tuple[str, str]:
    """`text` with each frame's likeliest letter, and the last frame's, to go on from."""
    for frame in frames:
        if (letter := max(frame, key=frame.__getitem__)) != last:
            text += letter
        last = letter
    return text, last


def _add(one: float, other: float) -> float:
    high, low = (one, other) if one > other else (other, one)
    return high if low == NEVER else high + math.log1p(math.exp(low - high))
