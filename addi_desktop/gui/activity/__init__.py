"""The Activity page: the list of requests and tool calls, totals with their cost, and the log."""
