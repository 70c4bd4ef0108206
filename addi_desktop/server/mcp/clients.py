"""Where each client works, and the connections of the older protocol, which have roots and are told of changes."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp.server.connection import Connection
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from addi_desktop.tools.workspaces import Place, Workspaces

log = logging.getLogger(__name__)
Request: TypeAlias = ServerRequestContext[Any, Any]
ROOTS_SECONDS = 5


@dataclass
class _Client:
    roots: list[Path] | None = None


def is_modern(request: Request) -> bool:
    return request.protocol_version in MODERN_PROTOCOL_VERSIONS


class Clients:
    """`workspace` is the folder named on the command line."""

    def __init__(self, workspaces: Workspaces, workspace: Path | None) -> None:
        self._workspaces, self._named = workspaces, str(workspace or "")
        self._open: dict[Connection, _Client] = {}

    async def joined(self, request: Request, _params: object) -> None:
        self._client(request)

    async def moved(self, request: Request, _params: object) -> None:
        self._client(request)
        self._open[_connection(request)] = _Client()
        await request.session.send_tool_list_changed()

    async def announce(self) -> None:
        async def tell(connection: Connection) -> None:
            with suppress(TimeoutError):  # A client that has stopped reading must not hold up the next change.
                async with asyncio.timeout(0.5):
                    await connection.send_tool_list_changed()

        await asyncio.gather(*map(tell, self._open))

    async def place(self, request: Request) -> Place:
        named = request.request.query_params.get("workspace") if request.request else self._named
        abilities = request.session.client_capabilities
        if named or is_modern(request) or not abilities or abilities.roots is None:
            return self._workspaces.locate(named, ())
        client = self._client(request)
        if client.roots is None:
            try:
                # On the request's own stream, since the client may not have opened the other yet.
                channel = ServerMessageMetadata(related_request_id=request.request_id)
                listed = await request.session.send_request(
                    types.ListRootsRequest(), types.ListRootsResult, ROOTS_SECONDS, channel
                )
            except (MCPError, ValueError) as error:
                log.warning("A client did not list its roots: %s", error)
                return self._workspaces.locate(None, ())
            client.roots = _folders(listed)
        return self._workspaces.locate(None, client.roots)

    def with_roots(
        self, request: Request, params: types.CallToolRequestParams, place: Place
    ) -> Place | types.InputRequiredResult:
        """The newer protocol lets Addi ask for a client's folders only in reply to a call, which is then repeated."""
        abilities = request.session.client_capabilities
        if not (place.is_open and is_modern(request) and abilities and abilities.roots is not None):
            return place
        if not params.input_responses:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        if isinstance(listed := params.input_responses.get("roots"), types.ListRootsResult):
            place = replace(place, folders=tuple(_folders(listed)))
            self._workspaces.notice(place.folders)
        return place

    def _client(self, request: Request) -> _Client:
        if (connection := _connection(request)) not in self._open:
            self._open[connection] = _Client()
            connection.exit_stack.callback(self._open.pop, connection)
        return self._open[connection]


def _connection(request: Request) -> Connection:
    # WORKAROUND: the low-level server gives handlers no public way to their connection.
    return request.session._connection


def _folders(listed: types.ListRootsResult) -> list[Path]:
    return list(dict.fromkeys(filter(None, (_folder(str(root.uri)) for root in listed.roots))))


def _folder(uri: str) -> Path | None:
    parts = urlsplit(re.sub("(?i)%3a", ":", uri))  # VS Code escapes the colon after a drive letter.
    path = Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc not in ("", "localhost") else parts.path))
    return path.resolve() if parts.scheme == "file" and path.is_absolute() and path.is_dir() else None
