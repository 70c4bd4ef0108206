"""One round of merging: this computer's version, any edit made here, and the files that were found. No I/O."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass

from addi_desktop.config.sync.file import SyncedFile, encode
from addi_desktop.config.sync.merge import Edit, Versioned, digest, merge, text
from addi_desktop.config.sync.outside_edits import REVISIONS, History, defaults


@dataclass(frozen=True)
class OwnEdit:
    """`apply` gets the version that the user saw, which `base` holds, and the edit's name. No base means defaults."""

    base: bytes | None
    apply: Callable[[Versioned, Edit], Versioned]
    revisions: Collection[str] = ()


class Round:
    """`is_behind` says that the synced file lacks something, and must be written."""

    def __init__(self, history: History, read: Callable[[bytes], SyncedFile], ours: SyncedFile | None) -> None:
        self._history, self._read, self._ours = history, read, ours
        self._version = self._start(ours)
        self._revisions = list(ours.revisions) if ours else []
        self.is_behind = False

    def edit(self, edit: OwnEdit, file: SyncedFile | None) -> None:
        is_current = edit.base == (self._ours and self._ours.data)
        base = self._version if is_current else self._start(self._read(edit.base) if edit.base else None)
        number = max([0, *self._version.seen.values(), *(file.seen.values() if file else ())]) + 1
        edited = edit.apply(base, f"{self._history.writer}.{number}")
        self._advance(edited if is_current else merge(self._version, edited))
        self._revisions += edit.revisions
        self.is_behind = True

    def may_merge(self, copy: SyncedFile, conflicted: Collection[SyncedFile]) -> bool:
        """The user may have made the copy and cut it down, as for a colleague. That must delete nothing."""
        is_related = bool(self._version.seen.keys() & {*copy.seen, *map(digest, copy.revisions)})
        return is_related and (copy in conflicted or not self._history.is_edited_by_hand(copy))

    def finish(
        self,
        file: SyncedFile | None,
        copies: Collection[SyncedFile],
        conflicted: Collection[SyncedFile],
        needed: set[str],
    ) -> bytes:
        """The merged config. The `needed` revisions stay in it if they are there, however many others arrive."""
        # A file edited by hand is always written again, since editing it back would otherwise look like a stale file.
        self.is_behind |= not file or self._history.is_edited_by_hand(file)
        if file and file.is_intact and self._ours and file.data == self._ours.data:
            theirs: Versioned | None = self._ours.version  # It is where this round started.
        else:
            theirs = self._take(file) if file else None
        for copy in copies:
            if self.may_merge(copy, conflicted):
                self._take(copy)
        self._make_valid()
        merged, revisions = self._version, list(dict.fromkeys(self._revisions))
        self.is_behind |= not file or _lacks(file, theirs, merged)
        is_file = file and file.is_intact and not self.is_behind and file.seen == merged.seen
        if file and is_file and needed & {*revisions} <= {*file.revisions}:
            return file.data
        # 0.1.0 reports a conflict if its last save is not named.
        older, latest = revisions[: 1 - REVISIONS], self._history.saves[-1:]
        return encode(merged, [r for r in older if r in needed or digest(r) in latest] + revisions[len(older) :])

    def _start(self, file: SyncedFile | None) -> Versioned:
        if file and file.is_intact:
            return file.version
        found = file and self._history.version_of(file, defaults())
        return merge(defaults(), found) if found else defaults()

    def _take(self, file: SyncedFile) -> Versioned | None:
        if theirs := self._history.version_of(file, self._version):
            self._advance(merge(self._version, theirs), theirs)
            self._revisions += file.revisions
        return theirs

    def _make_valid(self) -> None:
        """Two valid versions can merge into one that loading would change, as when both gave out one public id."""
        content = self._version.root.content
        if text(valid := self._read(json.dumps(content).encode()).content) != text(content):
            self._advance(self._version.edited(content, valid, digest(content, self._version.seen)))

    def _advance(self, version: Versioned, *others: Versioned) -> None:
        self._history.remember(version, self._version, *others)
        self._version = version


def _lacks(file: SyncedFile, theirs: Versioned | None, merged: Versioned) -> bool:
    if text(file.content) != text(merged.root.content):
        return True
    if theirs:
        return theirs.root != merged.root
    return dict(file.version.root.conflicts()).keys() != dict(merged.root.conflicts()).keys()
