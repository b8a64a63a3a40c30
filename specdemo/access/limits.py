"""The limits of one server process. Each can be set in the environment: `talkers` as SPECDEMO_MAX_TALKERS."""

import sys
from dataclasses import dataclass, fields, replace
from functools import cache

from agent.engines.environment import variable
from agent.errors import AgentError


@dataclass(frozen=True)
class Limits:
    talkers: int = 40
    local_talkers: int = 6  # talkers who use a local engine. `bench load` measures how many a machine takes
    comparisons: int = 10  # one runs, and the others wait
    watchers: int = 1000
    conversation_s: int = 7200
    idle_s: int = 600
    unread_s: int = 30
    hosted_requests: int = 5000  # for each conversation
    browser_mb: int = 500
    stored_mb: int = 10_000
    connections: int = 8000  # of any kind, that are read from at once. More wait for their turn


# On Windows the event loop can watch 512 sockets. That is 400 connections, and five to hosted engines for
# each talker. A phone in a poll keeps two, so a full room leaves about 70 of the 400 for loading pages.
ON_WINDOWS = Limits(talkers=20, watchers=150, connections=400)
MOST_CONNECTIONS_ON_WINDOWS = 500


@cache
def limits() -> Limits:
    chosen = {}
    for field in fields(Limits):
        name = f"SPECDEMO_MAX_{field.name.upper()}"
        if not (text := variable(name)):
            continue
        if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
            raise AgentError(f"{name} must be a whole number from 1 to 999999999, not {text[:40]!r}.")
        chosen[field.name] = int(text)
    on_windows = sys.platform == "win32"
    if on_windows and chosen.get("connections", 0) > MOST_CONNECTIONS_ON_WINDOWS:
        raise AgentError(
            f"On Windows, SPECDEMO_MAX_CONNECTIONS can be {MOST_CONNECTIONS_ON_WINDOWS} at most."
        )
    return replace(ON_WINDOWS if on_windows else Limits(), **chosen)
