"""A log's turns as a table. Every figure is the one in the turn's last `ledger` event."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from agent.conversation.log import Entry, Figures
from agent.recordings.field_check import checked_fields

FIGURES = tuple(checked_fields(Figures))  # those that every log has
COLUMNS = ("turn", "mode", "confirmed_ms", "text", "reply", "heard", "outcome", *FIGURES)
_FORMULA = re.compile(r"[\t\r]|[\s\0]*[-=+@－＝＋＠]")


def turns_of(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """A continued turn is listed once, with its last confirmation. What had not happened yet is left out."""
    mode = ""
    turns: dict[int, dict[str, Any]] = {}
    by_reply: dict[int, dict[str, Any]] = {}
    for entry in entries:
        match entry["type"]:
            case "ready" | "settings_changed":
                mode = entry["settings"]["mode"]
            case "turn_confirmed":
                row = {
                    "turn": entry["turn"],
                    "mode": mode,
                    "confirmed_ms": entry["t_ms"],
                    "text": entry["text"],
                }
                turns[entry["turn"]] = by_reply[entry["reply"]] = row
            case "reply_finished" if entry["reply"] in by_reply:
                row = by_reply[entry["reply"]]
                row.update(reply=entry["text"], heard=entry["heard"], outcome=entry["outcome"])
            case "ledger" if entry["turn"]["turn"] in turns:
                turns[entry["turn"]["turn"]].update({name: entry["turn"][name] for name in FIGURES})
    return list(turns.values())


def turns_csv(entries: Sequence[Entry]) -> bytes:
    """With a byte-order mark, without which Excel would not read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows([_cell(turn.get(name)) for name in COLUMNS] for turn in turns_of(entries))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
