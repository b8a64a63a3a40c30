"""A persona's MCP server. It starts when it is first wanted, and again whenever it has stopped."""

import asyncio
import atexit
import re
import threading
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from agent.errors import AgentError, Phrase
from agent.personas.mcp.settings import ServerSettings
from agent.personas.schema_tool import SchemaTool

if TYPE_CHECKING:
    from agent.personas.mcp.connection import Connection

T = TypeVar("T")
_NO_SDK = Phrase(
    "An MCP server needs the mcp extra. Install it, with pip install '.[mcp]' "
    "or pipx install --force '.[mcp]', and restart."
)


@dataclass(frozen=True)
class ListedTool:
    name: str
    description: str = field(compare=False)
    schema: dict[str, Any]
    read_only: bool


class McpServer:
    """All conversations share it. It has an event loop of its own, so it can be called from any other."""

    def __init__(self, settings: ServerSettings, folder: Path) -> None:
        """A command runs in `folder`."""
        self.tools: tuple[SchemaTool, ...] = ()  # none until it has first answered
        self._listed: tuple[ListedTool, ...] = ()
        self.settings, self._folder = settings, folder
        self._connection: Connection | None = None
        self._unclosed: set[Connection] = set()

    async def connect(self) -> None:
        await self._on_own_loop(self._checked_connection())
        found = {tool.name for tool in self._listed}
        if missing := {*(self.settings.tools or ()), *self.settings.examples} - found:
            raise AgentError(Phrase("The MCP server has no tool named %(name)s.", name=min(missing)))

    def close(self) -> None:
        """Returns once its processes have ended."""
        if "_loop" in vars(self):
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()

    async def _call(self, tool: ListedTool, arguments: Mapping[str, Any]) -> str:
        """A call is sent once, whatever happens. Only the check before it is ever repeated."""
        deadline = self._loop.time() + self.settings.timeout_s
        connection = await self._checked_connection()
        if tool not in self._listed:  # above all, a read may have become an act
            raise AgentError(Phrase("The MCP server has changed this tool. Please ask again."))
        try:
            async with asyncio.timeout_at(deadline):
                return await connection.call(tool.name, arguments)
        except TimeoutError:
            fault = self._no_answer()
        except ConnectionError as error:
            fault = str(error)
        if tool.read_only:
            raise AgentError(fault)
        raise AgentError(Phrase("%(cause)s It may have acted, so check before you ask again.", cause=fault))

    async def _checked_connection(self) -> "Connection":
        """One that has just listed its tools. If the last one has died or hangs, it is replaced."""
        try:
            from agent.personas.mcp.connection import Connection
        except ImportError as error:
            raise AgentError(_NO_SDK) from error
        wait_s = self.settings.timeout_s
        deadline = self._loop.time() + wait_s
        if (old := self._connection) and not old.is_starting:
            with suppress(AgentError):
                return await self._list_tools(old, deadline - wait_s / 2)
            old.close(after_s=wait_s)  # other conversations' calls may still be running
            if self._connection is old:
                self._connection = None
        if not (new := self._connection):
            new = self._connection = Connection(self.settings, self._folder)
            self._unclosed.add(new)
            new.task.add_done_callback(lambda _: self._unclosed.discard(new))
        # A slow start goes on after this wait, and a later turn can use it.
        return await self._list_tools(new, min(deadline, new.started_s + wait_s))

    async def _list_tools(self, connection: "Connection", deadline: float) -> "Connection":
        try:
            async with asyncio.timeout_at(deadline):
                tools = {tool.name: tool for tool in await connection.tools()}
        except TimeoutError:
            raise AgentError(self._no_answer()) from None
        wanted = self.settings.tools
        listed = tuple(
            ListedTool(
                name,
                tool.description or "",
                tool.input_schema,
                self.settings.trust_read_only and bool(tool.annotations and tool.annotations.read_only_hint),
            )
            for name, tool in tools.items()
            if wanted is None or name in wanted
        )
        if listed != self._listed:
            self.tools, self._listed = tuple(map(self._offered, listed)), listed
        return connection

    def _offered(self, tool: ListedTool) -> SchemaTool:
        return SchemaTool(
            re.sub(r"[^A-Za-z0-9_-]", "_", tool.name)[:64],  # MCP allows names that hosted models refuse
            tool.description,
            tool.schema,
            lambda arguments, desk: self._on_own_loop(self._call(tool, arguments)),
            read_only=tool.read_only,
            examples=self.settings.examples.get(tool.name, ()),
        )

    def _no_answer(self) -> str:
        seconds = f"{self.settings.timeout_s:g}"
        return Phrase("The MCP server did not answer within %(seconds)s s.", seconds=seconds)

    async def _close(self) -> None:
        self._connection = None
        for connection in self._unclosed:
            connection.close()
        await asyncio.gather(*(connection.task for connection in self._unclosed))

    async def _on_own_loop(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, name="mcp", daemon=True).start()
        atexit.register(self.close)
        return loop
