"""The SDK's own client, connected to Addi."""

import os
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from tests.support.client import ROOT

OLD, NEW = "legacy", "2026-07-28"


@asynccontextmanager
async def over_http(url, token, mode, workspace=None, roots=None, **options):
    address = str(httpx2.URL(f"{url}/mcp", params={"workspace": str(workspace)} if workspace else None))
    options |= _reporting(roots)
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=30, verify=False) as http,
        Client(streamable_http_client(address, http_client=http), mode=_mode(mode), cache=None, **options) as client,
    ):
        assert (client.protocol_version == NEW) == (mode == NEW)
        yield client


def over_stdio(mode, *arguments, roots=None, **options):
    command = ["-m", "addi_desktop", "mcp", *map(str, arguments)]
    server = StdioServerParameters(command=sys.executable, args=command, env=os.environ | {"PYTHONPATH": str(ROOT)})
    return Client(server, mode=_mode(mode), cache=None, **options | _reporting(roots))


def _reporting(roots):
    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    return {} if roots is None else {"list_roots_callback": list_roots}


def _mode(mode):
    return "auto" if mode == NEW else mode


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools} - {"addi_server_info", "tool_yaml_verify"}


async def whole_text(client, name, **arguments):
    (block,) = (await client.call_tool(name, arguments)).content
    return block.text


async def text(client, name, **arguments):
    """Without the line that says where it ran."""
    return (await whole_text(client, name, **arguments)).partition("\nWorking folder: ")[0]


async def refusal(client, name):
    """The message of the protocol error for an unknown tool."""
    with pytest.raises(MCPError) as error:
        await client.call_tool(name, {})
    assert error.value.code == -32602
    return error.value.message
