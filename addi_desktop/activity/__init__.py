"""Watches requests and tool calls, for the journal and for the Activity page."""
