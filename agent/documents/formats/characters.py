"""Spells text so that it can be searched and read aloud, and still means the same."""

import re
import unicodedata

HOLE = "\ufffd"  # stands for text that could not be read
# A terminal's colours, its other controls, and its links and window titles.
TERMINAL_CODE = r"\x1b(?:\[[\d;:?]*[A-Za-z]|\(B|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"

_RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_ALREADY_RAISED = re.compile(r"st|nd|rd|th|[\W_]*")  # the ending of "1st", or a sign such as ® or *
# Radicals, compatibility ideographs, ligatures and mathematical letters. NFKC on all text would make 10³ 103.
_LOOKALIKES = re.compile("[\u2e80-\u2fdf\uf900-\ufb06\U0001d400-\U0001d7ff]")
# Radicals that fonts use for whole characters, and that NFKC leaves alone.
_RADICALS = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲",
    "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀",
    "\u00ad\u200b\u2060\ufeff",  # a soft hyphen and spaces of no width
)


def normalized(text: str) -> str:
    text = re.sub(f"{TERMINAL_CODE}|.[\u0335\u0336]", "", text)  # and letters with a stroke through them
    text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text.translate(_RADICALS))
    return unicodedata.normalize("NFC", text)


def superscript(text: str) -> str:
    is_sign = _ALREADY_RAISED.fullmatch(text.strip()) and text.strip() not in _RAISED
    return text if is_sign else _script(text, _RAISED, "^")


def subscript(text: str) -> str:
    return _script(text, _LOWERED, "_")


def _script(text: str, forms: dict[str, str], sign: str) -> str:
    core = text.strip()
    if all(character in forms for character in core):
        return "".join(forms.get(character, character) for character in text)
    return text.replace(core, sign + bracketed(core))


def bracketed(term: str) -> str:
    return term if len(term) < 2 or term.isdecimal() else f"({term})"
