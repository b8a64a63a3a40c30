"""Respells Chinese that a recogniser wrote with the right sounds and the wrong characters: 八台 is 吧台.

It works as a pinyin keyboard does. Of all the ways to cut a sentence into words, it takes the cheapest, where
an unknown character costs more than a known word that sounds like it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import starmap

from agent.personas.dialogue.lexicon import EVERY_WORD, PLAIN_WORDS, blanked
from agent.personas.slots import Name
from agent.personas.slots.mention import any_of
from agent.personas.slots.slot import NUMERALS
from agent.personas.tools import Tool
from agent.text.words import HAN, has_chinese

# What a character costs. One that stands as written in a longer word of a request costs nothing.
_KNOWN, _UNKNOWN = 0.4, 1.0  # as written: a word by itself or in a word about something else, or neither
_SAME, _ACCENT, _NEAR = 0.3, 0.35, 0.7  # respelled: the same syllable, zi for zhi, or one letter apart
_RUN = re.compile(f"[{HAN}]+")
_LISTED = set(_RUN.findall(EVERY_WORD))
_COMMA = re.compile(rf"(?<=([^{NUMERALS}]))[,，] ?(?=([^{NUMERALS}]))")  # Whisper may put one inside a word
_DIGIT = re.compile(r"(?<![\d:.])[1-9](?![\d:.])")


@dataclass(frozen=True)
class Spelling:
    text: str = ""
    cost: float = 0
    sure: bool = True  # otherwise the agent asks before it acts on it


class Homophones:
    def __init__(self, tools: Iterable[Tool], known: Iterable[str]) -> None:
        """Only the words of requests to `tools` are put in. The words of `known` sentences are left alone."""
        self._tools, self._sentences = list(tools), list(known)
        self.respelled = lru_cache(maxsize=256)(self._respelled)  # every draft reads the earlier turns again

    def _respelled(self, said: str) -> Spelling:
        if not (self._tools and has_chinese(said)):
            return Spelling(said)
        said = _COMMA.sub(lambda comma: "" if comma[1] + comma[2] in self._values else comma[0], said)
        # A name can be any characters. A digit may be a word's first half, as in 8台.
        open_text = blanked(said, (name.span for name in Name().mentions(said) if name.sure))
        open_text = _DIGIT.sub(lambda digit: NUMERALS[int(digit[0]) - 1], open_text)
        letters, sure = list(said), True
        for run in _RUN.finditer(open_text):
            best = self._cheapest(run[0])
            sure &= best.sure
            for at, (written, meant) in enumerate(zip(run[0], best.text, strict=True), run.start()):
                letters[at] = letters[at] if written == meant else meant
        return Spelling("".join(letters), sure=sure)

    def _cheapest(self, run: str) -> Spelling:
        sounds, best = _pinyin(run), {0: Spelling()}  # the cheapest spelling of each length
        for start in range(len(run)):
            before = best[start]
            for word in self._words_at(run[start:][: self._longest], sounds[start:][: self._longest]):
                longer = Spelling(before.text + word.text, before.cost + word.cost, before.sure and word.sure)
                end = len(longer.text)
                best[end] = min(best.get(end, longer), longer, key=lambda each: each.cost)
        return best[len(run)]

    def _words_at(self, text: str, sounds: tuple[str, ...]) -> Iterator[Spelling]:
        """Each word that the text may start with."""
        yield Spelling(text[0], _UNKNOWN)
        for word in (text[:end] for end in range(1, len(text) + 1) if text[:end] in self._known):
            yield Spelling(word, 0 if word in _LISTED and len(word) > 1 else _KNOWN * len(word))
        for word, its_sounds in self._wanted.items():
            if len(word) <= len(text) and _distance(sounds[0], its_sounds[0]) < _UNKNOWN:
                places = zip(text, word, sounds, its_sounds, strict=False)
                changes = [(new, _distance(heard, meant)) for old, new, heard, meant in places if old != new]
                costs = [cost for _, cost in changes]
                # Many words are near any sound, so a plain word must also keep a character: 猪子 is 桌子.
                is_far = _NEAR in costs and len(costs) == len(word) and word not in self._values
                if _UNKNOWN not in costs and costs.count(_NEAR) <= len(word) // 2 and not is_far:
                    yield Spelling(word, sum(costs), not any(starmap(self._is_doubtful, changes)))

    def _is_doubtful(self, new: str, cost: float) -> bool:
        """A number always is, since 是 may be 十 or 四. So is a value whose sound was only near."""
        return new in NUMERALS or (cost == _NEAR and new in self._in_values)

    # These wait for the first Chinese sentence, so that English does not pay for them.
    @cached_property
    def _values(self) -> list[str]:
        slots = (parameter.slot for tool in self._tools for parameter in tool.spoken_parameters)
        return [word for slot in slots for word in slot.chinese_words if _RUN.fullmatch(word)]

    @cached_property
    def _in_values(self) -> set[str]:
        return set("".join(self._values))

    @cached_property
    def _wanted(self) -> dict[str, tuple[str, ...]]:
        """Many words sound like any one syllable, so only a value may be as short as that."""
        values = any_of(word for word in self._values if word[0] not in NUMERALS)
        taught = _pairs(values.sub(" ", text) for tool in self._tools for text in tool.cues.examples)
        plain = (word for word in PLAIN_WORDS if len(word) > 1 and _RUN.fullmatch(word))
        return {word: _pinyin(word) for word in (*self._values, *plain, *taught)}

    @cached_property
    def _known(self) -> set[str]:
        return {*self._wanted, *NUMERALS, *_LISTED, *_pairs(self._sentences)}

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._known))


def _pairs(sentences: Iterable[str]) -> list[str]:
    """Chinese has no spaces, so any two characters in a row count as a word."""
    return [pair for text in sentences for pair in re.findall(f"(?=([{HAN}]{{2}}))", text)]


def _pinyin(characters: str) -> tuple[str, ...]:
    """One syllable for each character. It has no tone, which a recogniser often gets wrong."""
    from pypinyin import lazy_pinyin  # here, because it is slow to import

    return tuple(lazy_pinyin(list(characters)))


def _loosely(syllable: str) -> str:
    """Many speakers say z for zh, and n for ng. The a of yan and tian sounds like the e of ye."""
    return re.sub("(?<=[zcs])h|(?<=n)g", "", re.sub("(?<=[iy])an$", "en", syllable))


@cache
def _distance(heard: str, meant: str) -> float:
    if heard == meant:
        return _SAME
    one, other = sorted(map(_loosely, (heard, meant)), key=len)
    if one == other:
        return _ACCENT
    shorter = (other[:at] + other[at + 1 :] for at in range(len(other)))
    is_near = sum(map(str.__ne__, one, other)) == 1 if len(one) == len(other) else one in shorter
    return _NEAR if is_near else _UNKNOWN
