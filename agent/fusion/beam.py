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
    in_blank: float = 0  # the score of all alignments that end in a blank
    in_letter: float = NEVER  # the score of those that end in the text's last letter
    fused: float = 0  # the language model's part of the total, from its latest call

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
    # An unfinished word has no language score. A hypothesis that could skip a clear space would avoid the
    # cost of a rare word by never ending it, and would join all later words to it.
    if frame.get(" ", NEVER) > CLEAR_SPACE:
        return {" ": 0}
    return {letter: score for letter, score in frame.items() if score > FAINTEST} or {BLANK: 0}


def extend(beam: Sequence[Hypothesis], frame: Frame) -> list[Hypothesis]:
    """Extends every hypothesis by every letter, and merges equal texts."""
    # A text that is already in the beam keeps its language score. A new one inherits its parent's.
    grown = {old.text: Hypothesis(old.text, NEVER, NEVER, old.fused) for old in beam}
    for old in beam:
        same, acoustic, last = grown[old.text], old.acoustic, old.text[-1:] or " "
        for letter, score in frame.items():
            if letter == BLANK or letter == last == " ":
                same.in_blank = _add(same.in_blank, acoustic + score)
                continue
            if letter == last:  # a repeated letter counts once, unless a blank came between
                same.in_letter = _add(same.in_letter, old.in_letter + score)
            text = old.text + letter
            longer = grown.get(text) or grown.setdefault(text, Hypothesis(text, NEVER, NEVER, old.fused))
            longer.in_letter = _add(longer.in_letter, (old.in_blank if letter == last else acoustic) + score)
    return [hypothesis for hypothesis in grown.values() if hypothesis.acoustic > NEVER]


def prune(beam: Iterable[Hypothesis], width: int) -> list[Hypothesis]:
    return sorted(beam, key=lambda hypothesis: -hypothesis.total)[:width]


def greedy(frames: Iterable[Frame], text: str = "", last: str = BLANK) -> tuple[str, str]:
    """Adds each frame's likeliest letter to `text`. Also returns the last frame's, for the next call."""
    for frame in frames:
        if (letter := max(frame, key=frame.__getitem__)) != last:
            text += letter
        last = letter
    return text, last


def _add(one: float, other: float) -> float:
    high, low = (one, other) if one > other else (other, one)
    return high if low == NEVER else high + math.log1p(math.exp(low - high))
