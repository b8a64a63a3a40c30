"""Checks data from outside with pydantic, and reports the first fault as one line."""

import re
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from agent.errors import AgentError

T = TypeVar("T")


def validated(kind: type[T] | TypeAdapter[T], value: Any, path: str = "") -> T:
    """`path` names `value` in errors. A validator's ValueError continues a sentence: "must be even"."""
    try:
        return (kind if isinstance(kind, TypeAdapter) else TypeAdapter(kind)).validate_python(value)
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in fault["loc"])
    field = (path + "".join(steps)).removeprefix(".") or "The top level"
    shown = repr(fault["input"])[:40]
    match fault["type"]:
        case "missing" | "missing_argument":
            cause = "is missing"
        case "extra_forbidden" | "unexpected_keyword_argument":
            cause = "is not a known field"
        case "model_type" | "dataclass_type" | "dict_type":
            cause = f"must be a JSON object, not {shown}"
        case "value_error":
            cause = str(fault["ctx"]["error"])
        case "too_short" | "too_long":  # pydantic's message ends with the length that it found
            cause = re.sub(r"^\w+ should", "must", fault["msg"])
        case _:
            cause = f"{re.sub('^[A-Za-z]+ should', 'must', fault['msg'])}, not {shown}"
    raise AgentError(f"{field} {cause.replace(' after validation', '')}.")
