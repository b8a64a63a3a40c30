"""Adds the ledger to the log of another program's agent, whose observer wrote down only what happened."""

from collections import Counter
from statistics import median
from typing import Any

from agent.conversation.ledger.accounts import Ledger
from agent.conversation.log import Entry
from agent.errors import AgentError
from agent.recordings.log_check import checked_log

_MILESTONES = frozenset({"turn_confirmed", "draft_discarded", "chunk_started", "reply_finished"})


def with_ledger(entries: list[Entry]) -> list[Entry]:
    """Takes a checked log. One of our own, or one that has its ledger, is returned as it is."""
    if "source" not in entries[0] or any(entry["type"] == "ledger" for entry in entries):
        return entries
    ledger, totals = Ledger(), _Totals()
    filled: list[Entry] = []

    def add_figures(reply: int) -> None:
        turn = ledger.turn(ledger.turn_of(reply))
        filled.append(
            {"type": "ledger", "t_ms": filled[-1]["t_ms"], "turn": turn, "total": totals.after(turn)}
        )

    for index, entry in enumerate(entries):
        filled.append(entry)
        try:
            ledger.add(entry)
            if entry["type"] in _MILESTONES:
                add_figures(entry["reply"])
            elif (late := ledger.ended_reply_of(entry)) is not None:
                add_figures(late)
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, StopIteration):
            raise AgentError("events[%(index)s] does not fit the events before it.", index=index) from None
    return checked_log([{"type": "", "seq": 0} | entry | {"seq": seq} for seq, entry in enumerate(filled)])


class _Totals:
    """`Ledger.total` reads every turn each time, which would be slow for a long call."""

    def __init__(self) -> None:
        self._turns: dict[int, dict[str, Any]] = {}
        self._gaps: dict[int, int | None] = {}
        self._sums: Counter[str] = Counter()

    def after(self, turn: dict[str, Any]) -> dict[str, Any]:
        number = turn["turn"]
        amounts = {name: value for name, value in turn.items() if name not in ("turn", "gap_ms", "gap_parts")}
        before, self._turns[number], self._gaps[number] = self._turns.get(number, {}), amounts, turn["gap_ms"]
        total: dict[str, Any] = {}
        for name, value in amounts.items():
            self._sums[name] += (value or 0) - (before.get(name) or 0)
            total[name] = None if value is None else self._sums[name]
            if isinstance(value, bool):
                total[name] = bool(total[name])
        gaps = [gap for gap in self._gaps.values() if gap is not None]
        return {"gap_ms": round(median(gaps)) if gaps else None, **total}
