"""The `[mcp]` table of a persona's file."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Self

import httpx2
from pydantic import Field, StrictBool, model_validator

from agent.errors import AgentError, Phrase
from agent.text.fields import Items, Model, Text, must_be

# Less than the conversation's deadline for a tool, so that the user gets one message and not two.
LONGEST_WAIT_S = 9

Flag = Annotated[StrictBool, must_be(Phrase("true or false"))]
Wait = Annotated[
    float, Field(gt=0, le=LONGEST_WAIT_S, strict=True), must_be(f"above 0 and at most {LONGEST_WAIT_S}")
]


class ServerSettings(Model):
    command: Text = ""
    args: Items[Text] = ()
    env: dict[str, Text] = {}
    url: Text = ""
    headers: dict[str, Text] = {}
    tools: Items[Text] | None = None  # None offers all that the server has
    examples: dict[str, Items[Text]] = {}  # by tool, for the local model
    trust_read_only: Flag = False
    timeout_s: Wait = 8

    @model_validator(mode="after")
    def _names_one_server(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("must have either a command or a url")
        if self.command and self.headers:
            raise ValueError("has headers, which only go with a url")
        if self.url and (self.args or self.env):
            raise ValueError("has args or env, which only go with a command")
        if self.url and not _is_web_address(self.url):
            raise ValueError("must have a url like https://example.com/mcp")
        return self


def with_variables(values: Mapping[str, str]) -> dict[str, str]:
    """Replaces each ${NAME} with that environment variable, so that the file need not hold a secret."""

    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise AgentError(Phrase("The MCP server needs %(name)s, which is not set.", name=match[1]))
        return os.environ[match[1]]

    return {name: re.sub(r"\$\{(\w+)\}", variable, value) for name, value in values.items()}


def _is_web_address(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)
