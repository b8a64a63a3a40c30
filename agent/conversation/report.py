"""A whole conversation summed up, for `simulate` and `replay`."""

from collections.abc import Sequence
from typing import Any

from agent.conversation.ledger.accounts import Ledger
from agent.conversation.log import Entry
from agent.text.chat import Message


def report(entries: Sequence[Entry], history: Sequence[Message]) -> dict[str, Any]:
    def of(kind: str) -> list[Entry]:
        return [entry for entry in entries if entry["type"] == kind]

    ledger = Ledger(entries)
    finished = {entry["reply"]: entry for entry in of("reply_finished")}
    last_confirmations = {entry["turn"]: entry for entry in of("turn_confirmed")}
    return {
        "turns": [
            {
                "text": confirmed["text"],
                "reply": finished[confirmed["reply"]]["text"],
                "heard": finished[confirmed["reply"]]["heard"],
                "confirmed_ms": confirmed["t_ms"],
                **ledger.turn(number),
            }
            for number, confirmed in last_confirmations.items()
        ],
        "llm_requests": len(of("llm_requested")),
        "drafts_kept": len(of("draft_kept")),
        "discards": [entry["reason"] for entry in of("draft_discarded")],
        "wasted_tokens": ledger.total()["wasted_tokens"],
        "tts_texts": [entry["text"] for entry in of("tts_requested")],
        "tools_run": [
            {key: entry[key] for key in ("name", "arguments", "t_ms")} for entry in of("tool_started")
        ],
        "errors": [entry["message"] for entry in of("error")],
        "history": [{"role": message.role, "text": message.text} for message in history],
        "events": list(entries),
    }


def work_ahead_in(entries: Sequence[Entry]) -> set[int]:
    """The replies that were drafted only to be repaired. They are not shown or counted as discarded."""
    ahead = {entry["reply"] for entry in entries if entry["type"] == "draft_started" and entry.get("ahead")}
    return ahead - {entry["reply"] for entry in entries if entry["type"] in ("draft_promoted", "draft_kept")}
