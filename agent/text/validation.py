"""Checks data from outside with pydantic, and reports the first fault as one line."""

from json import JSONDecodeError
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from agent.errors import AgentError, Phrase

T = TypeVar("T")

# By pydantic's type of error.
_WANTED = {
    **dict.fromkeys(("model_type", "dataclass_type", "dict_type"), Phrase("a JSON object")),
    **dict.fromkeys(("list_type", "tuple_type"), Phrase("a list")),
    "int_type": Phrase("a whole number"),
    "string_type": Phrase("text"),
}
# The json module's own words, listed so that they get translations.
_JSON_FAULTS = (
    Phrase("Expecting value"),
    Phrase("Expecting ',' delimiter"),
    Phrase("Expecting ':' delimiter"),
    Phrase("Expecting property name enclosed in double quotes"),
    Phrase("Extra data"),
    Phrase("Illegal trailing comma before end of array"),
    Phrase("Illegal trailing comma before end of object"),
    Phrase("Invalid \\escape"),
    Phrase("Invalid \\uXXXX escape"),
    Phrase("Invalid control character at"),
    Phrase("Unterminated string starting at"),
)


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
    field = (path + "".join(steps)).removeprefix(".") or Phrase("The top level")
    raise AgentError("%(field)s %(cause)s.", field=field, cause=_cause(fault))


def json_fault(error: JSONDecodeError) -> str:
    return next((fault for fault in _JSON_FAULTS if fault == error.msg), error.msg)


def _cause(fault: ErrorDetails) -> str:
    given, context = repr(fault["input"])[:40], fault.get("ctx", {})
    match fault["type"]:
        case "value_error":
            return str(context["error"])
        case "missing" | "missing_argument":
            return Phrase("is missing")
        case "extra_forbidden" | "unexpected_keyword_argument":
            return Phrase("is not a known field")
        case "too_short" | "string_too_short" if context["min_length"] == 1:
            return Phrase("must not be empty")
        case "too_short":
            return Phrase("must have at least %(least)s items", least=context["min_length"])
        case "too_long":
            return Phrase("must have at most %(most)s items", most=context["max_length"])
    if wanted := context.get("wanted") or _WANTED.get(fault["type"]):
        return Phrase("must be %(wanted)s, not %(given)s", wanted=wanted, given=given)
    return Phrase("cannot be %(given)s (%(cause)s)", given=given, cause=fault["msg"])
