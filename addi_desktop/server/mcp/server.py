"""Offers the registry to MCP clients of both protocol generations."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError

from addi_desktop import __version__
from addi_desktop.errors import AddiError
from addi_desktop.i18n import tr
from addi_desktop.server.mcp import folders
from addi_desktop.server.mcp.calls import Calls, answer
from addi_desktop.server.mcp.clients import Clients, Request
from addi_desktop.tools import watch
from addi_desktop.tools.authoring import SERVER_INFO
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import Result, Tool, ToolContext
from addi_desktop.tools.workspaces import Place

_INSTRUCTIONS = f"These are the user's own scripts. {SERVER_INFO} tells why one is missing, and how to write a new one."


class ToolServer(Server[None]):
    def __init__(
        self, registry: Registry, workspace: Path | None = None, admit: Callable[[], None] = lambda: None
    ) -> None:
        self._registry, self._admit = registry, admit
        self._bus = InMemorySubscriptionBus()
        self._clients = Clients(registry.workspaces, workspace)
        self._calls = Calls(registry)
        self._sessions: defaultdict[Path | None, dict[str, Any]] = defaultdict(dict)
        super().__init__(
            "addi",
            version=__version__,
            instructions=_INSTRUCTIONS,
            lifespan=lambda _: self._running(),
            get_tool_input_schema=lambda _: None,  # Else the SDK lists every tool for each call.
            on_list_tools=_empty_list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        self.middleware.append(self._fill_list)
        self.add_notification_handler("notifications/initialized", types.NotificationParams, self._clients.joined)
        self.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, self._clients.moved)

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def listener() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(changed.set)

        async def announce() -> None:
            while await changed.wait():
                changed.clear()
                await self._bus.publish(ToolsListChanged())
                await self._clients.announce()

        await watch.start(self._registry)
        self._registry.listeners.append(listener)
        task = asyncio.create_task(announce(), name="tool announcements")
        try:
            yield
        finally:
            self._registry.listeners.remove(listener)
            task.cancel()

    async def _fill_list(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        """The SDK makes the envelope, and the tools go in as plain data: it would convert each of them three times."""
        result = await call_next(ctx)
        if ctx.method != "tools/list" or not isinstance(result, dict):
            return result
        place = await self._clients.place(ctx)
        tools = await asyncio.to_thread(self._registry.tools, "mcp", place.folders or place.trusted, place.is_open)
        return result | {"tools": [self._describe(tool, place) for tool in tools]}

    def _describe(self, tool: Tool, place: Place) -> dict[str, Any]:
        description, schema = folders.described(tool, place)
        if tool.name == SERVER_INFO and (reason := self._registry.workspaces.obstacle(place)):
            description += f" {reason}"  # Not every client shows instructions to its model.
        hints = {"annotations": {"readOnlyHint": True}} if tool.read_only else {}
        return {"name": tool.name, "description": description, "inputSchema": schema, **hints}

    async def _call(
        self, request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            if params.request_state:
                return await self._calls.resume(request, params)
            self._admit()
            place = await self._clients.place(request)
            tool = await asyncio.to_thread(
                self._registry.find, params.name, "mcp", place.folders or place.trusted, place.is_open
            )
            if not tool:
                reason = "" if place.is_open else self._registry.workspaces.obstacle(place) or ""
                message = tr("There is no tool {name}. {reason}", name=params.name, reason=reason)
                raise MCPError(types.INVALID_PARAMS, message.strip())
            asked = place if tool.workspace else self._clients.with_roots(request, params, place)
            if not isinstance(asked, Place):
                return asked
            arguments, roots = dict(params.arguments or {}), tuple(dict.fromkeys((*asked.folders, *asked.trusted)))
            folder = folders.chosen(tool, asked, arguments)
            context = ToolContext(folder, "mcp", session=self._sessions[folder], reason=place.reason, roots=roots)
            return await self._calls.start(request, tool, arguments, context)
        except AddiError as error:
            return answer(Result(str(error), is_error=True))


async def _empty_list(_request: Request, _params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])
