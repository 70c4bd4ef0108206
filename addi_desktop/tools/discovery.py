"""Finds tool files and reads those that have changed."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from stat import S_ISDIR
from typing import Any, Literal, NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.tools.actions.action import CompositeAction
from addi_desktop.tools.actions.document import Problem, read_bytes
from addi_desktop.tools.actions.inputs import schema_of
from addi_desktop.tools.actions.reader import read_action, refusal

#: VS Code puts a prefix before a tool's name and cuts the whole at 64 characters.
MAX_NAME = 46
MAX_ENTRIES = 20_000
_SKIPPED = ("node_modules", "__pycache__")


class Source(NamedTuple):
    """A folder of tools."""

    kind: Literal["private", "public", "global"]
    workspace: Path | None = None

    @property
    def folder(self) -> Path:
        return self.workspace / ".addi" / self.kind if self.workspace else Path.home().resolve() / ".addi"

    def keep_out_of_git(self) -> None:
        if self.kind == "private" and not self.folder.is_symlink():
            with suppress(OSError), (self.folder / ".gitignore").open("x") as file:
                file.write("*\n")


def sources_of(workspaces: list[Path]) -> list[Source]:
    """In the order in which they win a name."""
    return [*(Source("private", w) for w in workspaces), *(Source("public", w) for w in workspaces), Source("global")]


def name_in(workspace: Path, name: str) -> str:
    """A name for a workspace's tool that no other workspace's has."""
    return _with_digest(f"{name}_{_simplified(workspace.name)}".rstrip("_"), f"{workspace}/{name}")


def _simplified(title: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", title).strip("_")


def _with_digest(name: str, whole: str) -> str:
    return f"{name[: MAX_NAME - 7] or 'tool'}_{hashlib.sha256(whole.encode(errors='replace')).hexdigest()[:6]}"


@dataclass(frozen=True, eq=False)
class ToolFile:
    """A file as it was when read. It has an `action`, or else `errors`."""

    path: Path
    source: Source
    digest: str = ""
    action: CompositeAction | None = None
    errors: tuple[Problem, ...] = ()

    @classmethod
    def read(cls, path: Path, source: Source) -> "ToolFile":
        try:
            return cls.parse(path, source, read_bytes(path))
        except AddiError as error:
            return cls(path, source, errors=(Problem(1, error.phrase),))

    @classmethod
    def parse(cls, path: Path, source: Source, data: bytes) -> "ToolFile":
        action, problems = read_action(data)
        return cls(path, source, hashlib.sha256(data).hexdigest(), action, tuple(p for p in problems if p.is_error))

    def require(self) -> CompositeAction:
        if self.action is None:
            raise refusal(self.path, self.errors)
        return self.action

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    @cached_property
    def name(self) -> str:
        """What models call it: its `name`, or its file's, in the characters that every provider takes."""
        stem = self.path.parent.name if self.path.stem.lower() == "action" else self.path.stem
        titles = (self.action.name if self.action else "", stem)
        title = next((title for title in titles if title and title.isascii()), titles[0] or stem)
        name = _simplified(title)
        if name and title.isascii() and len(name) <= MAX_NAME:
            return title if re.fullmatch(r"[\w-]+", title) else name
        return _with_digest(name, title)

    @cached_property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.action.inputs if self.action else {})


@dataclass(frozen=True)
class Listing:
    """A file, and whether it is served. `winner` is the file or built-in tool that has taken its name."""

    file: ToolFile
    trusted: bool
    winner: str = ""

    @property
    def obstacle(self) -> str:
        if self.file.errors:
            return str(self.file.errors[0])
        if not self.trusted:
            return tr("Not served: the workspace is not trusted.")
        return tr("Not served: {winner} has the same name.", winner=self.winner) if self.winner else ""


@dataclass
class Folder:
    """One source's files. `watched` are the folders in which a change could alter them."""

    source: Source
    watched: set[str] = field(default_factory=set)
    _known: dict[str, tuple[object, ToolFile]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def scan(self) -> list[ToolFile]:
        """Costs one `stat` for each file that has not changed."""
        root = self.source.folder
        known: dict[str, tuple[object, ToolFile]] = {}
        watched = {str(folder) for folder in (root.parent, self.source.workspace) if folder and folder.is_dir()}
        with self._lock:
            for count, entry in enumerate(_walk(str(root), watched)):
                if count == MAX_ENTRIES:
                    phrase = Phrase("This folder has over {limit} entries; the rest are not read.", limit=MAX_ENTRIES)
                    known[""] = None, ToolFile(root, self.source, errors=(Problem(1, phrase),))
                    break
                if entry.name.lower().endswith((".yml", ".yaml")) and (stamp := _stamp(entry)):
                    old = self._known.get(entry.path)
                    file = old[1] if old and old[0] == stamp else ToolFile.read(Path(entry.path), self.source)
                    known[entry.path] = stamp if file.digest else None, file  # Unread, it may be held for now.
                    if entry.is_symlink():
                        watched.add(str(Path(entry.path).resolve().parent))
            self._known, self.watched = known, watched
        return [file for _, file in known.values()]

    def named(self, name: str) -> list[ToolFile]:
        """Looks again only at the files that had this name in the last scan."""
        found = [(stamp, file) for stamp, file in self._known.values() if file.name == name]
        if self.watched and all(_stamp(file.path) == stamp for stamp, file in found):
            return [file for _, file in found]
        return [file for file in self.scan() if file.name == name]


def _stamp(path: Path | os.DirEntry[str]) -> object:
    """None for a folder, or for a file that is gone."""
    with suppress(OSError):
        stat = os.stat(path)  # noqa: PTH116 - On Windows, an entry's own has no inode and can be out of date.
        return None if S_ISDIR(stat.st_mode) else (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)
    return None


def _walk(root: str, watched: set[str]) -> Iterator[os.DirEntry[str]]:
    """A folder's own files come before those of its folders, each in the order of their names."""
    waiting, visited = [root], set()
    for folder in waiting:
        with suppress(OSError):
            if (real := os.path.realpath(folder)) in visited:
                continue
            with os.scandir(folder) as listing:
                entries = sorted(
                    (e for e in listing if e.name[0] != "." and e.name not in _SKIPPED), key=lambda e: e.name
                )
            visited.add(real)
            watched.add(real)
            for entry in entries:
                yield entry
                with suppress(OSError):
                    waiting += [entry.path] if entry.is_dir() else []
