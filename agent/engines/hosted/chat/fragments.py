"""Joins the fragments of streamed tool calls.

A fragment's `index` cannot be trusted: servers leave it out, give two calls the same one, or raise it within
one call. So only a fragment with a name can start a call, and `id` and `index` only say which call goes on.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from agent.engines.hosted.chat.messages import Json

DECODER = json.JSONDecoder(parse_constant=str, strict=False)


@dataclass
class RawCall:
    name: str = ""
    arguments: str = ""  # as JSON, which may be broken
    id: str | None = None
    index: int | None = None
    extra: Json = field(default_factory=dict)  # fields that the server wants back with the call

    def argument_sets(self) -> list[Json] | None:
        """None if they are broken. Calls of one tool that nothing told apart give more than one set."""
        sets: list[Json] = []
        rest = self.arguments.strip()
        while rest:
            try:
                value, end = DECODER.raw_decode(rest)
                value = DECODER.decode(value or "{}") if isinstance(value, str) else value  # encoded twice
            except (ValueError, RecursionError):
                return None
            if not isinstance(value, dict | None):
                return None
            if value and value not in sets:  # some servers send {} first, or the whole again at the end
                sets.append(value)
            rest = rest[end:].lstrip()
        return sets if sets else [{}]

    @property
    def is_whole(self) -> bool:
        return self.argument_sets() not in (None, [{}])


def as_json(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)


class Fragments:
    def __init__(self, tools: Collection[str]) -> None:
        self._calls: list[RawCall] = []
        self._tools = tools

    @property
    def calls(self) -> list[RawCall]:
        """A name with no arguments, beside the same name with some, is a stray part of that call."""
        with_arguments = {call.name for call in self._calls if call.arguments}
        return [call for call in self._calls if call.arguments or call.name not in with_arguments]

    def add(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        name, arguments = function.get("name") or "", as_json(function.get("arguments"))
        new = RawCall(name, arguments, fragment.get("id") or None, fragment.get("index"))
        call = self._continued_by(new)
        if call and name and self._ends_name(call, new):
            call.name += name
        elif not call or (name and _is_another(call, new)):
            self._calls.append(call := RawCall(name, "", new.id, new.index))
        call.arguments += arguments
        if extra := fragment.get("extra_content"):  # Gemini's signature of the thought behind the call
            call.extra["extra_content"] = extra

    def _continued_by(self, new: RawCall) -> RawCall | None:
        with_id = [call for call in self._calls if new.id and call.id == new.id] or self._calls
        with_index = [call for call in with_id if call.index == new.index and new.name in ("", call.name)]
        if with_index and not with_index[-1].is_whole:
            return with_index[-1]
        return with_id[-1] if with_id else None

    def _ends_name(self, call: RawCall, new: RawCall) -> bool:
        if not call.name:
            return True
        joined = call.name + new.name
        return (
            not call.arguments
            and new.id in (None, call.id)
            and any(t.startswith(joined) for t in self._tools)
        )


def _is_another(call: RawCall, new: RawCall) -> bool:
    """Whether a fragment with a name starts a call. Some servers repeat the name in every fragment."""
    if new.name != call.name:
        return True
    opens = new.arguments.lstrip().startswith("{")
    if new.id and call.id:
        return new.id != call.id and (opens or not new.arguments)
    return new.index != call.index and (not new.arguments or (opens and bool(call.arguments)))
