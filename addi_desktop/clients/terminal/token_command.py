"""The command with which an agent asks this installation for its token."""

import re
import shlex
import sys
from pathlib import Path

import addi_desktop
from addi_desktop.system.paths import Paths


def token_command(paths: Paths) -> list[str]:
    """It depends on neither the agent's environment nor its folder, which may hold anyone's Python files."""
    program = Path(sys.executable)
    is_frozen = getattr(sys, "frozen", False)
    if program.suffix.lower() == ".exe":  # The windowed twin has nowhere to print.
        program = program.with_name("addi.exe" if is_frozen else "python.exe")
    script = [] if is_frozen else ["-E", "-P", str(Path(addi_desktop.__file__).with_name("__main__.py"))]
    if paths == Paths.under(paths.config):
        return [str(program), *script, "--home", str(paths.config), "token"]
    return [str(program), *script, "token", "--state", str(paths.state)]


def shell_line(command: list[str], platform: str = sys.platform) -> str:
    """On Windows, in the one form that means the same to cmd and to Git Bash."""
    if platform != "win32":
        return shlex.join(command)
    words = (word.replace("\\", "/") for word in command)
    return " ".join(word if re.fullmatch(r"[\w-]+", word, re.ASCII) else f'"{word}"' for word in words)
