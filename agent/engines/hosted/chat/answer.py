"""Sorts what a server sends in answer to one request into speech, thoughts and tool calls."""

from collections.abc import Sequence
from typing import Any

from agent.engines.hosted.chat.fragments import Fragments, RawCall
from agent.engines.hosted.chat.messages import Json
from agent.engines.hosted.chat.written_calls import WrittenCalls
from agent.engines.protocols import OfferedTool
from agent.errors import AgentError, Phrase
from agent.text.chat import ToolCall
from agent.text.thinking import ThinkingFilter


def text_of(content: Any) -> str:
    """`content` is a text or a list of typed parts. Only parts of text are speech."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, dict):
        return text_of(content.get("text")) if content.get("type", "text") in ("text", "output_text") else ""
    return content or ""


class Answer:
    def __init__(self, model: str, tools: Sequence[OfferedTool], *, may_start_thinking: bool = False) -> None:
        """With `may_start_thinking`, text is held until a mark, `release` or `finish` tells what it is."""
        self.thinking = ThinkingFilter()
        self.held: list[str] = []
        self.finish_reason: str | None = None
        self._is_holding = may_start_thinking
        self._model = model
        self._schemas = {tool.name: tool.schema for tool in tools}
        self._fragments, self._written = Fragments(self._schemas), WrittenCalls(self._schemas)
        self._reasoning = ""

    def read(self, choice: Json) -> list[str]:
        """The tokens that can be spoken now."""
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or {}
        for fragment in delta.get("tool_calls") or ():
            self._fragments.add(fragment)
        self._reasoning += text_of(delta.get("reasoning_content"))
        self._hold(self.thinking.spoken_part(text_of(delta.get("content"))))
        thinks_apart = self._reasoning or delta.get("reasoning")
        return self.release() if not self._is_holding or self.thinking.has_seen_mark or thinks_apart else []

    def release(self) -> list[str]:
        """Takes the held text for speech, and not for a thought."""
        tokens, self.held, self._is_holding = self.held, [], False
        return [spoken for token in tokens if (spoken := self._written.spoken_part(token))]

    def finish(self) -> list[str | ToolCall]:
        """The rest of the speech, and then the calls. If one of those is broken, none is given."""
        self._hold(self.thinking.finish())
        tokens = self.release()
        ordinary, written = self._written.finish()
        offered = [call for call in written if call.name in self._schemas]
        if written and not (offered or self._fragments.calls):
            raise AgentError(
                "%(model)s wrote a call that fits none of its tools, so nothing was run.", model=self._model
            )
        # A server that parses a call may also leave it in the text.
        calls = self._calls(self._fragments.calls, {}) or self._calls(offered, {"was_text": True})
        return [*tokens, *([ordinary] if ordinary else []), *calls]

    def _hold(self, text: str) -> None:
        if self.thinking.started_thinking:
            self.held.clear()
        if text:
            self.held.append(text)

    def _calls(self, raw: list[RawCall], extra: Json) -> list[ToolCall]:
        """Gemini and DeepSeek refuse a history without what they sent with a reply's first call."""
        if self._reasoning:
            extra = extra | {"message": {"reasoning_content": self._reasoning}}
        together = bool(self._reasoning) or any(call.extra for call in raw)
        calls: list[ToolCall] = []
        for call in raw:
            if not call.name or (sets := call.argument_sets()) is None:
                tool = call.name or Phrase("a tool")
                raise AgentError(
                    "%(model)s called %(tool)s with broken arguments, so nothing was run.",
                    model=self._model,
                    tool=tool,
                )
            for arguments in sets:
                own = {"call": call.extra, "joins_previous": together and bool(calls)}
                calls.append(ToolCall(call.name, arguments, extra | own))
        return calls
