"""Rewrites the written forms that Piper's phonemiser misreads: it says "dollar four point five zero"."""

import re
import unicodedata

_CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "€": ("euro", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
}
_PRICE = re.compile(r"([$€£]) ?(\d+(?:,\d{3})*)(?:\.(\d+))?( (?:thousand|million|billion|trillion)\b)?")
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?!:?\d)( ?[ap]\.?m\b)?", re.IGNORECASE)
_PHONE_NUMBER = re.compile(r"\b(?:\d{1,3}-)*\d{3}-\d{4}\b")
_RANGE = re.compile(r"(?<![\w-])([$€£]?\d[\d.,:]*(?: ?[ap]m)?)[-–](?=[$€£]?\d+(?![\d-]))", re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d.,])\b(1[1-9])([1-9]\d)\b(?![.,]\d)")
_TITLE = re.compile(r"\b(Dr|Mr|Mrs|Ms|Prof|St)\.(?= [A-Z])")
_UNITS = {"oz": "ounce", "°C": "degrees Celsius", "°F": "degrees Fahrenheit"}
_UNIT = re.compile(rf"(?<=\d) ?({'|'.join(_UNITS)})\b")
# Markdown. Piper would also take what stands between [[ and ]] for phonemes.
_MARKUP = re.compile(r"(?<!\d)(?<!\d )\*+|\*+(?! ?\d)|#+(?![\d#])|[`_|\[\]]")


def as_spoken(text: str, language: str) -> str:
    """`text` without markup and emoji and, in English, with prices and times as people say them."""
    text = "".join(" " if _is_silent(character) else character for character in _MARKUP.sub(" ", text))
    if language == "en":
        text = _PHONE_NUMBER.sub(_say_digits, text)
        text = _RANGE.sub(r"\1 to ", text)
        text = _YEAR.sub(_say_year, text)
        text = _PRICE.sub(_say_price, text)
        text = _TIME.sub(_say_time, text)
        text = _UNIT.sub(lambda unit: f" {_UNITS[unit[1]]}", text)
        text = _TITLE.sub(r"\1", text)  # or the sentence would end there
    return " ".join(text.split())


def _is_silent(character: str) -> bool:
    category = unicodedata.category(character)
    return character != "°" and (
        category in ("So", "Sk") or category.startswith("C") or character == "\ufe0f"
    )


def _say_digits(number: re.Match[str]) -> str:
    return ", ".join(" ".join(group) for group in number[0].split("-"))


def _say_year(year: re.Match[str]) -> str:
    is_price = year.string[: year.start()].rstrip().endswith(tuple(_CURRENCIES))
    return year[0] if is_price else f"{year[1]} {year[2]}"


def _say_price(price: re.Match[str]) -> str:
    symbol, whole, fraction, magnitude = price.groups("")
    unit, cent, cents = _CURRENCIES[symbol]
    if magnitude or len(fraction) > 2:
        return f"{whole}{'.' if fraction else ''}{fraction}{magnitude} {unit}s"
    large = f"{whole} {unit}" if whole == "1" else f"{whole} {unit}s"
    hundredths = int(fraction.ljust(2, "0"))
    if not hundredths:
        return large
    small = f"{hundredths} {cent if hundredths == 1 else cents}"
    return small if whole == "0" else f"{large} and {small}"


def _say_time(time: re.Match[str]) -> str:
    hour, minute, half_of_day = int(time[1]), int(time[2]), (time[3] or "").strip()
    if minute:
        minutes = f"oh {minute}" if minute < 10 else str(minute)
    else:
        minutes = "" if half_of_day else "o'clock" if 1 <= hour <= 12 else "hundred"
    return f"{hour} {minutes} {half_of_day}".strip()
