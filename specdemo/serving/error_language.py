"""Puts an error message into the visitor's language, on its way to a page.

`agent` writes its errors in English, as plain text. The catalogue `errors` holds each as a template, with
{0}, {1}... for its values. In a translation, {0} copies the value and {0!t} translates it too.
"""

import gettext
import re
from functools import cache
from pathlib import Path

from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

from agent.errors import translate

VALUE = re.compile(r"\{(\d)(!t)?\}")

# A message can quote a visitor's text. These bound the time that matching it takes.
_LONGEST = 1000
_DEEPEST = 3


def translated(error: Exception | str) -> str:
    """A message that fits no template stays as it is."""
    message = str(error)
    if (text := translate(message, _)) != message:
        return text
    return message if len(message) > _LONGEST else _best_fit(message, _DEEPEST)[1]


def _best_fit(message: str, depth: int) -> tuple[int, str]:
    """The number of letters translated, and the translation, by the template that translates the most."""
    best = (0, message)
    for pattern, translation in _templates(get_language()) if depth else ():
        if match := pattern.fullmatch(message):
            values = list(match.groups())
            count = _letters(message) - sum(map(_letters, values))
            for index in {int(index) for index, nested in VALUE.findall(translation) if nested}:
                more, values[index] = _best_fit(values[index], depth - 1)
                count += more
            if count > best[0]:
                best = (count, _filled(translation, values))
    return best


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _filled(translation: str, values: list[str]) -> str:
    return VALUE.sub(lambda value: values[int(value[1])], translation)


@cache
def _templates(language: str) -> list[tuple[re.Pattern[str], str]]:
    folder = Path(__file__).parent.with_name("locale")
    catalogue = gettext.translation("errors", folder, [to_locale(language)], fallback=True)
    entries: dict[str, str] = getattr(catalogue, "_catalog", {})  # gettext has no public way to list them
    return [
        (re.compile("(.*?)".join(map(re.escape, re.split(r"\{\d\}", english))), re.DOTALL), translation)
        for english, translation in entries.items()
        if english
    ]
