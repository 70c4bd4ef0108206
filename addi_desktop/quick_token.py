"""`addi token` as agents run it: before each turn, so it loads nothing else of Addi's and writes nothing."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def as_printed(token: str, headers: bool) -> str:
    return json.dumps({"Authorization": f"Bearer {token}"}) if headers else token


def answer(arguments: list[str]) -> bool:
    """False leaves it to the full command, which also says what is wrong."""
    match arguments:
        case ["--home", home, "token", *rest] if home.strip():
            folder = Path(home) / "addi-state"
        case ["token", "--state", state, *rest]:
            folder = Path(state)
        case _:
            return False
    return rest in ([], ["--headers"]) and print_from(folder, bool(rest))


def print_from(folder: Path, headers: bool, read: Callable[[Path], bytes] = Path.read_bytes) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        token = json.loads(read(folder / "state.json"))["token"]
        sys.stdout.write(as_printed(token, headers) + "\n")
        return True
    return False
