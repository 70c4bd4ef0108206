"""Walks a workspace as git sees it: without .git and what is ignored, and never through a link."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.tools.builtin.globs import IgnoreFile
from addi_desktop.tools.builtin.text import read_bytes

#: Each with the length of its folder's path, innermost first.
Rules = tuple[tuple[int, IgnoreFile], ...]
_USUAL = IgnoreFile("node_modules/\n__pycache__/\n.venv/")


def walk(
    root: Path, start: Path, cancelled: threading.Event | None = None, closed: list[str] | None = None
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Paths relative to `root`, a folder's with a slash at the end. Shallow ones come first, then by name.

    The folders that cannot be listed are added to `closed`.
    """
    cut = len(_prefix(root))
    queue = deque([(_prefix(start), _inherited(root, start))])
    while queue:
        folder, rules = queue.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            if closed is not None:
                closed.append(os.fsencode(folder[cut:] or "./").decode(errors="replace"))
            continue
        if any(entry.name == ".gitignore" for entry in entries):
            rules = _rules(Path(folder), ".gitignore") + rules
        for entry in entries:
            if cancelled and cancelled.is_set():
                return
            is_folder = entry.is_dir(follow_symlinks=False)
            name = entry.name + "/" * is_folder
            path = folder + name
            if entry.name != ".git" and not _is_ignored(rules, name, path):
                yield os.fsencode(path[cut:]).decode(errors="replace"), entry
                if is_folder and not is_link(entry):
                    queue.append((path, rules))


def is_link(entry: os.DirEntry[str]) -> bool:
    """The bit marks a Windows junction, which is a link too."""
    if sys.platform == "win32":
        return bool(entry.stat(follow_symlinks=False).st_reparse_tag & 0x20000000)
    return entry.is_symlink()


def tree(root: Path, start: Path, characters: int, per_folder: int = 40) -> str:
    """An indented outline of about this size. Upper levels come first, so a large folder cannot crowd them out."""
    kept: list[str] = []
    counts: dict[str, int] = {}
    more = set()
    base = len(_prefix(start)) - len(_prefix(root))
    for seen, (path, _) in enumerate(walk(root, start)):
        parent, _, name = path[base:].rstrip("/").rpartition("/")
        if characters < 0 or seen > 20_000:
            more.add("")
            break
        if parent and parent not in counts:
            continue
        counts[parent] = counts.get(parent, 0) + 1
        if parent and counts[parent] > per_folder:
            more.add(f"{parent}/")
            continue
        kept.append(path[base:])
        counts[path[base:].rstrip("/")] = 0
        characters -= len(name) + 2 * path[base:].count("/") + 2
    lines = []
    for path in sorted([*kept, *(f"{folder}\U0010ffff" for folder in more)], key=lambda path: path.split("/")):
        *parents, name = path.rstrip("/").split("/")
        lines.append("  " * len(parents) + name.replace("\U0010ffff", "...") + "/" * path.endswith("/"))
    return "\n".join(lines)


def _is_ignored(rules: Rules, name: str, path: str) -> bool:
    for cut, file in rules:
        if (verdict := file.ignores(name, path[cut:])) is not None:
            return verdict
    return False


def _inherited(root: Path, start: Path) -> Rules:
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    rules: Rules = (*_rules(top, ".git/info/exclude"), (0, _USUAL))
    for folder in reversed(start.parents):
        if folder.is_relative_to(top):
            rules = _rules(folder, ".gitignore") + rules
            child = start.parts[len(folder.parts)]
            if _is_ignored(rules, f"{child}/", _prefix(folder / child)):  # It was asked for by name.
                rules = ((0, _USUAL),)
    return rules


def _rules(folder: Path, name: str) -> Rules:
    with suppress(AddiError):
        text = read_bytes(folder / name, name).decode("utf-8-sig", "replace")
        return ((len(_prefix(folder)), IgnoreFile(text)),)
    return ()


def _prefix(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"
