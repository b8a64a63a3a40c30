"""The numbers of lists: writes those that a file only implies, and finds each list's last item."""

import re
from collections.abc import Sequence
from itertools import islice

from agent.text.words import is_mostly_chinese

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE_DIGITS = " 一二三四五六七八九"
LARGEST_SPELLED = 99  # a larger number is written in digits
DEEPEST_LIST = 10  # so many of the latest lists may still go on
LONGEST_GAP = 3  # between two numbers of one list
NUMBER = re.compile(
    r"\s*(Step )?[(（]?(\d{1,3})(?:, the last|，最后一项)?"
    r"(?:[.)](?=\s|[^\x00-\x7f])|[）、．]|(?(1):|(?!)))\s*"  # a colon ends it only after "Step"
)


def numeral(number: int, kind: str) -> str:
    """`kind` is how the first is written: 1, 01, a, A, i, I or 一."""
    if not 0 < number <= LARGEST_SPELLED:
        return str(number)
    match kind.lower():
        case "01":
            return f"{number:02}"
        case "一":
            tens, ones = divmod(number, 10)
            return (_CHINESE_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE_DIGITS[ones]).strip()
        case "a":
            return chr(ord(kind) + (number - 1) % 26) * ((number + 25) // 26)
        case "i":
            text = ""
            for letters, value in _ROMAN.items():
                times, number = divmod(number, value)
                text += letters * times
            return text.upper() if kind == "I" else text
    return str(number)


def labelled(item: str, *, is_last: bool = False) -> str:
    """Writes "4. Rinse." as "(4) Rinse.", which is one sentence, or as "(4, the last) Rinse."."""
    if not (start := NUMBER.match(item)):
        return item
    note = ("，最后一项" if is_mostly_chinese(item) else ", the last") * is_last
    return f"{start[1] or ''}({start[2]}{note}) {item[start.end() :]}"


def lists(lines: Sequence[tuple[str, int]]) -> list[dict[int, int]]:
    """The numbered lists among lines of (text, level). Each maps its lines' places to their numbers."""
    found: dict[int, dict[int, int]] = {}  # by the place of each list's latest line
    for place, (text, level) in enumerate(lines):
        if not (start := NUMBER.match(text)):
            continue
        number = int(start[2])
        steps = {end: number - found[end][end] for end in islice(reversed(found), DEEPEST_LIST)}
        # A cancelled item leaves a gap in the numbers, and a PDF's next column has another level.
        beside = [end for end in steps if lines[end][1] == level][:1]
        ends = [end for end in beside if 0 < steps[end] <= LONGEST_GAP]
        ends += [end for end in steps if steps[end] == 1]
        found[place] = found.pop(ends[0]) if ends else {}
        found[place][place] = number
    return [each for each in found.values() if len(each) > 1]
