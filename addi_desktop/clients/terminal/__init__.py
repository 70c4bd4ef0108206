"""The coding agents that run in a terminal: a module for each, and what connects any of them."""
