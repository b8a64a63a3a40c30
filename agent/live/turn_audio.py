"""Keeps the audio of the open turn, so that a stretch is recognised with the stretches before it.

A word alone is often misheard, and a pause can cut a phrase in two. So the recogniser hears a window:
the earlier stretches, then the new one. Its text is divided among them again, which may revise earlier
words. A short pause is heard as it was spoken. A longer one is cut to about half a second.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import Any

from agent.audio.pcm import HEARING_RATE, Samples
from agent.conversation.driver import Driver
from agent.text.words import word_ends

# A full window is cut to this share. If it only slid, a streaming recogniser would start again every time.
_KEPT_SHARE = 0.5
_FEW_WORDS = 2  # so few are often misheard, and may be replaced altogether
_LEAST_KEPT_LETTERS = 0.4


@dataclass
class StretchAudio:
    stretch: int
    samples: Samples
    window: tuple[int, ...]  # the stretches that it was heard with, and itself
    notes: dict[object, Any]  # the recogniser's, about that window
    transcribed: asyncio.Event = field(default_factory=asyncio.Event)


class TurnAudio:
    def __init__(self, driver: Driver, seconds: float) -> None:
        """`seconds` is the most earlier audio that a window may have."""
        self._driver = driver
        self._most_samples = seconds * HEARING_RATE
        self._kept: list[StretchAudio] = []

    def keep(
        self, number: int, samples: Samples, earlier: Sequence[StretchAudio], notes: dict[object, Any]
    ) -> StretchAudio | None:
        """Keep a stretch that has ended, for the stretches after it."""
        if not any(stretch.id == number for stretch in self._driver.status.unanswered):
            return None
        self._kept.append(
            StretchAudio(number, samples, (*(audio.stretch for audio in earlier), number), notes)
        )
        return self._kept[-1]

    def earlier(self, number: int) -> list[StretchAudio]:
        """The stretches to hear before stretch `number`. Older ones keep their words from now on."""
        unanswered = {stretch.id: stretch for stretch in self._driver.status.unanswered}
        self._kept = [audio for audio in self._kept if audio.stretch in unanswered]
        if self._length() > self._most_samples:
            while self._length() > self._most_samples * (_KEPT_SHARE if len(self._kept) > 1 else 1):
                del self._kept[0]
        # Sound during a reply may be its echo, so it is left out until it has words.
        heard = {stretch.id for stretch in unanswered.values() if stretch.text or not stretch.over_reply}
        return [audio for audio in self._kept if audio.stretch < number and audio.stretch in heard]

    def notes_on(self, number: int) -> dict[object, Any]:
        return next((audio.notes for audio in self._kept if audio.stretch == number), {})

    def _length(self) -> int:
        return sum(len(audio.samples) for audio in self._kept)


def notes_after(earlier: Sequence[StretchAudio]) -> dict[object, Any]:
    """The recogniser's notes about the last window, if the new window starts with the same audio."""
    same = earlier and earlier[-1].window == tuple(audio.stretch for audio in earlier)
    return dict(earlier[-1].notes) if same else {}


def divide(text: str, earlier: Sequence[str], alone: str = "", *, voiced: bool = True) -> list[str] | None:
    """A window's `text`, as the words of each `earlier` stretch and then those of the new one.

    None if the recogniser gave nothing for the new stretch, or skipped most of the earlier words.
    `alone` is the new stretch heard by itself. A text much longer than that corrects the earlier words.
    A stretch that is not `voiced` may be a cough, so it revises nothing unless it adds a word.
    """
    old, new = [word for words in earlier for word in _words(words)], _words(text)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    cuts = [_cut(end, old, new, changes) for end in accumulate(len(_words(words)) for words in earlier)]
    if voiced and new and cuts[-1] == len(new) and new[-1:] != old[-1:]:  # "555" and "12" have become "55512"
        cuts[-1] -= 1
    corrects = alone and len(new) - len(_words(alone)) > len(old) / 2
    if corrects:
        cuts[-1] = min(cuts[-1], len(new) - 1)
    elif cuts[-1] == len(new) or _skips(old, new[: cuts[-1]]):
        return None
    offsets = [0, *word_ends(text)]
    ends = [offsets[min(cuts[place:])] for place in range(len(cuts))]
    return [text[start:end].strip() for start, end in pairwise([0, *ends, len(text)])]


def _words(text: str) -> list[str]:
    spans = pairwise([0, *word_ends(text)])
    return ["".join(filter(str.isalnum, text[start:end].casefold())) for start, end in spans]


def _skips(old: list[str], revised: list[str]) -> bool:
    """Whether most of the old words are gone. Given two sentences, Whisper sometimes writes only one."""
    letters, new_letters = "".join(old), "".join(revised)
    if len(old) <= _FEW_WORDS or any(map(str.isdigit, new_letters)):  # "five five five" may become "555"
        return False
    matches = SequenceMatcher(None, letters, new_letters, autojunk=False).get_matching_blocks()
    return sum(match.size for match in matches) < len(letters) * _LEAST_KEPT_LETTERS


def _cut(end: int, old: list[str], new: list[str], changes: Sequence[tuple[str, int, int, int, int]]) -> int:
    """How many of the `new` words stand for the first `end` of the `old` ones."""
    for _, old_start, old_end, new_start, new_end in changes:
        if old_start < end <= old_end:
            letters, expected = "".join(old[old_start:end]), new_start + end - old_start
            fits = [
                (SequenceMatcher(None, letters, "".join(new[new_start:cut])).ratio(), cut)
                for cut in range(new_start, new_end + 1)
            ]
            # Letters that are mostly different, such as those of "two" and "2", say nothing about the place.
            likeness, cut = max(fits)
            return cut if likeness > 0.5 else min(expected, new_end)
    return 0
