"""What speculation saved and what it wasted, folded from the event log."""

from dataclasses import dataclass, field
from statistics import median
from typing import Any

from agent.conversation.log import Entry
from agent.conversation.settings import PRICES

# After these, the figures are worth showing again.
MILESTONES = frozenset(
    {"turn_confirmed", "draft_discarded", "llm_requested", "chunk_started", "reply_finished"}
)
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
    usages: dict[int, dict[str, Any]] = field(default_factory=dict)  # what each LLM request was billed for

    def billed(self, name: str) -> int:
        return sum(usage[name] for usage in self.usages.values())

    def cost(self, prices: list[float]) -> float:
        amounts = (self.billed("prompt_tokens"), self.billed("tokens"), self.counts["tts_characters"])
        return sum(amount * price for amount, price in zip(amounts, prices, strict=True)) / 1e6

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
        self._prices = [0.0] * len(PRICES)

    def add(self, entry: Entry) -> None:
        match entry["type"]:
            case "ready" | "settings_changed":
                self._prices = [entry["settings"][name] for name in PRICES]
            case "trace" if entry["kind"] == "usage":
                self._requests[entry["request"]].usages[entry["request"]].update(entry["details"])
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
                account.usages[entry["request"]] = {"prompt_tokens": 0, "tokens": 0, "estimated": True}
            case "llm_token":
                account = self._requests[entry["request"]]
                account.counts["tokens"] += 1
                account.usages[entry["request"]]["tokens"] += 1
            case "tts_requested":
                self._replies[entry["reply"]].counts["tts_characters"] += len(entry["text"])
            case "chunk_started" if (account := self._replies[entry["reply"]]).gap_ms is None:
                account.gap_ms = entry["at_ms"] - account.speech_end_ms
            case "reply_finished":
                self._replies[entry["reply"]].wasted = entry["outcome"] == "dropped"

    def turn_of(self, reply: int) -> int:
        return self._replies[reply].turn

    def turn(self, number: int) -> dict[str, Any]:
        return {"turn": number, **_figures(self._turns[number], self._prices)}

    def total(self) -> dict[str, Any]:
        """The gap is the median over the turns; everything else is a sum."""
        return _figures(list(self._replies.values()), self._prices)

    def _open(self, entry: Entry) -> _Account:
        account = self._replies[entry["reply"]] = _Account(entry["turn"])
        self._turns.setdefault(account.turn, []).append(account)
        return account


def _figures(accounts: list[_Account], prices: list[float]) -> dict[str, Any]:
    gaps = [account.gap_ms for account in accounts if account.gap_ms is not None]
    wasted = [account for account in accounts if account.wasted]
    used = [account for account in accounts if account.confirmed_ms is not None and not account.wasted]
    return {
        "gap_ms": round(median(gaps)) if gaps else None,
        "saved_ms": sum(account.saved_ms for account in accounts),
        "drafts": sum(account.drafted_ms is not None for account in accounts),
        **{f"used_{name}": amount for name, amount in _spent(used, prices).items()},
        **{f"wasted_{name}": amount for name, amount in _spent(wasted, prices).items()},
    }


def _spent(accounts: list[_Account], prices: list[float]) -> dict[str, Any]:
    return {
        **{name: sum(account.counts[name] for account in accounts) for name in COUNTS},
        "prompt_tokens": sum(account.billed("prompt_tokens") for account in accounts),
        "cost": sum(account.cost(prices) for account in accounts) if any(prices) else None,
        "cost_estimated": any(account.billed("estimated") for account in accounts),
    }
