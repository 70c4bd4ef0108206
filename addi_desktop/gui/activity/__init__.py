"""The Activity page: an overview of cost and failures, the list of requests and tool calls, and the log."""
