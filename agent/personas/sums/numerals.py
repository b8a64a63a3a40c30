"""Numbers of any size as plain digits: "two million and five", "1,500", "three point one", "两万三"."""

import re
from decimal import Decimal

from agent.text.numbers import with_digits

NUMBER = r"\d+(?:\.\d+)?"
_WORDS = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_WORDS |= {"trillion": 10**12}
_SCALES = _WORDS | {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SCALE = f"(?:{'|'.join(_WORDS)})"
_GROUP = rf"{NUMBER}(?: {_SCALE})+"
# "And" is part of "two hundred and five", but not of "two hundred and three hundred".
_ENGLISH = re.compile(
    rf"{_GROUP}(?:,? {_GROUP}| and \d\d?(?: (?!hundred){_SCALE})+)*"
    rf"(?:(?: and)? \d\d?(?:\.\d+)?(?![\d.]| {_SCALE}))?"
)
_CHINESE_DIGITS = str.maketrans("零一二两三四五六七八九", "01223456789")
_CHINESE = re.compile(rf"(?:{NUMBER}|(?=十))(?:[十百千万亿]\d*)+(?:\.\d+)?")


def with_numerals(text: str) -> str:
    """`text` must be in lower case."""
    text = re.sub(r"(?<=[\d十百千万])点(?=\d)", ".", text.translate(_CHINESE_DIGITS))
    text = with_digits(_CHINESE.sub(_chinese_value, text))
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    text = re.sub(r"(\d+ )?\bpoint((?: (?:\d+|oh)\b)+)", _decimal, text)
    text = re.sub(r"(?<![\d.])\.(?=\d)", "0.", text)
    text = re.sub(r"(?<=\d) and a half\b", ".5", text)
    text = re.sub(rf"\ba (?={_SCALE})", "1 ", text)
    return _ENGLISH.sub(lambda number: _value(number[0]), text)


def _decimal(number: re.Match[str]) -> str:
    return f"{(number[1] or '0').strip()}.{number[2].replace('oh', '0').replace(' ', '')}"


def _chinese_value(number: re.Match[str]) -> str:
    """The last unit is often left out: 两万三 is 两万三千."""
    next_unit = {"百": "十", "千": "百", "万": "千", "亿": "千万"}
    return _value(re.sub(r"([百千万亿])[1-9]$", lambda end: end[0] + next_unit[end[1]], number[0]))


def _value(number: str) -> str:
    parts: list[Decimal] = []
    for word in re.findall(rf"\d*\.?\d+|{'|'.join(_SCALES)}", number):
        if scale := _SCALES.get(word):
            group = parts.pop() if parts else Decimal(1)
            while parts and parts[-1] < scale:
                group += parts.pop()
            parts.append(group * scale)
        else:
            parts.append(Decimal(word))
    return f"{sum(parts):f}"
