"""A request's options, without those that the server has refused before."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from openai import BadRequestError, UnprocessableEntityError

from agent.engines.hosted.chat.messages import Json

T = TypeVar("T")
MAX_TOKENS = 1024  # with room for a model that thinks first
_LIMITS = ("max_tokens", "max_completion_tokens")
_EFFORT = "reasoning_effort"
_EFFORT_WITH_TOOLS = "reasoning_effort, with tools"
_THINKING_WITH_TOOLS = "any reasoning_effort but none, with tools"
_THOUGHTS = "reasoning_content"  # in the messages
# How servers' errors name each option. Ollama and Gemini call the effort thinking.
_NAMED_BY = {
    "max_tokens": "max_?tokens",
    "max_completion_tokens": "max_?completion_?tokens",
    "stream_options": "stream_?options|include_?usage",
    _EFFORT: "reasoning[_. ]?effort|support thinking|think value|thinking mode",
    _THOUGHTS: _THOUGHTS,
}


class Options:
    def __init__(self, extra_body: Json, limit: str) -> None:
        """`limit` is the name of the limit on tokens to try first, unless `extra_body` has the other."""
        limit = next((name for name in _LIMITS if name in extra_body), limit)
        self._limits = sorted(_LIMITS, key=lambda name: name != limit)
        self._most_tokens = extra_body.get(limit, MAX_TOKENS)
        self._extra_body = {name: value for name, value in extra_body.items() if name not in _LIMITS}
        self._refused: set[str] = set()

    async def send(self, body: Json, post: Callable[[Json], Awaitable[T]]) -> T:
        """After a refusal that names an option, sends the request again without that option."""
        refused = set(self._refused)
        while True:
            sent = self._complete(body, refused)
            try:
                answer = await post(sent)
            except (BadRequestError, UnprocessableEntityError) as error:
                if not (blamed := _blamed(sent, error.response.text)) or blamed in refused:
                    raise
                refused.add(blamed)
            else:
                self._refused |= refused  # only now is it certain that they were the cause
                return answer

    def _complete(self, body: Json, refused: set[str]) -> Json:
        limit = [name for name in self._limits if name not in refused][:1]
        whole: Json = {**body, **dict.fromkeys(limit, self._most_tokens), **self._extra_body}
        if "tools" in body and _THINKING_WITH_TOOLS in refused:
            whole[_EFFORT] = "none"
        if "tools" in body and _EFFORT_WITH_TOOLS in refused:
            whole.pop(_EFFORT, None)
        whole["messages"] = [_without(refused, message) for message in whole["messages"]]
        return _without(refused, whole)


def _without(names: set[str], fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _blamed(sent: Json, said: str) -> str | None:
    """The first option that the error names, of those that were sent."""
    places = {
        name: found.start() for name, words in _NAMED_BY.items() if (found := re.search(words, said, re.I))
    }
    # Some of OpenAI's models think by default, and take tools only when told not to.
    if "tools" in sent and sent.get(_EFFORT) != "none" and re.search(rf"{_EFFORT} to \W*none", said):
        return _THINKING_WITH_TOOLS
    names = {*sent, *(name for message in sent["messages"] for name in message)}
    blamed = min(places.keys() & names, key=places.__getitem__, default=None)
    return _EFFORT_WITH_TOOLS if blamed == _EFFORT and "tools" in sent else blamed
