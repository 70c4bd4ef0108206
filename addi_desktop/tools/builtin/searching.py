"""find_files and search_code."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import regex

from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.globs import MATCH_SECONDS, compile_glob
from addi_desktop.tools.builtin.places import Relative, inside, is_secret, own_folders, shown
from addi_desktop.tools.builtin.text import MAX_FILE_BYTES
from addi_desktop.tools.builtin.walk import walk
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Result, ToolContext

MAX_FILES = 500
MAX_MATCHES = 200
SHOWN_CHARACTERS = 240


@tool(read_only=True)
def find_files(
    context: ToolContext, pattern: Annotated[str, "A glob: *.py, src/**/*.{ts,js}"], path: Relative = "."
) -> str:
    """Finds files by name, leaving out what .gitignore does."""
    found = list(islice((name for name, _ in _files(context, path, pattern)), MAX_FILES + 1))
    note = [f"[Only the first {MAX_FILES} are shown. Narrow the search.]"] * (len(found) > MAX_FILES)
    return "\n".join(sorted(found[:MAX_FILES]) + note) or "No file matches."


@tool(read_only=True)
def search_code(
    context: ToolContext,
    query: str,
    path: Relative = ".",
    glob: Annotated[str, "Only files that match, such as *.py"] = "",
    is_regex: bool = False,
    case_sensitive: bool = False,
) -> Result:
    """Searches inside files, leaving out what .gitignore does. Returns path:line: text."""
    if not query:
        return Result("The query is empty.", is_error=True)
    try:
        flags = regex.MULTILINE | (0 if case_sensitive else regex.IGNORECASE)
        pattern = regex.compile(query if is_regex else regex.escape(query), flags)
    except regex.error as error:
        return Result(f"The query is not a valid regular expression: {error}", is_error=True)
    matches: list[str] = []
    skipped: list[str] = []
    own = tuple(f"{folder.as_posix()}/" for folder in own_folders())
    for name, file in _files(context, path, glob):
        try:
            text = None if is_secret(file) or file.startswith(own) else _text(file)
            found = list(islice(_matches(pattern, text), MAX_MATCHES + 1 - len(matches))) if text else []
        except TimeoutError:
            return Result(f"The expression is too slow on {name}. Simplify it.", is_error=True)
        if text is None:
            skipped.append(name)
            continue
        matches += (f"{name}:{match}" for match in found)
        if len(matches) > MAX_MATCHES:
            matches[-1] = f"[Only the first {MAX_MATCHES} matches are shown. Narrow the search.]"
            break
    hint = " The query was taken as plain text; is_regex is off." * (not is_regex and any(c in query for c in "|\\*^"))
    lines = matches or [f"No match.{hint}"]
    if skipped:
        names = ", ".join(skipped[:10]) + ", ..." * (len(skipped) > 10)
        lines.append(f"[Not searched, being likely secrets, too large or unreadable: {names}]")
    return Result("\n".join(lines))


def _files(context: ToolContext, path: str, glob: str) -> Iterator[tuple[str, str]]:
    """Regular files' relative and full paths, with slashes. `glob` may be relative to the workspace or to `path`."""
    root, start = context.folder.resolve(), inside(context.folder, path)
    with file_errors(Path(path)):
        start.stat()
    if start.is_file():
        yield shown(root, start), start.as_posix()
        return
    below = 0 if start == root else len(shown(root, start)) + 1
    if Path(glob).is_relative_to(root):  # As with paths, models also give absolute ones.
        glob = glob[len(str(root)) :]
    try:
        wanted = compile_glob(glob) if glob.strip() else None
        for name, entry in walk(root, start, context.cancelled):
            if entry.is_file(follow_symlinks=False) and (
                not wanted or any(wanted.fullmatch(name, at, timeout=MATCH_SECONDS) for at in {0, below})
            ):
                yield name, entry.path
    except regex.error as error:
        raise InvalidInput(Phrase("The pattern cannot be used: {cause}", cause=error)) from None
    except TimeoutError as error:
        raise AddiError("too_slow", Phrase("The pattern cannot be used: {cause}", cause=error)) from None


def _text(file: str) -> str | None:
    """Empty for a binary file, and None for one that cannot be searched."""
    try:
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 - Making a Path costs as much as the read.
            data = stream.read(size := 65536)
            if b"\0" in data:
                return ""
            if len(data) == size:
                data += stream.read(MAX_FILE_BYTES)
    except OSError:
        return None
    if len(data) > MAX_FILE_BYTES:
        return None
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _matches(pattern: "regex.Pattern[str]", text: str) -> Iterator[str]:
    number, counted, position = 1, 0, 0
    while position < len(text) and (match := pattern.search(text, position, concurrent=True, timeout=MATCH_SECONDS)):
        at = match.start()
        number, counted = number + text.count("\n", counted, at), at
        start = max(text.rfind("\n", 0, at) + 1, at - SHOWN_CHARACTERS // 2)
        position = text.find("\n", at) + 1 or len(text)
        yield f"{number}: {text[start : min(position, start + SHOWN_CHARACTERS)].rstrip()}"
