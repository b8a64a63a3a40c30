"""An argument that is a person's name."""

import re
from typing import Any

from agent.personas.dialogue.phrasing import FUNCTION_WORDS
from agent.personas.slots.day import Day
from agent.personas.slots.mention import Mention
from agent.personas.slots.slot import Slot

LONGEST_NAME = 60
_WORD = r"[^\W\d_][^\W\d_'-]*(?:'(?!s\b)\w+)?"
_TITLE = r"(?:mr|mrs|ms|miss|dr|prof)\b\.? "
_INTRODUCTION = re.compile(
    rf"\b(?:(?:sur)?name(?:'s|s| is| will be| should be| of|:|,)?(?: on (?:it|the \w+))?(?: is| to)?"
    rf"|under|this is|call me) (?={_WORD})"
    rf"|\b(?={_TITLE})"
)
_CHINESE = re.compile(
    r"(?:我姓|(?<![贵名])姓)(?!名)(\w)|(?:我叫|名字[是叫写]?|姓名是?)(?:改成|改为)?([^\W\d]{2,3})"
)


class Name(Slot):
    names = ("name", "名字")

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": LONGEST_NAME}

    def checked(self, value: Any) -> str:
        if not isinstance(value, str) or not 0 < len(value.strip()) <= LONGEST_NAME:
            raise ValueError(f"a name of at most {LONGEST_NAME} letters", f"不超过{LONGEST_NAME}个字的名字")
        return value.strip()

    def mentions(self, text: str) -> list[Mention]:
        found = [Mention(said[1] or said[2], *said.span()) for said in _CHINESE.finditer(text)]
        for introduction in _INTRODUCTION.finditer(text):
            name = _name_at(text, introduction.end())
            if name and not any(name.overlaps(other) for other in found):
                found.append(name)
        answer = (
            None
            if found
            else _name_at(text, len(text) - len(re.sub(r"^(?:it's|it is) ", "", text)), sure=False)
        )
        return [answer] if answer else found


def _name_at(text: str, start: int, sure: bool = True) -> Mention | None:
    """Up to three words, as far as the first that is no name."""
    title = re.match(_TITLE, text[start:])
    end = after_title = start + (title.end() if title else 0)
    words = re.compile(rf" ?({_WORD})")
    days = Day().mentions(text)
    for _ in range(3):
        word = words.match(text, end)
        if not word or word[1] in FUNCTION_WORDS or any(day.start <= word.start(1) < day.end for day in days):
            break
        end = word.end()
    return Mention(text[start:end].strip().title(), start, end, sure) if end > after_title else None
