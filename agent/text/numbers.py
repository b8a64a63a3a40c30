"""Spoken numbers below a hundred, as digits. A recogniser writes them either way."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_ENGLISH = re.compile(
    rf"\b(?:(?:{'|'.join(_TENS.split())})(?: (?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{'|'.join(_SMALL.split())})\b"
)
_DIGITS = {digit: n for n, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2, "零": 0}
# 一下, 一起, 一些 and the 一点 of 晚一点 are not numbers, and neither is a day of the week.
_CHINESE = re.compile(
    r"(?<!星期)(?<!周)(?:([二三四五六七八九])?十([一二三四五六七八九])?|[零二两三四五六七八九]"
    r"|(?:^|(?<=[午晨]))一(?=点(?![儿点]))|一(?=点[半钟零一二三四五十\d])|一(?![下起些共定样点]))"
)


def with_digits(text: str) -> str:
    """`text` must be in lower case."""
    text = _ENGLISH.sub(lambda number: str(sum(_VALUES[word] for word in number[0].split())), text)
    return _CHINESE.sub(_chinese_value, text)


def _chinese_value(number: re.Match[str]) -> str:
    if "十" in number[0]:
        return str(10 * _DIGITS.get(number[1], 1) + _DIGITS.get(number[2], 0))
    return str(_DIGITS[number[0]])
