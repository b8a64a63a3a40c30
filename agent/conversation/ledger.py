"""What speculation saved and what it wasted, folded from the event log."""

from dataclasses import dataclass, field
from statistics import median
from typing import Any

from agent.conversation.log import Entry

# After these, the figures are worth showing again.
MILESTONES = frozenset({"turn_confirmed", "draft_discarded", "chunk_started", "reply_finished"})
COUNTS = ("requests", "tokens", "tts_characters")


@dataclass
class _Account:
    """What one reply or draft used."""

    turn: int
    drafted_ms: int | None = None
    ready_ms: int | None = None
    confirmed_ms: int | None = None
    speech_end_ms: int = 0
    gap_ms: int | None = None
    wasted: bool = False
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COUNTS, 0))

    @property
    def saved_ms(self) -> int:
        """The work done before confirmation, which without a draft would have come after it."""
        if self.drafted_ms is None or self.confirmed_ms is None or self.wasted:
            return 0
        return (
            min(self.confirmed_ms, self.confirmed_ms if self.ready_ms is None else self.ready_ms)
            - self.drafted_ms
        )


class Ledger:
    def __init__(self) -> None:
        self._replies: dict[int, _Account] = {}
        self._requests: dict[int, _Account] = {}
        self._turns: dict[int, list[_Account]] = {}

    def add(self, entry: Entry) -> None:
        match entry["type"]:
            case "draft_started":
                self._open(entry).drafted_ms = entry["t_ms"]
            case "draft_ready":
                self._replies[entry["reply"]].ready_ms = entry["t_ms"]
            case "draft_discarded":
                self._replies[entry["reply"]].wasted = True
            case "turn_confirmed":
                account = self._replies.get(entry["reply"]) or self._open(entry)
                account.confirmed_ms, account.speech_end_ms = entry["t_ms"], entry["end_ms"]
            case "llm_requested":
                account = self._requests[entry["request"]] = self._replies[entry["reply"]]
                account.counts["requests"] += 1
            case "llm_token":
                self._requests[entry["request"]].counts["tokens"] += 1
            case "tts_requested":
                self._replies[entry["reply"]].counts["tts_characters"] += len(entry["text"])
            case "chunk_started" if (account := self._replies[entry["reply"]]).gap_ms is None:
                account.gap_ms = entry["at_ms"] - account.speech_end_ms
            case "reply_finished":
                self._replies[entry["reply"]].wasted = entry["outcome"] == "dropped"

    def turn_of(self, reply: int) -> int:
        return self._replies[reply].turn

    def turn(self, number: int) -> dict[str, Any]:
        return {"turn": number, **_figures(self._turns[number])}

    def total(self) -> dict[str, Any]:
        """The gap is the median over the turns; everything else is a sum."""
        return _figures(list(self._replies.values()))

    def _open(self, entry: Entry) -> _Account:
        account = self._replies[entry["reply"]] = _Account(entry["turn"])
        self._turns.setdefault(account.turn, []).append(account)
        return account


def _figures(accounts: list[_Account]) -> dict[str, Any]:
    gaps = [account.gap_ms for account in accounts if account.gap_ms is not None]
    wasted = [account for account in accounts if account.wasted]
    used = [account for account in accounts if account.confirmed_ms is not None and not account.wasted]
    return {
        "gap_ms": round(median(gaps)) if gaps else None,
        "saved_ms": sum(account.saved_ms for account in accounts),
        "drafts": sum(account.drafted_ms is not None for account in accounts),
        **{f"used_{name}": sum(account.counts[name] for account in used) for name in COUNTS},
        **{f"wasted_{name}": sum(account.counts[name] for account in wasted) for name in COUNTS},
    }
