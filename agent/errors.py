"""Errors for the user. Their messages are English, and a page can translate them with gettext."""

from collections.abc import Callable
from typing import Self


class Phrase(str):
    """English text that keeps its message id and values: `Phrase("%(name)s is empty.", name=path.name)`.

    It is a string, so it passes through events, the log and JSON like any other.
    """

    message_id: str
    values: dict[str, str]

    def __new__(cls, message_id: str, /, **values: object) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        phrase = super().__new__(cls, message_id % texts if texts else message_id)
        phrase.message_id, phrase.values = message_id, texts
        return phrase

    def __str__(self) -> Self:
        """So that `str(error)` can still be translated."""
        return self


class AgentError(Exception):
    """A failure whose message is for the user: one line that names the cause and what to do.

    It takes a `Phrase`, or the arguments of one.
    """

    def __init__(self, message: object = "", /, **values: object) -> None:
        text = str(message)
        super().__init__(text if isinstance(text, Phrase) else Phrase(text, **values))


class HubUnreachable(AgentError):
    """A download failed in a way that a mirror may mend."""


class RateLimited(AgentError):
    def __init__(self, message: str, retry_after_s: float) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


def translate(text: str, gettext: Callable[[str], str]) -> str:
    """A phrase and the phrases among its values are translated. Any other text stays as it is."""
    if not isinstance(text, Phrase):
        return text
    values = {name: translate(value, gettext) for name, value in text.values.items()}
    return gettext(text.message_id) % values if values else gettext(text.message_id)
