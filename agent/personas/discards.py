"""Follows the event log, so that the agent can say truly why a draft was discarded."""

from dataclasses import dataclass

from agent.conversation.log import Entry


@dataclass(frozen=True)
class Discard:
    words: str  # that the draft answered
    reason: str


class Discards:
    def __init__(self) -> None:
        # From before the turn that is being answered. A pause in "Why was that … discarded?" does not count.
        self.last: Discard | None = None
        self._by_turn: dict[int, Discard] = {}
        self._started: Entry = {}  # there is one draft at a time

    def read(self, entry: Entry) -> None:
        if entry["type"] == "draft_started":
            self._started = entry
        elif entry["type"] == "draft_promoted":
            self._started = {**self._started, "ahead": False}
        elif entry["type"] == "draft_discarded" and not self._started.get("ahead"):
            self._by_turn[self._started["turn"]] = Discard(self._started["text"], entry["reason"])
        elif entry["type"] == "turn_confirmed":
            self.last = self._by_turn.pop(entry["turn"] - 1, self.last)
