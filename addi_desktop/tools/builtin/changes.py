"""What a write did to one path, and how to show it."""

import difflib
import hashlib
import os
import re
import stat
from bisect import bisect_left
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.tools.builtin.text import TextFile, lines_of, read_bytes

MAX_DIFF_LINES = 2000
Kind = Literal["absent", "file", "folder", "link"]


class Snapshot(NamedTuple):
    """What is at a path. `data` is a file's bytes or a link's target."""

    kind: Kind = "absent"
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


class Version(BaseModel):
    """A snapshot as it is saved: enough to recognise it, and to rebuild it from the one that followed.

    Its content is `data`, between the first `head` and the last `tail` bytes of that one. Without a `digest`, as in
    chats of version 1, `data` is all of it.
    """

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

    kind: Kind = "absent"
    mode: int = 0
    digest: str = ""
    data: bytes = b""
    head: int = 0
    tail: int = 0

    @classmethod
    def of(cls, snapshot: Snapshot, following: bytes | None = None) -> "Version":
        """Without the content that followed, none is kept."""
        whole = snapshot.data
        known = cls(kind=snapshot.kind, mode=snapshot.mode, digest=digest_of(whole) if whole else "")
        if following is None:
            return known
        head = _shared(whole, following)
        tail = _shared(whole[head:][::-1], following[head:][::-1])
        return known.model_copy(update={"data": whole[head : len(whole) - tail], "head": head, "tail": tail})

    @property
    def identity(self) -> tuple[Kind, int, str]:
        return self.kind, self.mode, self.digest or digest_of(self.data)

    def rebuilt(self, following: bytes) -> bytes:
        return following[: self.head] + self.data + following[len(following) - self.tail :]


class FileChange(BaseModel):
    """`name` is the path as the workspace sees it. With an `old_name`, only the case of the file's name changed."""

    model_config = ConfigDict(defer_build=True)

    path: Path
    name: str
    before: Version
    after: Version
    diff: str = ""
    old_name: str = ""

    @classmethod
    def between(cls, path: Path, name: str, before: Snapshot, after: Snapshot, moved: bool) -> "FileChange":
        """It keeps only what the write took away. A move takes nothing: the content is at the other path."""
        old, diff = (Version.of(before), "") if moved else (Version.of(before, after.data), diff_of(before, after))
        return cls(path=path, name=name, before=old, after=Version.of(after), diff=diff)

    @property
    def hunks(self) -> str:
        """`diff` is stored with only the first line of each range. This has their lengths too."""

        def counted(hunk: re.Match[str]) -> str:
            marks = [line[:1] for line in hunk[3].split("\n")]
            old, new = (marks.count(" ") + marks.count(mark) for mark in "-+")
            return f"@@ -{int(hunk[1]) - (not old)},{old} +{int(hunk[2]) - (not new)},{new} @@{hunk[3]}"

        return re.sub(r"(?m)^@@ -(\d+) \+(\d+) @@((?:\n[^@].*)*)", counted, self.diff)

    @property
    def patch(self) -> str:
        """As `git apply` reads it."""
        old = "/dev/null" if self.before.kind == "absent" else f"a/{self.name}"
        new = "/dev/null" if self.after.kind == "absent" else f"b/{self.name}"
        return f"--- {old}\n+++ {new}\n{self.hunks}\n"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _shared(one: bytes, other: bytes) -> int:
    """How many bytes both start with. Halving is far quicker than a loop over megabytes."""
    view = memoryview(other)
    return bisect_left(range(len(other)), True, key=lambda at: not one.startswith(view[: at + 1]))


def _lines(text: str) -> list[str]:
    if (lines := lines_of(text)) and not text.endswith(("\n", "\r")):
        lines[-1] += "\n\\ No newline at end of file"
    return lines


def diff_of(before: Snapshot, after: Snapshot) -> str:
    """Unified, without the file header. Empty for what is not text."""
    try:
        old, new = (_lines(TextFile.decode(side.data, "").text) for side in (before, after))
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
