"""The MCP server, which offers the tools to agents. Importing it loads the SDK, which is slow."""

from addi_desktop.server.mcp import sdk

sdk.load()
