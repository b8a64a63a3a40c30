"""What the teacher's page and a phone may send. docs/protocol.md describes each message."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from agent.errors import AgentError

MOST_CHOICES = 26
LONGEST_MESSAGE = 5000
Check = Callable[[Any], bool]
Vocabulary = Mapping[str, Mapping[str, Check]]


def _whole(lowest: int, highest: int) -> Check:
    return lambda value: type(value) is int and lowest <= value <= highest


def _text(pattern: str) -> Check:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value))


_KEY = _text(r"[A-Za-z0-9_-]{1,32}")
_CHOICE = _whole(0, MOST_CHOICES - 1)

FROM_A_PHONE: Vocabulary = {"vote": {"poll": _KEY, "choice": _CHOICE}}
FROM_THE_TEACHER: Vocabulary = {
    "show": {
        "lesson": _text(r"(?!\.)[^/\x00\ud800-\udfff]{1,255}"),  # a file's name
        "query": _text(r"[!-~]{0,2000}"),
        "at_ms": _whole(0, 10**9),
        "choices": _whole(1, MOST_CHOICES),
        "right": lambda value: value is None or _CHOICE(value),
    },
    "reveal": {"poll": _KEY},
    "reopen": {"poll": _KEY},
    "again": {"poll": _KEY},
}


def read_message(text: str | None, vocabulary: Vocabulary) -> tuple[str, dict[str, Any]]:
    """The message's type, and the fields of that type."""
    message = None
    with suppress(ValueError, RecursionError):
        message = json.loads(text) if text and len(text) <= LONGEST_MESSAGE else None
    if not isinstance(message, dict) or (kind := message.get("type")) not in list(vocabulary):
        raise AgentError(
            "This socket takes only JSON messages of these types: %(types)s.", types=", ".join(vocabulary)
        )
    for name, is_valid in vocabulary[str(kind)].items():
        if not is_valid(message.get(name)):
            raise AgentError("The message has no valid %(field)s.", field=name)
    return str(kind), {name: message.get(name) for name in vocabulary[str(kind)]}
