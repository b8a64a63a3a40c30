"""The sockets of a watcher, a voting phone and the teacher. docs/protocol.md has their frames."""

import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from django.utils.translation import gettext as _

from agent.environment import environment
from agent.errors import AgentError
from specdemo.access import capacity
from specdemo.access.refusals import Closing, Refusal
from specdemo.access.token_bucket import TokenBucket
from specdemo.access.visitors import visitor_from
from specdemo.classroom import store
from specdemo.classroom.messages import FROM_A_PHONE, FROM_THE_TEACHER, read_message
from specdemo.classroom.models import Poll, token_of
from specdemo.classroom.per_link import REPEAT_EVERY_S
from specdemo.classroom.relay import Relay
from specdemo.classroom.room import Room
from specdemo.classroom.voters import pseudonym, voter_from
from specdemo.serving.sockets import Socket
from specdemo.storage.failures import explaining_storage_failures

MESSAGES_A_SECOND, MESSAGES_IN_A_BURST = 10, 30  # each is a write to the database
T = TypeVar("T")


class WatchConsumer(Socket):
    """It takes nothing from the browser."""

    async def serve(self) -> None:
        with _a_place("watchers"), Relay.of(self.scope["url_route"]["kwargs"]["token"]) as relay:
            async for frame in relay.frames():
                await self.send_frame(frame)
        raise Refusal(Closing.REVOKED if relay.revoked else Closing.FAILED, "The link has ended.")


class PollSocket(Socket):
    """Sends the poll's whole state whenever it changes, so a client that missed a frame has lost nothing."""

    _room: Room | None = None
    _refused = False

    async def connect(self) -> None:
        self._messages = TokenBucket(MESSAGES_A_SECOND, MESSAGES_IN_A_BURST)
        await super().connect()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """The message is stored before a disconnection is handled, so a reload does not lose it."""
        if self._refused:
            return
        try:
            if not self._messages.spend(1):
                raise Refusal(Closing.TOO_FAST, _("Too many messages came in a second."))
            await self.obey(text_data)
        except AgentError as error:
            self._refused = True
            self.tasks.cancel("serve")
            await self.close_because(error)
        if self._room:
            self._room.refresh()

    async def report(self, message: str) -> None:
        await self.send_frame(json.dumps({"type": "error", "message": message}))

    async def follow(self, token: str) -> None:
        sent, due_at = "", 0.0
        with Room.of(token) as self._room:
            async for snapshot in self._room.snapshots():
                if snapshot.revoked:
                    raise _ended()
                if (frame := json.dumps(self.frame(snapshot))) != sent or time.monotonic() > due_at:
                    sent, due_at = frame, time.monotonic() + REPEAT_EVERY_S
                    await self.send_frame(frame)

    def frame(self, snapshot: store.Snapshot) -> dict[str, Any]:
        presentation, poll = snapshot.presentation, snapshot.poll
        return {
            "type": "state",
            "on": bool(presentation),
            "lesson": presentation.lesson if presentation else "",
            "query": presentation.query if presentation else "",
            "at_ms": presentation.at_ms if presentation else 0,
            "poll": poll and self.describe(poll),
        }

    def describe(self, poll: Poll) -> dict[str, Any]:
        counts = None
        if poll.state == Poll.State.REVEALED:
            tally = Counter(poll.votes.values())
            counts = [tally[choice] for choice in range(poll.choices)]
        return {"key": poll.key, "state": poll.state, "counts": counts, "right": poll.right}

    async def obey(self, text: str | None) -> None:
        raise NotImplementedError


class PhoneConsumer(PollSocket):
    @property
    def _token(self) -> str:
        return str(self.scope["url_route"]["kwargs"]["token"])

    @cached_property
    def _voter(self) -> str | None:
        return voter_from(self.scope["cookies"])

    async def serve(self) -> None:
        with _a_place("phones"):
            await self.follow(self._token)

    def describe(self, poll: Poll) -> dict[str, Any]:
        mine = poll.votes.get(pseudonym(self._voter, poll.key)) if self._voter else None
        return super().describe(poll) | {"mine": mine}

    async def obey(self, text: str | None) -> None:
        _kind, fields = read_message(text, FROM_A_PHONE)
        if not self._voter:
            raise AgentError("Voting needs a cookie. Allow cookies for this site, and reload the page.")
        await _in_database(store.vote, self._token, self._voter, **fields)


class TeacherConsumer(PollSocket):
    """It has no token in its address: only the browser that made the link has the visitor's cookie."""

    @cached_property
    def _visitor(self) -> str:
        self.check_passcode()
        return visitor_from(self.scope["cookies"])

    async def serve(self) -> None:
        with _a_place("teachers"):
            if not (token := await _in_database(token_of, self._visitor)):
                raise _ended()
            await self.follow(token)

    def frame(self, snapshot: store.Snapshot) -> dict[str, Any]:
        if not snapshot.presentation:
            raise _ended()
        return super().frame(snapshot)

    def describe(self, poll: Poll) -> dict[str, Any]:
        return super().describe(poll) | {"voted": len(poll.votes)}

    async def obey(self, text: str | None) -> None:
        kind, fields = read_message(text, FROM_THE_TEACHER)
        await _in_database(_COMMANDS[kind], self._visitor, **fields)


_COMMANDS: dict[str, Callable[..., None]] = {
    "show": store.show,
    "reveal": store.reveal,
    "reopen": store.reopen,
    "again": store.ask_again,
}


def _a_place(kind: str) -> AbstractContextManager[None]:
    return capacity.reserve(kind, environment().max_watchers, _("The room is full."))


def _ended() -> Refusal:
    return Refusal(Closing.REVOKED, _("The poll has ended."))


async def _in_database(query: Callable[..., T], /, *arguments: Any, **named: Any) -> T:
    """All sockets share one thread for this, so a process's votes never wait for each other's locks."""
    with explaining_storage_failures():
        result: T = await database_sync_to_async(query)(*arguments, **named)
    return result
