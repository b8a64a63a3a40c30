"""Files with one JSON object a line."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from agent.errors import AgentError
from agent.text.files import read_text
from agent.text.validation import validated

Line = TypeVar("Line")
T = TypeVar("T")
LARGEST_BYTES = 20_000_000


def read_json_lines(file: Path, model: type[Line], read: Callable[[Line], T]) -> list[T]:
    """Every line is checked before any is used. An error names the file and the line."""
    items = []
    # Not splitlines(), which also splits at characters that JSON allows inside a string.
    for number, line in enumerate(read_text(file, LARGEST_BYTES).split("\n"), 1):
        try:
            if line := line.strip().lstrip("\ufeff"):
                items.append(read(validated(model, json.loads(line))))
        except (ValueError, RecursionError):
            raise AgentError(f"{file}, line {number}: each line must be one whole JSON object.") from None
        except AgentError as error:
            raise AgentError(f"{file}, line {number}: {error}") from None
    if not items:
        raise AgentError(f"{file} is empty.")
    return items


def spread(items: list[T], count: int | None) -> list[T]:
    """`count` of the items, evenly spaced; by default all."""
    count = min(count or len(items), len(items))
    return [items[place * len(items) // count] for place in range(count)]
