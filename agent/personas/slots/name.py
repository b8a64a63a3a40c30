"""An argument that is a person's name."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from agent.personas.slots.days import days_in
from agent.personas.slots.mention import Mention
from agent.personas.slots.slot import Slot

LONGEST_NAME = 60
_NO_NAME = (
    "a|an|the|this|that|my|our|your|his|her|it|i|we|me|us|you|and|or|but|so|if|then|as|at|on|in|by|for|from"
    "|to"
    "|of|with|under|is|are|was|will|would|can|could|should|be|do|not|no|yes|please|thanks|thank|just|also"
    "|too|now"
    "|instead|hi|hello|oh|ok|okay|um|uh|actually|sorry|wait|table|booking|reservation|party|name|wrong|next"
    "|spelled"
    "|what|how|when|where|why|never|cancel|change"
)
_WORD = rf"(?!(?:{_NO_NAME})\b(?!'[a-z]{{3}}))[^\W\d_\u3400-\u9fff]+(?:'(?!s\b)\w+)?"
_TITLE = r"(?:mr|mrs|ms|miss|dr|prof)\b\.? "
_NAME = rf"(?P<name>(?:{_TITLE})?{_WORD}(?: {_WORD}){{0,2}})"
_INTRODUCED = re.compile(
    r"\b(?:(?:(?:last |first |sur)?name(?: on (?:it|the \w+))?"
    rf"(?:'s|s| is| will be| should be| of| to|:|,)?|under) |(?={_TITLE})){_NAME}"
)
_ANSWER = re.compile(rf"(?:it's |it is )?{_NAME}")
_SPELLED = re.compile(r"(?:\b(?:name is|name's|it's|it is) )?\bspelled (?P<name>[a-z]+)")
_CHINESE = re.compile(
    r"(?:我姓|(?<![贵名])姓)(?!名)(\w)|(?:我叫|名字[是叫写]?|姓名是?)(?:改成|改为)?([^\W\d]{2,3}(?!\w)"
    r"|[^\W\d]{2})"
    r"|(?:(?<!\w)|(?<=[是写]))([^\W\d我](?:先生|女士|小姐))"
)
_THIS_IS = re.compile(r"\b[Tt]his is (?=(?:[A-Z][a-z]+ ?){1,2}(?:[,.]|and|calling|speaking))")
_GUESS = re.compile(r"\b(?:for|[Ii]'m|I am|[Ii]t's) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)|([A-Z][a-z]+) here\b")


class Name(Slot):
    names = ("name", "名字")

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": LONGEST_NAME}

    def checked(self, value: Any) -> str:
        if not isinstance(value, str) or not 0 < len(value.strip()) <= LONGEST_NAME:
            raise ValueError(f"a name of at most {LONGEST_NAME} letters", f"不超过{LONGEST_NAME}个字的名字")
        return value.strip()

    def chinese_question(self) -> str:
        return "请问怎么称呼？"

    def mentions(self, text: str) -> list[Mention]:
        for day in days_in(text):  # a day ends a name
            text = text[: day.start] + "." * (day.end - day.start) + text[day.end :]
        found = [Mention(said[1] or said[2] or said[3], *said.span()) for said in _CHINESE.finditer(text)]
        found += [Mention(said["name"].title(), *said.span()) for said in _INTRODUCED.finditer(text)]
        if spelled := self.moved(text, found[-1].value if found else "?"):
            return [*(replace(heard, value=spelled.value) for heard in found[-1:]), spelled]
        answer = _ANSWER.match(text)
        return found or ([Mention(answer["name"].title(), *answer.span(), sure=False)] if answer else [])

    def moved(self, text: str, current: Any) -> Mention | None:
        """A spelling replaces the word of the name that is most like it."""
        if not current or not (said := _SPELLED.search(text)):
            return None
        words, word = current.split(), said["name"].title()
        words[words.index(max(words, key=lambda heard: SequenceMatcher(None, heard, word).ratio()))] = word
        return Mention(" ".join(words), *said.span())

    @staticmethod
    def introduced(said: str) -> str:
        """Keeps what the capital in "this is Sarah" shows, for when the text is in lower case."""
        return _THIS_IS.sub("name ", said)

    @staticmethod
    def guesses(said: str) -> list[str]:
        """As in "for Patel", which might also be a feast."""
        return [found[1] or found[2] for found in _GUESS.finditer(said)]

    @staticmethod
    def looks_like_one(name: str, said: str) -> bool:
        """Not the "wrong" of "my name is spelled wrong", which has no capital in a text that has some."""
        last = name.split()[-1]
        return last in said or last.lower() not in said or (said.islower() and last == name)
