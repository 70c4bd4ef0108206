"""The MCP server. Only `route` may be imported at start-up: the rest loads the SDK, which is slow."""
