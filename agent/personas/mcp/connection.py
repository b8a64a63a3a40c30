"""One connection through the official SDK. Only this file imports it, and only once a server is wanted."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from agent.errors import AgentError, Phrase
from agent.models.proxies import proxy_for
from agent.personas.mcp.settings import ServerSettings, with_variables

LONGEST_START_S = 30  # `npx` and `uvx` first download the server
LONGEST_RESULT = 4000  # characters. The model reads the result again in every later turn


class Connection:
    """A task holds it open, because the SDK must be entered and left by the same task."""

    def __init__(self, settings: ServerSettings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._client: Client | None = None
        self._fault: str = Phrase("The MCP server has stopped.")
        self._denied = False
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope()  # unlike Task.cancel, it lets the SDK finish ending the process
        self.started_s = asyncio.get_running_loop().time()
        self.task = asyncio.create_task(self._hold())

    @property
    def is_starting(self) -> bool:
        return not self._settled.is_set()

    def close(self, after_s: float = 0) -> None:
        self._scope.deadline = min(self._scope.deadline, anyio.current_time() + after_s)

    async def tools(self) -> list[types.Tool]:
        """Waits for the start. It always asks the server, so it also shows that the server is alive."""
        await self._settled.wait()
        if not (client := self._client):
            raise AgentError(self._fault)
        try:
            pages = [await client.list_tools()]
            while cursor := pages[-1].next_cursor:
                pages.append(await client.list_tools(cursor=cursor))
        except Exception as error:
            raise AgentError(self._explain(error)) from error
        return [tool for page in pages for tool in page.tools]

    async def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Raises ConnectionError if the call may have arrived and no answer came."""
        if not self._client:
            raise AgentError(self._fault)
        try:
            # Client.call_tool would send it again in some cases. The session's never does.
            result = await self._client.session.call_tool(name, dict(arguments))
        except Exception as error:
            if isinstance(error, MCPError) and error.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND):
                raise AgentError(self._explain(error)) from error
            raise ConnectionError(self._explain(error)) from error
        if result.is_error:
            raise AgentError(_text_of(result) or Phrase("The tool failed, and gave no reason."))
        return _text_of(result)

    async def _hold(self) -> None:
        try:
            with self._scope, anyio.fail_after(LONGEST_START_S) as starting:
                async with Client(self._transport(), cache=None, validate_tool_results=False) as client:
                    starting.deadline = float("inf")
                    self._client = client
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._fault = self._explain(error)
        finally:
            self._client = None
            self._settled.set()

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        settings = self._settings
        if settings.command:
            # Of our environment, the SDK passes on only PATH, HOME and the like.
            program = StdioServerParameters(
                command=settings.command,
                args=list(settings.args),
                env=with_variables(settings.env),
                cwd=self._folder,
            )
            async with stdio_client(program, errlog=sys.__stderr__ or sys.stderr) as streams:
                yield streams
        else:
            proxy = proxy_for(settings.url)
            route = httpx2.AsyncHTTPTransport(proxy=proxy.url if proxy else None)
            headers = with_variables(settings.headers)
            http = httpx2.AsyncClient(transport=route, headers=headers, timeout=LONGEST_START_S)
            http.event_hooks["response"].append(self._note_status)
            async with http, streamable_http_client(settings.url, http_client=http) as streams:
                yield streams

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave it out."""
        self._denied = response.status_code in (401, 403)

    def _explain(self, error: BaseException) -> str:
        """Visitors read it, so it has no arguments, headers or whole address: they can hold a key."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        settings = self._settings
        match error:
            case AgentError():
                return str(error)
            case TimeoutError():
                return Phrase("The MCP server did not answer within %(seconds)s s.", seconds=LONGEST_START_S)
            case ConnectionClosedError():
                return Phrase("The MCP server has stopped.")
            case MCPError() if self._denied:
                return Phrase("The MCP server denied access. Check the headers in the persona's file.")
            case MCPError():
                return Phrase("The MCP server refused: %(cause)s", cause=error.message[:200])
            case OSError() if settings.command:
                return Phrase(
                    "The MCP server's command %(command)s does not start: %(cause)s. "
                    "Check command and args in the persona's file.",
                    command=Path(settings.command.partition(" -")[0]).name,
                    cause=error.strerror,
                )
            case httpx2.NetworkError() | httpx2.TimeoutException() | httpx2.ProxyError():
                host = httpx2.URL(settings.url).netloc.decode()
                return Phrase("The MCP server at %(host)s cannot be reached.", host=host)
        return Phrase("The MCP server failed (%(cause)s).", cause=type(error).__name__)


def _text_of(result: types.CallToolResult) -> str:
    """Pictures and sounds are left out, since the model is given only text."""
    parts = [part.resource if isinstance(part, types.EmbeddedResource) else part for part in result.content]
    text = "\n".join(
        part.text for part in parts if isinstance(part, types.TextContent | types.TextResourceContents)
    )
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    return text if len(text) <= LONGEST_RESULT else f"{text[:LONGEST_RESULT]}… (the rest is left out)"
