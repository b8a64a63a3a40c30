"""Cuts text into passages. They are short because every token that a model reads takes time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agent.text.chunks import sentence_ends
from agent.text.words import HAN, has_words

LONGEST = 300  # in Latin characters: about 65 tokens
_HAN_LENGTH = 3  # a Chinese character says about as much as three of them
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_WINDOW = 4 * LONGEST  # characters searched for sentences at a time, which keeps the time linear


@dataclass(frozen=True)
class Passage:
    source: str  # a file's name, or an id
    title: str  # a heading, a page or the like
    text: str

    @property
    def with_title(self) -> str:
        """The text that is searched. Often only the heading names a passage's subject."""
        return f"{self.title}: {self.text}" if self.title else self.text


def page_of(title: str) -> str:
    """The page or slide that a title ends with, if any."""
    found = re.search(r"(?:^|, )((?:p\.|slide|notes of slide) \d+)$", title)
    return found[1] if found else ""


def headings_of(title: str) -> str:
    return title.removesuffix(page_of(title)).removesuffix(", ")


def length_of(text: str) -> int:
    return len(text) + (_HAN_LENGTH - 1) * len(re.findall(f"[{HAN}]", text))


def split(source: str, title: str, text: str) -> list[Passage]:
    """Whole sentences wherever they fit. A blank line always ends a passage."""
    paragraphs = map(unwrapped, re.split(r"\n[^\S\n]*\n", text))
    return [
        Passage(source, title, piece.strip())
        for paragraph in paragraphs
        for piece in _packed(part for sentence in sentences(paragraph) for part in _parts(sentence))
        if has_words(piece)
    ]


def unwrapped(paragraph: str) -> str:
    """Joins a paragraph's lines, with no space between Chinese characters."""
    lines = "\n".join(" ".join(line.split()) for line in _UNPRINTABLE.sub(" ", paragraph).split("\n"))
    return re.sub(f"(?<=[{HAN}，。])\n(?=[{HAN}])", "", lines.strip()).replace("\n", " ")


def sentences(paragraph: str) -> Iterator[str]:
    start = 0
    while start < len(paragraph):
        window = paragraph[start : start + _WINDOW]
        ends = sentence_ends(window)
        if not ends or start + _WINDOW >= len(paragraph):
            ends.append(len(window))
        yield from filter(None, (window[a:b] for a, b in zip([0, *ends], ends, strict=False)))
        start += ends[-1]


def _parts(sentence: str) -> Iterator[str]:
    """Cuts a sentence that is too long into clauses, or else words, or else characters."""
    for pattern in (r"(?<=[,;:])(?= )|(?<=[，；：、])", r"(?= )", r"(?<=.)"):
        if length_of(sentence) <= LONGEST:
            break
        if len(parts := [part for part in re.split(pattern, sentence) if part]) > 1:
            yield from (smaller for part in parts for smaller in _parts(part))
            return
    yield sentence


def _packed(parts: Iterable[str]) -> Iterator[str]:
    passage, length = "", 0
    for part in parts:
        if length + length_of(part) > LONGEST:
            yield passage
            passage, length = "", 0
        passage, length = passage + part, length + length_of(part)
    yield passage
