"""The one MCP server, over HTTP and over standard input and output."""

from collections.abc import Callable
from pathlib import Path

import anyio
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette import sse

from addi_desktop.server.mcp.server import ToolServer
from addi_desktop.tools.registry import Registry


def http_manager(registry: Registry, admit: Callable[[], None]) -> StreamableHTTPSessionManager:
    """It checks neither host nor token: the app's access check has done that."""
    # WORKAROUND: while a client listens, sse-starlette asks twice a second whether the server is closing.
    # Addi's listener drops the connections itself.
    vars(sse)["_poll_for_shutdown"] = anyio.sleep_forever
    return StreamableHTTPSessionManager(ToolServer(registry, admit=admit))


async def serve_stdio(registry: Registry, workspace: Path | None) -> None:
    server = ToolServer(registry, workspace)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
