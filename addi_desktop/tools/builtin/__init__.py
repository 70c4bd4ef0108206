"""The built-in coding tools. Their safety rules live in them, so they hold whichever front end calls."""

from addi_desktop.tools.types import Tool


def builtins() -> list[Tool]:
    from addi_desktop.tools.builtin import current_file, git, linters, reading, running, searching, skills, web, writing

    modules = (reading, current_file, searching, git, skills, web, linters, writing, running)
    return [value for module in modules for value in vars(module).values() if isinstance(value, Tool)]
