"""What a write did to one path, how to show it, and how to take it back."""

import difflib
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import write_atomic
from addi_desktop.tools.builtin.text import TextFile, lines_of, read_bytes

MAX_DIFF_LINES = 2000


class Snapshot(BaseModel):
    """`data` is a file's bytes or a link's target."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

    kind: Literal["absent", "file", "folder", "link"] = "absent"
    data: bytes = b""
    mode: int = 0

    @classmethod
    def of(cls, path: Path, name: str) -> "Snapshot":
        with file_errors(Path(name)):
            try:
                mode = path.lstat().st_mode
            except (FileNotFoundError, NotADirectoryError):
                return cls()
            if stat.S_ISLNK(mode):
                return cls(kind="link", data=os.fsencode(path.readlink()))
        if stat.S_ISDIR(mode):
            return cls(kind="folder")
        return cls(kind="file", data=read_bytes(path, name), mode=stat.S_IMODE(mode))


class FileChange(BaseModel):
    """`name` is the path as the workspace sees it."""

    model_config = ConfigDict(defer_build=True)

    path: Path
    name: str
    before: Snapshot
    after: Snapshot
    diff: str = ""


def diff_of(before: Snapshot, after: Snapshot) -> str:
    """Unified, without the file header. Empty for what is not text."""
    try:
        old, new = (lines_of(TextFile.decode(side.data, "").text) for side in (before, after))
    except AddiError:
        return ""
    same = max(0, len(os.path.commonprefix([old, new])) - 3)  # noqa: RUF071 - These are lists of lines.
    tail = max(0, len(os.path.commonprefix([old[same:][::-1], new[same:][::-1]])) - 3)  # noqa: RUF071
    old, new = old[same : len(old) - tail], new[same : len(new) - tail]
    lines = []
    # Matching can take quadratic time, and only the start would be shown anyway.
    for group in difflib.SequenceMatcher(None, old[:MAX_DIFF_LINES], new[:MAX_DIFF_LINES]).get_grouped_opcodes():
        lines.append(f"@@ -{same + group[0][1] + 1} +{same + group[0][3] + 1} @@")
        for tag, a, b, c, d in group:
            marked = ((" ", old[a:b]),) if tag == "equal" else (("-", old[a:b]), ("+", new[c:d]))
            lines += (mark + line[:1000] for mark, part in marked for line in part)
    cut = max(len(old), len(new), len(lines)) > MAX_DIFF_LINES
    return "\n".join(lines[:MAX_DIFF_LINES] + ["@@ ... @@"] * cut)


def undo(changes: Sequence[FileChange]) -> None:
    """Puts everything back, or nothing if that would overwrite a later change. A folder that has content stays."""
    first: dict[Path, FileChange] = {}
    expected: dict[Path, Snapshot] = {}
    conflicts = set()
    for change in changes:
        first.setdefault(change.path, change)
        if expected.get(change.path, change.before) != change.before:
            conflicts.add(change.name)
        expected[change.path] = change.after
    for path, change in first.items():
        moved = Path(os.path.realpath(path.parent)) != path.parent
        if moved or Snapshot.of(path, change.name) not in (expected[path], change.before):
            conflicts.add(change.name)
    if conflicts:
        phrase = Phrase(
            "Nothing was undone, because that would overwrite later changes to: {paths}",
            paths=", ".join(sorted(conflicts)),
        )
        raise AddiError("changed_since", phrase)
    for path, change in reversed(first.items()):
        with file_errors(path):
            _restore(path, Snapshot.of(path, change.name), change.before)


def _restore(path: Path, now: Snapshot, wanted: Snapshot) -> None:
    if now == wanted:
        return
    if now.kind == "folder":
        with suppress(OSError):
            path.rmdir()
    elif (now.kind, wanted.kind) != ("file", "file"):
        path.unlink(missing_ok=True)
    if wanted.kind == "file":
        write_atomic(path, wanted.data)
        path.chmod(wanted.mode)
    elif wanted.kind == "folder":
        path.mkdir(parents=True)
    elif wanted.kind == "link":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(os.fsdecode(wanted.data))
