"""Numbers as words, by Unicode's CLDR rules, and the patterns that both languages share."""

import unicodedata
from functools import cache

from unicode_rbnf import RbnfEngine

from agent.text.spoken.rewriting import Match, before, rule

NUMBER = r"(?:(?<![\d,])\d{1,3}(?:,\d{3})++(?!\d)|(?<!\d)\d++)(?:\.\d++)?+"
CLOCK = r"(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?!:?\d)"
ISO_DATE = r"(?<![\d-])([12]\d{3})[-/](0?[1-9]|1[0-2])[-/](0?[1-9]|[12]\d|3[01])(?![\d-])"
FRACTION = r"(?<![\d/])(?<!\d\.)(\d{1,3})/([1-9]\d{0,3})(?![\d/]|[.,]\d)"
_MOST_DIGITS = {"en": 15, "zh": 12}  # longer numbers are read digit by digit
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)


def spelt(digits: str, language: str, kind: str = "cardinal") -> str:
    """`kind` ends the name of one of CLDR's "spellout" rule sets."""
    if len(digits) > _MOST_DIGITS[language]:
        return digit_by_digit(digits, language)
    return _engine(language).format_number(int(digits), ruleset_names=[f"spellout-{kind}"]).text


def digit_by_digit(digits: str, language: str) -> str:
    return ("" if language == "zh" else " ").join(_digit(digit, language) for digit in digits)


@cache
def _digit(digit: str, language: str) -> str:
    return spelt(digit, language)


def spelt_decimal(number: str, language: str, point: str) -> str:
    """A leading zero marks a code, such as 007."""
    whole, *fractions = number.replace(",", "").split(".")
    words = digit_by_digit(whole, language) if whole.startswith("0") else spelt(whole, language)
    return point.join([words, *(digit_by_digit(fraction, language) for fraction in fractions)])


def _plain(match: Match) -> str:
    return unicodedata.normalize("NFKC", match[0]).replace("⁄", "/").replace("−", "-")


# One way to write each thing, so that the languages' rules need to know only that one.
PLAIN_FORMS = (
    rule(r"[０-９％＋－＝／＄￥￡～℃℉№㎎-㎏㎜-㎥₀-₉−]|(?<=\d)[：．](?=\d)", _plain),
    rule(r"[¼-¾⅐-⅞]", lambda sign: (" " if before(sign)[-1:].isdecimal() else "") + _plain(sign)),
    rule(r"[Ⅰ-Ⅻ]", _plain),
    rule(rf"[{_SUPERSCRIPTS}]+", lambda power: f"^{_plain(power)}"),
    rule(r"(?<![^\s$€£(-])\.(?=\d)", "0."),
)
