"""Finds tool calls in a reply's text, where a server with no parser for its model's format leaves them.

From the first sign of a call, the rest of the reply is held. At the end it is either calls, and none of it is
spoken, or ordinary text after all.
"""

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import regex

from agent.engines.hosted.chat.fragments import DECODER, RawCall, as_json
from agent.engines.hosted.chat.messages import Json

# These marks never appear in speech. Most are a tag or a bracket that is named after tools or functions.
_MARK = (
    r"(?i:</?(?:\w+:)?(?:tool|function)(?:s|_?(?:calls?|use|code))>|\[tool_\w+\]|<[|｜](?:python_|tool)"
    r"|<function=|<invoke |\bfunctools\[|\bto=functions\.)"
)
_JSON_OR_FENCE = r"""(?:\[\s*)?\{\s*["']|```"""
# What formats put between a tool's name and its arguments.
_GLUE = r"""(?:"?>|\s|\[ARGS\]|\[CALL_ID\]\w+|:\d+|<[|｜][^>]*>|(?:```)?json)*+"""
_PARAMETER = regex.compile(
    r"""\s*(?:<parameter(?:=| name=")(?<name>\w+)"?>(?<value>.*?)</parameter>"""
    r"|<arg_key>(?<name>\w+)</arg_key>\s*<arg_value>(?<value>.*?)</arg_value>)",
    regex.S,
)
_END_OF_PARAMETERS = regex.compile(r"\s*</(?:function|tool_call|invoke)>")
_NAME_KEYS, _ARGUMENT_KEYS = ("name", "tool", "function"), ("arguments", "parameters", "args")


class WrittenCalls:
    def __init__(self, schemas: Mapping[str, Json]) -> None:
        """`schemas` are those of the offered tools, by name."""
        self._schemas = schemas
        names = "|".join(map(regex.escape, schemas)) or "(?!)"
        self._name = rf"(?<name>(?<![A-Za-z0-9_])(?:{names}))"
        bare = rf"\[?{self._name}(?:[{{(]|\[ARGS\])"
        self._sign = regex.compile(
            f"{_MARK}|{_JSON_OR_FENCE}|{bare}" if schemas else f"{_MARK}|{_JSON_OR_FENCE}"
        )
        self._text, self._spoken = "", 0
        self.has_begun = False  # whether a whole sign has come

    def spoken_part(self, piece: str) -> str:
        self._text += piece
        if self.has_begun:
            return ""
        sign = self._sign.search(self._text, self._spoken, partial=True)
        self.has_begun = bool(sign and not sign.partial)
        start, self._spoken = self._spoken, sign.start() if sign else len(self._text)
        return self._text[start : self._spoken]

    def finish(self) -> tuple[str, list[RawCall]]:
        """The held text if it is ordinary, or else its calls. One that cannot be read has no name."""
        held = self._text[self._spoken :]
        calls = list(self._calls_in(held)) if self.has_begun else []
        if regex.search(_MARK, held):
            calls = calls or [RawCall()]
        elif self._text[: self._spoken].strip():  # inside a reply, JSON that names no tool is an example
            calls = [call for call in calls if call.name in self._schemas]
        return "" if calls else held, calls

    def _calls_in(self, text: str) -> Iterator[RawCall]:
        start = regex.compile(rf"\{{|{self._name}(?:(?=\()|{_GLUE}(?=\{{|</?(?:par|arg|fun|tool|inv)))")
        at = 0
        while found := start.search(text, at):
            if not (name := found["name"]):
                calls, at = self._json_calls(text, found.start())
                yield from calls
                continue
            arguments, at = self._arguments(name, text, found.end())
            yield RawCall(name, arguments)

    def _json_calls(self, text: str, at: int) -> tuple[list[RawCall], int]:
        try:
            value, end = DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            named = regex.search(rf"""["']{self._name}["']""", text[at:])
            return ([RawCall(named["name"], "{")], len(text)) if named else ([], at + 1)
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        arguments = [value[key] for key in _ARGUMENT_KEYS if key in value]
        if name and (arguments or name in self._schemas):
            beside = {key: each for key, each in value.items() if each != name and key not in ("type", "id")}
            return [RawCall(name, as_json(arguments[0] if arguments else beside))], end
        return [], at + 1  # a call may be inside it

    def _arguments(self, name: str, text: str, at: int) -> tuple[str, int]:
        """The arguments after a tool's name, as JSON, and where they end. Broken ones are given as "{"."""
        with suppress(ValueError, RecursionError):
            if text[at] == "(":
                return _keywords(text, at)
            if text[at] == "{":
                end = DECODER.raw_decode(text, at)[1]
                return text[at:end], end
            given, schemas = {}, self._schemas[name]["properties"]
            while parameter := _PARAMETER.match(text, at):
                given[parameter["name"]] = _typed(
                    parameter["value"].strip(), schemas.get(parameter["name"], {})
                )
                at = parameter.end()
            if _END_OF_PARAMETERS.match(text, at):
                return json.dumps(given), at
        return "{", len(text)


def _keywords(text: str, at: int) -> tuple[str, int]:
    """Reads Python's form, `(people=2)`. Only literals are read, and nothing is run."""
    for bracket in regex.finditer(r"\)", text, pos=at):
        with suppress(SyntaxError, TypeError):
            if isinstance(call := ast.parse(f"f{text[at : bracket.end()]}", mode="eval").body, ast.Call):
                if call.args:
                    raise ValueError("a value has no name")
                given = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
                return json.dumps(given), bracket.end()
    raise ValueError("no closing bracket")


def _typed(value: str, schema: Json) -> Any:
    """Values between tags have no quotes, so only the schema can tell the text 2 from the number."""
    if schema.get("type") != "string":
        with suppress(ValueError):
            return DECODER.decode(value)
    return value
