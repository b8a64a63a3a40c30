"""Checks data from outside with pydantic, and reports the first fault as one line."""

import re
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from agent.errors import AgentError

T = TypeVar("T")


class FieldError(ValueError):
    """For a validator of a whole object, to say which of its fields is wrong."""

    def __init__(self, *steps: str | int, cause: str) -> None:
        super().__init__(cause)
        self.steps = steps


def validated(kind: type[T] | TypeAdapter[T], value: Any, path: str = "", context: Any = None) -> T:
    """`path` names `value` in errors. A validator's ValueError continues a sentence: "must be even"."""
    adapter = kind if isinstance(kind, TypeAdapter) else TypeAdapter(kind)
    try:
        return adapter.validate_python(value, context=context)
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
    place = (*fault["loc"], *getattr(fault.get("ctx", {}).get("error"), "steps", ()))
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in place)
    field = (path + "".join(steps)).removeprefix(".") or "The top level"
    shown = repr(fault["input"])[:40]
    match fault["type"]:
        case "missing" | "missing_argument":
            cause = "is missing"
        case "extra_forbidden" | "unexpected_keyword_argument":
            cause = "is not a known field"
        case "model_type" | "dataclass_type" | "dict_type":
            cause = f"must be a JSON object, not {shown}"
        case "list_type" | "tuple_type":
            cause = f"must be a list, not {shown}"
        case "value_error":
            cause = str(fault["ctx"]["error"])
        case "too_short" | "too_long":  # pydantic's message ends with the length that it found
            cause = re.sub(r"^\w+ should", "must", fault["msg"])
        case _:
            cause = f"{re.sub('^[A-Za-z]+ should', 'must', fault['msg'])}, not {shown}"
    raise AgentError(f"{field} {cause.replace(' after validation', '')}.")
