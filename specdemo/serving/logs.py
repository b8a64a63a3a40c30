"""Log lines have their conversation's id, and never what was said in it."""

import logging
import secrets
import traceback
from contextvars import ContextVar
from typing import Any

_NONE = "-"
_conversation = ContextVar("conversation", default=_NONE)


def name_the_conversation() -> None:
    """Gives an id to the log lines of this task, and of the tasks that it starts."""
    _conversation.set(secrets.token_hex(4))


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name} [{conversation}] {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        record.conversation = _conversation.get()
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        if _conversation.get() == _NONE:
            return super().formatException(ei)
        kind, _message_which_may_quote_speech, stack = ei
        return "".join(["Traceback (most recent call last):\n", *traceback.format_tb(stack), kind.__name__])
