"""A scripted call, and the log that an observer wrote of it."""

from dataclasses import dataclass

from benchmarks.peers.script import Performance


@dataclass
class ObservedRun:
    show: Performance
    events: list

    def all(self, kind, field=None):
        return [event[field] if field else event for event in self.events if event["type"] == kind]

    def one(self, kind):
        (event,) = self.all(kind)
        return event

    @property
    def fates(self):
        kinds = ("draft_started", "draft_kept", "draft_discarded")
        return [event["type"].removeprefix("draft_") for event in self.events if event["type"] in kinds]
