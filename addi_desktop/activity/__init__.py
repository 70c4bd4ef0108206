"""Records of requests and tool calls, in SQLite, with their totals and costs. They hold no prompt or reply text."""
