"""Writes the page's types of log entries from agent/conversation/log.py: python -m scripts.log_types"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any, Literal, get_args, get_origin

from agent.conversation import log
from agent.conversation.settings import Settings

FILE = Path(__file__).parents[1] / "static/js/log/entries.d.ts"
PLAIN = {bool: "boolean", int: "number", float: "number", str: "string", Any: "any", type(None): "null"}


def declarations() -> str:
    parts = [part for part in (*log.Part.__subclasses__(), log.TurnFigures) if part is not log.Body]
    lines = [
        "// Written by scripts/log_types.py from agent/conversation/log.py. Do not edit.",
        *(
            f"export type {part.__name__} = {_object(part)};"
            for part in (Settings, *parts)
            if part.__name__[0] != "_"
        ),
        "export type Bodies = {",
        *(indent(f"{name}: {_object(body)};", "  ") for name, body in log.ENTRY_TYPES.items()),
        "};",
        "export type EntryOf<T extends keyof Bodies> = Header & { type: T } & Bodies[T];",
        "export type Entry = { [T in keyof Bodies]: EntryOf<T> }[keyof Bodies];",
    ]
    return "\n".join(lines) + "\n"


def _object(part: Any) -> str:
    members = (
        f"{field.name}?: {_type(field.type).removesuffix(' | null')}"
        if field.default is None
        else f"{field.name}: {_type(field.type)}"
        for field in fields(part)
    )
    lines = "".join(f"  {member};\n" for member in members)
    return f"{{\n{lines}}}" if lines else "{}"


def _type(hint: Any) -> str:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is None:
        return hint.__name__ if is_dataclass(hint) else PLAIN[hint]
    if origin is Annotated:
        return _type(inner[0])
    if origin is list:
        item = _type(inner[0])
        return f"({item})[]" if " | " in item else f"{item}[]"
    if origin is dict:
        return f"Record<string, {_type(inner[1])}>"
    return " | ".join(map(json.dumps if origin is Literal else _type, inner))


if __name__ == "__main__":
    FILE.write_text(declarations(), encoding="utf-8", newline="\n")
