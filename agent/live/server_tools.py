"""Gets a conversation the tools of its persona's MCP server. Turns go without them until then."""

from agent.conversation import events, log
from agent.conversation.driver import Driver
from agent.errors import Phrase
from agent.personas.mcp.server import McpServer
from agent.tasks import Tasks, explain


class ServerTools:
    def __init__(self, driver: Driver, server: McpServer | None, tasks: Tasks) -> None:
        self._driver, self._server, self._tasks = driver, server, tasks
        self._connected = self._reported = False

    def want(self) -> None:
        """Tries until the server has answered once. After that, each call looks after the connection."""
        if self._server and not self._connected and "server" not in self._tasks:
            self._tasks.start("server", self._connect(self._server))

    async def _connect(self, server: McpServer) -> None:
        had = server.tools
        try:
            await server.connect()
        except Exception as error:
            if not self._reported:
                self._driver.emit(log.Error(message=explain(error, Phrase("MCP server"))))
            self._reported = True
        else:
            self._connected = True
            if self._reported or server.tools != had:  # a draft may have been written without them
                self._driver.feed(events.ToolsChanged(tuple(tool.name for tool in server.tools)))
