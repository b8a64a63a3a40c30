"""Checks the fields of an imported entry, with pydantic schemas derived from agent/conversation/log.py.

Unknown types, unknown fields and `Unchecked` fields may hold any JSON.
"""

import math
import re
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import GetPydanticSchema, TypeAdapter
from pydantic_core import CoreSchema, core_schema

from agent.conversation import log
from agent.conversation.settings import Settings
from agent.errors import AgentError, Phrase
from agent.text.validation import validated

DEEPEST_NESTING = 32
# The page looks terms up in plain objects, and every JavaScript object has a `constructor`.
_TERM = re.compile(r"(?!constructor\Z)[a-z][-_a-z0-9]*")


def check_entry(entry: Any, path: str) -> None:
    check_portable(entry, path)
    validated(_adapter(log.Header), entry, path)
    if body := log.ENTRY_TYPES.get(entry["type"]):
        validated(_adapter(body), entry, path)
    if body is log.Trace and (details := log.TRACE_DETAILS.get(str(entry.get("kind")))):
        validated(_adapter(details), entry.get("details"), f"{path}.details")
        if details is log.Findings:
            _check_indexes(entry["details"], f"{path}.details")


def check_fields(values: Any, path: str = "", /, **hints: Any) -> None:
    validated(_adapter_of(_object(hints)), values, path)


def check_kind(top: Any, kind: str) -> None:
    check_fields(top)
    if "kind" not in top:
        raise AgentError('kind is missing; it must be "%(kind)s", as in an exported recording.', kind=kind)
    if top["kind"] != kind:
        raise AgentError(
            'kind must be "%(kind)s", as in an exported recording, not %(given)s.',
            kind=kind,
            given=repr(top["kind"])[:40],
        )


def check_version(values: Any, name: str, newest: int, path: str = "") -> None:
    """Comes before any other check, since a newer format may differ in anything."""
    check_fields(values, path, **{name: log.Whole})
    field = f"{path}.{name}" if path else name
    if values[name] > newest:
        raise AgentError(
            "%(field)s is %(given)s, from a newer version of specdemo; this one reads up to "
            "%(newest)s. Update specdemo.",
            field=field,
            given=values[name],
            newest=newest,
        )
    if values[name] == 0:
        raise AgentError("%(field)s must be 1 or more, not 0.", field=field)


def check_portable(value: Any, path: str, depth: int = 0) -> None:
    """Python reads JSON that a browser cannot: NaN, infinities, and very deep nesting."""
    if isinstance(value, float) and not math.isfinite(value):
        raise AgentError("%(path)s holds %(value)s, which is not a JSON number.", path=path, value=value)
    if isinstance(value, (dict, list)):
        if depth == DEEPEST_NESTING:
            raise AgentError("%(path)s is nested more than %(most)s deep.", path=path, most=DEEPEST_NESTING)
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, (int, str)):
                check_portable(item, path, depth + 1)


def _check_indexes(findings: dict[str, Any], path: str) -> None:
    for name in ("clusters", "subsets", "winner", "cited"):
        count = len(findings["drafts" if name == "winner" else "passages"])
        groups = findings[name] if isinstance(findings[name], list) else [[findings[name]]]
        for index in (index for group in groups for index in group if index is not None):
            if index >= count:
                raise AgentError(
                    "%(path)s.%(name)s holds %(index)s; it must be a whole number under %(count)s.",
                    path=path,
                    name=name,
                    index=index,
                    count=count,
                )


@cache
def checked_fields(part: type) -> dict[str, Any]:
    if part is Settings:  # the others differ between releases, and a replay does not read them
        return {"mode": log.Term}
    hints = get_type_hints(part, include_extras=True)
    return {
        name: hint
        for name, hint in hints.items()
        if name != "entry_type" and "unchecked" not in get_args(hint)
    }


@cache
def _adapter(part: type) -> TypeAdapter[Any]:
    return _adapter_of(_schema(part))


def _adapter_of(schema: CoreSchema) -> TypeAdapter[Any]:
    return TypeAdapter(Annotated[Any, GetPydanticSchema(lambda *_: schema)])


def _object(hints: dict[str, Any]) -> CoreSchema:
    fields = {name: core_schema.typed_dict_field(_schema(hint)) for name, hint in hints.items()}
    return core_schema.typed_dict_schema(fields)


def _schema(hint: Any) -> CoreSchema:
    """It is strict: the entry is stored as it came, so "1" must not pass for a number."""
    if isinstance(hint, type) and is_dataclass(hint):
        return _object(checked_fields(hint))
    if hint == log.Term or get_origin(hint) is Literal:
        return _text(Phrase("a term in lower case"), _TERM.fullmatch)
    hint, bounds = get_args(hint) if get_origin(hint) is Annotated else (hint, None)
    origin, inner = get_origin(hint), get_args(hint)
    if origin is list:
        return core_schema.list_schema(
            _schema(inner[0]), max_length=bounds and bounds.highest, fail_fast=True
        )
    if origin is dict:
        return core_schema.dict_schema(values_schema=_schema(inner[1]), fail_fast=True)
    if type(None) in inner:
        schema: Any = _schema(inner[0])
        context = schema["custom_error_context"]
        context["wanted"] = Phrase("%(wanted)s, or null", wanted=context["wanted"])
        return core_schema.nullable_schema(schema)
    if hint is Any:
        return core_schema.any_schema()
    if hint is bool:
        return _described(Phrase("true or false"), core_schema.bool_schema(strict=True))
    if hint is str:
        wanted = Phrase("text of at most %(most)s characters", most=bounds.highest)
        return _text(wanted, lambda text: len(text) <= bounds.highest)
    if hint is int:
        whole = core_schema.int_schema(ge=bounds.lowest, le=bounds.highest, strict=True)
        return _described(Phrase("a whole number, %(lowest)s or more", lowest=bounds.lowest), whole)
    number = core_schema.float_schema(ge=bounds.lowest, le=bounds.highest, strict=True)
    return _described(
        Phrase("a number from %(lowest)s to %(highest)s", lowest=bounds.lowest, highest=bounds.highest),
        number,
    )


def _described(wanted: str, schema: CoreSchema) -> CoreSchema:
    return core_schema.custom_error_schema(
        schema,
        "wrong_value",
        custom_error_message="must be {wanted}",
        custom_error_context={"wanted": wanted},
    )


def _text(wanted: str, fits: Callable[[str], object]) -> CoreSchema:
    """pydantic's own text checks refuse half of a surrogate pair, which a browser can save."""

    def check(value: Any) -> None:
        if not (isinstance(value, str) and fits(value)):
            raise ValueError

    return _described(wanted, core_schema.no_info_plain_validator_function(check))
