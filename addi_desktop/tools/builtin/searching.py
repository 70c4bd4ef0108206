"""find_files and search_code."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from io import FileIO
from itertools import islice
from pathlib import Path
from typing import Annotated

import regex

from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import patiently
from addi_desktop.tools.builtin.globs import MATCH_SECONDS, compile_glob
from addi_desktop.tools.builtin.places import Relative, expanded, inside, is_secret, own_folders, shown
from addi_desktop.tools.builtin.text import MAX_FILE_BYTES
from addi_desktop.tools.builtin.walk import is_link, walk
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Result, ToolContext

MAX_FILES = 500
MAX_MATCHES = 200
SHOWN_CHARACTERS = 240
MAX_NAMED = 50
#: Only these are passed over without a word. Any other file that is not UTF-8 may be text in another encoding.
_BINARY = re.compile(
    r"(?i)\.(png|jpe?g|gif|webp|avif|bmp|ico|icns|tiff?|psd|mp[34]|m4a|wav|ogg|flac|mov|avi|mkv|webm|[ot]tf|ttc|woff2?"
    r"|eot|zip|[gx]z|tgz|bz2|zst|7z|rar|tar|jar|whl|bin|exe|dll|so|dylib|[oa]|lib|class|py[cd]|wasm|mo|qm|DS_Store)$"
)
_SECRET, _TOO_LARGE, _UNREADABLE = "likely secrets", f"over {MAX_FILE_BYTES >> 20} MB", "unreadable"
_NOT_TEXT, _LINK = "not UTF-8 text", "links"
#: The names of what a search could not look into, by the reason.
Missed = defaultdict[str, list[str]]


@tool(read_only=True)
def find_files(
    context: ToolContext, pattern: Annotated[str, "A glob: *.py, src/**/*.{ts,js}"], path: Relative = "."
) -> str:
    """Finds files by name, leaving out what .gitignore does."""
    missed: Missed = defaultdict(list)
    found = list(islice((name for name, _ in _files(context, path, pattern, missed)), MAX_FILES + 1))
    note = [f"[Only the first {MAX_FILES} are shown. Narrow the search.]"] * (len(found) > MAX_FILES)
    return "\n".join([*(sorted(found[:MAX_FILES]) or ["No file matches."]), *note, *_notes(missed)])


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
    missed: Missed = defaultdict(list)
    own = tuple(f"{folder.as_posix()}/" for folder in own_folders())
    for name, file in _files(context, path, glob, missed):
        text, reason = ("", _SECRET) if is_secret(file) or file.startswith(own) else _text(file)
        if reason and (reason == _SECRET or not _BINARY.search(name)):
            missed[reason].append(name)
        try:
            found = list(islice(_matches(pattern, text), MAX_MATCHES + 1 - len(matches))) if text else []
        except TimeoutError:
            return Result(f"The expression is too slow on {name}. Simplify it.", is_error=True)
        matches += (f"{name}:{match}" for match in found)
        if len(matches) > MAX_MATCHES:
            matches[-1] = f"[Only the first {MAX_MATCHES} matches are shown. Narrow the search.]"
            break
    hint = " The query was taken as plain text; is_regex is off." * (not is_regex and any(c in query for c in "|\\*^"))
    return Result("\n".join([*(matches or [f"No match.{hint}"]), *_notes(missed)]))


def _notes(missed: Missed) -> Iterator[str]:
    for reason, names in missed.items():
        more = f", and {len(names) - MAX_NAMED} more; narrow the search to see them" * (len(names) > MAX_NAMED)
        if names:
            yield f"[Matches may be missing from these, which are {reason}: {', '.join(names[:MAX_NAMED])}{more}]"


def _files(context: ToolContext, path: str, glob: str, missed: Missed) -> Iterator[tuple[str, str]]:
    """Regular files' relative and full paths, with slashes. `glob` may be relative to the workspace or to `path`."""
    root, start = context.folder.resolve(), inside(context.folder, path)
    with file_errors(Path(path)):
        start.stat()
    if start.is_file():
        yield shown(root, start), start.as_posix()
        return
    below = 0 if start == root else len(shown(root, start)) + 1
    try:
        wanted = compile_glob(_anchored(root, start, glob)) if glob.strip() else None
        for name, entry in walk(root, start, context.cancelled, missed[_UNREADABLE]):
            fits = not wanted or any(wanted.fullmatch(name, at, timeout=MATCH_SECONDS) for at in {0, below})
            if fits and entry.is_file(follow_symlinks=False):
                yield name, entry.path
            elif is_link(entry) and (fits or os.path.isdir(entry)):  # noqa: PTH112 - It never raises.
                missed[_LINK].append(name)
    except regex.error as error:
        raise InvalidInput(Phrase("The pattern cannot be used: {cause}", cause=error)) from None
    except TimeoutError as error:
        raise AddiError("too_slow", Phrase("The pattern cannot be used: {cause}", cause=error)) from None


def _anchored(root: Path, start: Path, glob: str) -> str:
    """As with paths, models also give patterns that are absolute, or start at the home folder or a parent."""
    if "\\]" in glob:  # These backslashes escape brackets. Others are Windows' separators.
        glob = re.sub(r"\\([][])", r"\1", glob)
    plain = expanded(glob)
    if plain.startswith("../") or plain != glob.strip().replace("\\", "/") or Path(plain).is_relative_to(root):
        whole = Path(os.path.normpath(start / plain))
        inner = whole if whole.is_relative_to(root) else inside(root, str(whole))
        return f"/{shown(root, inner)}{'/' * plain.endswith('/')}" if inner != root else "**"
    return plain


def _text(file: str) -> tuple[str, str]:
    """What can be searched of a file, and the reason if that is not all of it."""
    try:
        with patiently(FileIO, file, seconds=0.05) as stream:  # Not long: a whole folder may be forbidden.
            data = stream.read(size := 65536)
            if b"\0" in data:
                return "", _NOT_TEXT
            if len(data) == size:
                data += stream.read(MAX_FILE_BYTES)
    except OSError:
        return "", _UNREADABLE
    if len(data) > MAX_FILE_BYTES:
        return "", _TOO_LARGE
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    is_whole = "\ufffd" not in text or text.count("\ufffd") == data.count("\ufffd".encode())
    return text, "" if is_whole else _NOT_TEXT


def _matches(pattern: "regex.Pattern[str]", text: str) -> Iterator[str]:
    number, counted, position = 1, 0, 0
    while position < len(text) and (match := pattern.search(text, position, concurrent=True, timeout=MATCH_SECONDS)):
        at = match.start()
        number, counted = number + text.count("\n", counted, at), at
        start = max(text.rfind("\n", 0, at) + 1, at - SHOWN_CHARACTERS // 2)
        position = text.find("\n", at) + 1 or len(text)
        yield f"{number}: {text[start : min(position, start + SHOWN_CHARACTERS)].rstrip()}"
