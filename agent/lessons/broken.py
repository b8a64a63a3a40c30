"""The machine with one safeguard switched off, to show the bug that the safeguard prevents.

The real machine has no such switches. These subclasses reach into it, and the import contracts in
pyproject.toml keep them away from every live conversation.
"""

from dataclasses import replace
from math import inf

from agent.conversation import events
from agent.conversation.draft import Drafter
from agent.conversation.ledger.accounts import Ledger
from agent.conversation.log import Entry
from agent.conversation.machine import Conversation
from agent.conversation.repair import Reuse
from agent.conversation.settings import Settings
from agent.conversation.turn import Turn


class PlaysEarly(Conversation):
    """A draft plays as soon as it has audio."""

    def _settle(self) -> None:
        super()._settle()
        if draft := self._drafter.draft:
            draft.speaker.synthesise(hidden=True)
            draft.speaker.play(until=inf)


class SkipsTheCheck(Conversation):
    """The first draft is kept, whatever has changed since."""

    def __init__(
        self, settings: Settings, language: str, *, can_act: bool, reuse: Reuse | None = None
    ) -> None:
        super().__init__(settings, language, can_act=can_act, reuse=reuse)
        self._drafter = _TrustingDrafter(self._out, self.context)


class _TrustingDrafter(Drafter):
    def check(self, turn: Turn) -> None:
        if self.draft and self.draft.failure:
            super().check(turn)


class RunsToolsEarly(Conversation):
    """Every tool is taken for one that only reads."""

    def _receive(self, event: events.Event) -> None:
        super()._receive(replace(event, read_only=True) if isinstance(event, events.CallProposed) else event)


BROKEN: dict[str, type[Conversation]] = {
    "play-early": PlaysEarly,
    "skip-check": SkipsTheCheck,
    "tools-early": RunsToolsEarly,
}


class EarlySoundLedger(Ledger):
    """A gap belongs to a confirmed turn, so a sound that came earlier is counted at confirmation.

    A sound from before the end of the speech leaves no silence, so its gap is zero.
    """

    def __init__(self) -> None:
        super().__init__()
        self._early: dict[int, Entry] = {}

    def add(self, entry: Entry) -> None:
        if entry["type"] == "chunk_started" and self._replies[entry["reply"]].confirmed_ms is None:
            self._early.setdefault(entry["reply"], entry)
            return
        super().add(entry)
        if entry["type"] == "turn_confirmed" and entry["reply"] in self._early:
            sound = self._early[entry["reply"]]
            super().add({**sound, "at_ms": max(sound["at_ms"], entry["end_ms"])})
