"""The output guard: the user's patterns, and what happens to a reply that matches one."""
