"""Counts a conversation's requests to hosted engines, which the server's owner pays for."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

from agent.errors import AgentError

_current: ContextVar["Meter | None"] = ContextVar("meter", default=None)


@dataclass
class Meter:
    most: int
    requests: int = 0

    @classmethod
    def start(cls, most: int) -> Self:
        """Counts the requests of this task, and of every task that it starts."""
        _current.set(meter := cls(most))
        return meter

    @property
    def exceeded(self) -> bool:
        return self.requests > self.most


def count_request() -> None:
    """Call it before each request."""
    if meter := _current.get():
        meter.requests += 1
        if meter.exceeded:
            raise AgentError(
                "This conversation has made its %(most)s requests to hosted engines.", most=f"{meter.most:,}"
            )
