"""A real MCP server, on stdio or on the loopback port that is its argument. Its files go in its folder."""

import os
import sys
import time
from pathlib import Path

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

shop = MCPServer("shop", log_level="CRITICAL")
read = shop.tool(annotations=ToolAnnotations(read_only_hint=not Path("reads-act").exists()))


def note(file, line):
    with Path(file).open("a", encoding="utf-8") as lines:
        print(line, file=lines)


@read
async def get_stock(item: str) -> str:
    """Count an item in stock."""
    note("calls", f"get_stock {item}")
    return f"We have 7 of {item}."


@read
async def get_setting(name: str, context: Context) -> str:
    request = context.request_context.request
    return (request.headers if request else os.environ).get(name, "not set")


@shop.tool()
async def order(item: str) -> str:
    """Order an item."""
    note("calls", f"order {item}")
    match item:
        case "crash":
            os._exit(1)
        case "slow":
            await anyio.sleep(60)
        case "hang":
            time.sleep(60)  # noqa: ASYNC251
        case "unicorns":
            raise ToolError("We sell no unicorns.")
    return f"Ordered {item}."


note("processes", os.getpid())
if sys.argv[1:]:
    shop.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    shop.run()
