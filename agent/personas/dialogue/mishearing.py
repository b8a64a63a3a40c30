"""Reads a word as the one that a recogniser took it for: "a late roast" is a light roast."""

import re
from collections.abc import Iterable, Sequence

_TOKEN = re.compile(r"<\w+>|[a-z']+")


class SoundAlikes:
    """Only an unknown word is replaced, by one that sounds alike and usually has those neighbours."""

    def __init__(self, sentences: Iterable[str], phrases: Sequence[str], known: Iterable[str]) -> None:
        """`sentences` have <name> in place of each value. `phrases` are the values."""
        self._known = {word for text in known for word in _TOKEN.findall(text)}
        self._value_starts = {phrase.split()[0] for phrase in phrases}
        self._alikes: dict[tuple[str, str, str], str] = {}
        for sentence in sentences:
            words = ["^", *_TOKEN.findall(re.sub(r"<\w+>", "<v>", sentence)), "$"]
            for at in range(1, len(words) - 1):
                for end in range(at + 1, min(at + 3, len(words))):
                    if "<v>" not in (meant := " ".join(words[at:end])):
                        self._alikes[words[at - 1], _sound(meant), words[end]] = meant
        for first, *others in map(str.split, phrases):
            if others:
                self._alikes["", _sound(first), others[0]] = first

    def corrected(self, text: str) -> str:
        def meant(word: re.Match[str]) -> str:
            if word[0] in self._known or len(sound := _sound(word[0])) < 2:
                return word[0]
            before = ["^", *_TOKEN.findall(text[: word.start()])][-1]
            after = [*re.findall(r"[a-z']+|\d+", text[word.end() :]), "$"][0]
            places = [("", after), (before, after), (before, "<v>" * (after in self._value_starts))]
            return next(
                filter(None, (self._alikes.get((one, sound, other)) for one, other in places)), word[0]
            )

        return re.sub(r"[a-z']+", meant, text)


def _sound(words: str) -> str:
    """Its first letter and the consonants after that."""
    return re.sub(r"(.)\1+", r"\1", words[0] + re.sub(r"gh|[aeiouwy' ]", "", words[1:]))
