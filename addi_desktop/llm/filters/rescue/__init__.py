"""Turns a tool call that a model printed as text into a real one."""
