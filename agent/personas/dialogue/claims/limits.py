"""Keeps a model within its persona's limits: it is not asked what it must not answer, nor heard saying it."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from agent.engines.protocols import Chat
from agent.personas.dialogue.claims.clauses import SENTENCE_END, last
from agent.personas.dialogue.phrasing import FOLLOWS_UP
from agent.personas.limits import Limit, plain, said_by_user
from agent.text.chat import Message, ToolCall

RECENT_TURNS = 3  # "And how much of it?" is about what these named


def refusal(limits: Sequence[Limit], messages: Sequence[Message], language: str) -> str | None:
    """The answer to a question that is beyond a limit, or that follows one up: "And for a child?"."""
    question = plain("".join(said_by_user(messages)[-1:]))
    last_line = next((message.text for message in reversed(messages) if message.role == "assistant"), "")
    for limit in limits:
        answer = limit.answer[language]
        if limit.is_asked(question) or (last_line.endswith(answer) and FOLLOWS_UP.search(question)):
            return answer
    return None


async def within(
    limits: Sequence[Limit], pieces: AsyncGenerator[str | ToolCall], chat: Chat
) -> AsyncGenerator[str | ToolCall]:
    """The reply up to the first words that a limit forbids, and then that limit's answer."""
    async with aclosing(pieces):
        if answer := refusal(limits, chat.messages, chat.language):
            yield answer
            return
        reply = _Reply(limits, chat)
        async for piece in pieces:
            is_call = isinstance(piece, ToolCall)
            for token in reply.read("" if isinstance(piece, ToolCall) else piece, complete=is_call):
                yield token
            if reply.is_stopped:
                return
            if is_call:
                yield piece
        for token in reply.read("", complete=True):
            yield token


class _Reply:
    def __init__(self, limits: Sequence[Limit], chat: Chat) -> None:
        talk = "\n".join(map(plain, said_by_user(chat.messages)[-RECENT_TURNS:]))
        self.is_stopped = False
        self._forbidden = [
            (pattern, limit.answer[chat.language]) for limit in limits for pattern in limit.forbidden(talk)
        ]
        # Otherwise its "Yes" could be spoken before the verdict that follows is written.
        self._waits_for_all = any(limit.is_delicate(talk) for limit in limits)
        self._sent = ""
        self._held: list[str] = []

    def read(self, token: str, *, complete: bool) -> list[str]:
        """The tokens that can now pass. One is held while forbidden words may start in it."""
        self._held += [token] if token else []
        if self._waits_for_all and not complete:
            return []
        text = (self._sent + "".join(self._held)).replace("’", "'")
        matches = [
            (match, answer)
            for pattern, answer in self._forbidden
            if (match := pattern.search(text, len(self._sent), partial=not complete))
        ]
        if not matches:
            return self._release(len(text))
        match, answer = min(matches, key=lambda each: each[0].start())
        if match.end() == len(text) and not complete:  # "5 g" may yet become "5 goats"
            return self._release(match.start())
        self.is_stopped = True
        before = "" if self._waits_for_all else text[len(self._sent) : match.start()]
        spoken = self._sent + before
        gap = "… " if last(SENTENCE_END, spoken + " ").strip() else " " * bool(spoken)
        return [before + gap + answer]

    def _release(self, end: int) -> list[str]:
        passed = []
        while self._held and len(self._sent) + len(self._held[0]) <= end:
            passed.append(self._held.pop(0))
            self._sent += passed[-1]
        return passed
