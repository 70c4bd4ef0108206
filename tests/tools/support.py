"""Writing and running tool files in tests."""

import asyncio
import json
import sys
from pathlib import Path

import psutil

from addi_desktop.tools.actions.reader import read_action
from addi_desktop.tools.actions.runner import run_action
from addi_desktop.tools.types import ToolContext
from tests.support.systems import IS_WINDOWS, SLOWDOWN


def python(script, **fields):
    """A step that does the same on every system."""
    prelude = "import os, sys; sys.stdout.reconfigure(newline='\\n')"
    return {"shell": f'"{sys.executable}" -S {{0}}', "run": f"{prelude}\n{script}", **fields}


def writes(name, text):
    """A line of Python that adds to a command file such as GITHUB_ENV. `text` is an expression."""
    return f"with open(os.environ['{name}'], 'a', encoding='utf-8') as file: print({text}, file=file)"


def program(path, says="", code=0, makes=None):
    """A stand-in for the program of that name, which is a batch file on Windows."""
    lines = [f'echo > "{makes}"'] * bool(makes) + [f"echo {says}" if IS_WINDOWS else f"echo '{says}'"] * bool(says)
    path = path.with_name(f"{path.name}.cmd") if IS_WINDOWS else path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["@echo off" if IS_WINDOWS else "#!/bin/sh", *lines, f"exit {code}\n"]))
    path.chmod(0o755)
    return path


def python_command(file):
    """The line that runs a Python file from the system's shell, be it bash or PowerShell."""
    return f"{'& ' * IS_WINDOWS}'{sys.executable}' -S -B {file}"


PWD = python("print(os.getcwd())")
#: It waits for a child, whose number it writes to `pid`.
SLEEPER = python(
    "import subprocess; child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(60)'])\n"
    "with open('pid', 'w') as file: print(child.pid, file=file)\n"
    "print('so far'); child.wait()"
)


def source(*steps, **top):
    """A tool's text. A step may be just its script."""
    listed = [{"run": step} if isinstance(step, str) else step for step in steps]
    fields = {"description": "A tool."} | {key.replace("_", "-"): value for key, value in top.items()}
    return json.dumps(fields | {"runs": {"using": "composite", "steps": listed}}, indent=1, ensure_ascii=False)


def tool(script, shell="bash"):
    """One step, in which `§` is the input x."""
    return source({"shell": shell, "run": script.replace("§", "${{ inputs.x }}")}, inputs={"x": {}})


def cases(table):
    return [(shell, script) for shell, scripts in table.items() for script in scripts]


def write(path, *steps, **top):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source(*steps, **top), "utf-8")
    return path


def global_folder():
    return Path.home().resolve() / ".addi"


async def run(text, workspace, context=None, /, **arguments):
    action, problems = read_action(text.encode())
    assert action, problems
    return await run_action(
        action, workspace / "tool.yml", arguments, context or ToolContext(workspace), lambda _: True
    )


async def until(condition, seconds=10):
    async with asyncio.timeout(seconds * SLOWDOWN):
        while not condition():
            await asyncio.sleep(0.01)


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def has_line(path):
    return path.exists() and path.read_text().endswith("\n")
