"""Connects editors, keeps Addi's entries in them current, and disconnects them."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from addi_desktop.config.catalog import Catalog
from addi_desktop.config.files import locked, read_optional, write_atomic
from addi_desktop.config.state import INSTALLATION_HEADER, Scaffold
from addi_desktop.config.store import describe
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.vscode import jsonc
from addi_desktop.vscode.entries import Entry, ModelGroup
from addi_desktop.vscode.installations import Editor, find_editors

log = logging.getLogger(__name__)


class Status(NamedTuple):
    editor: Editor
    state: Literal["connected", "disconnected", "foreign", "error"]
    problem: AddiError | None = None


class _File:
    """A file's text, and Addi's entry in it."""

    def __init__(self, entry: Entry, installation: str) -> None:
        self.entry, self.installation = entry, installation
        self.original = read_optional(entry.path)
        try:
            self.text = (self.original or b"").decode()
            self.root = jsonc.parse(self.text)
            if self.root and not isinstance(self.root.value, entry.root):
                raise ValueError(Phrase("its top level is of the wrong type"))
        except ValueError as error:
            phrase = Phrase(
                "{path} cannot be read ({cause}) and is left as it is. Correct it, then try again.",
                path=entry.path,
                cause=describe(error),
            )
            raise AddiError("editor_file_damaged", phrase) from None

    @property
    def found(self) -> tuple[jsonc.Node, jsonc.Node] | None:
        return self.entry.find(self.root) if self.root else None

    @property
    def is_foreign(self) -> bool:
        owners = self.entry.headers_in(self.found[1].value) if self.found else []
        ours = (isinstance(h, dict) and h.get(INSTALLATION_HEADER) == self.installation for h in owners)
        return bool(owners) and not any(ours)

    def refuse_foreign(self) -> None:
        if self.is_foreign:
            phrase = Phrase(
                "{path} has an Addi entry from another installation; Settings Sync can bring one. "
                "It is left as it is unless you replace it (on the VS Code page, or with addi connect --replace).",
                path=self.entry.path,
            )
            raise AddiError("foreign_entry", phrase)

    def set(self, text: str) -> None:
        self.text, self.root = text, jsonc.parse(text)

    def update(self, fields: dict[str, object]) -> None:
        for name, value in fields.items():
            assert self.found
            member = self.found[1].member(name)
            if member is None:
                self.set(jsonc.append(self.text, self.found[1], value, name))
            elif member.value != value:
                self.set(jsonc.replace(self.text, member, value))

    def save(self) -> None:
        if self.text.encode() != (self.original or b""):
            write_atomic(self.entry.path, self.text.encode())


class Connections:
    """`problems` holds, by folder, why the last update did not reach an editor."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.problems: dict[str, AddiError] = {}
        self._synced: object = None
        self._busy = threading.local()

    def editors(self) -> list[Editor]:
        """Those found on this machine, and any other folder that was connected."""
        found = [e._replace(folder=e.folder.resolve()) for e in find_editors(sys.platform, os.environ, Path.home())]
        others = set(map(Path, self.catalog.state.value.editors)) - {editor.folder for editor in found}
        return [*found, *(Editor(folder.parent.name or str(folder), folder) for folder in sorted(others))]

    def status(self, editor: Editor) -> Status:
        try:
            files = self._open(editor.folder)
            for file in files:
                file.refuse_foreign()
        except AddiError as error:
            return Status(editor, "foreign" if error.code == "foreign_entry" else "error", error)
        if str(editor.folder) not in self.catalog.state.value.editors or not files[0].found:
            return Status(editor, "disconnected")
        problem = self.problems.get(str(editor.folder))
        return Status(editor, "error" if problem else "connected", problem)

    def connect(self, folder: Path, replace: bool = False) -> None:
        folder = _user_folder(folder)
        self.catalog.config.check()
        self.catalog.state.check()
        with self._editing(folder) as (files, scaffolds):
            for file in files:
                if replace and file.is_foreign and file.found:
                    for name in ("url", "apiKey", "apiType"):  # As a group's own fields, these would override ours.
                        if file.entry.root is list and (member := file.found[1].member(name)):
                            file.set(jsonc.remove(file.text, file.found[1], member))
                else:
                    file.refuse_foreign()
                if file.root is None:
                    empty = "[\n]\n" if file.entry.root is list else "{\n}\n"
                    text = (f"\n{empty}" if file.text.strip("\ufeff") else empty).replace(
                        "\n", jsonc.newline_of(file.text)
                    )
                    scaffolds[str(file.entry.path)] = Scaffold(text=text, new_file=file.original is None)
                    file.set(file.text + text)
                assert file.root
                fields = file.entry.fields(self.catalog)
                if not file.found:
                    file.set(file.entry.add(file.text, file.root, fields))
                file.update(fields)
            self._record(folder, scaffolds, connected=True)
            for file in files:
                file.save()

    def disconnect(self, folder: Path) -> bool:
        """Whether there was an entry to remove."""
        folder = folder if str(folder) in self.catalog.state.value.editors else _user_folder(folder)
        removed = False
        with self._editing(folder) as (files, scaffolds):
            for file in files:
                if file.found and not file.is_foreign:
                    removed = True
                    file.set(jsonc.remove(file.text, *file.found))
                    scaffold = scaffolds.pop(str(file.entry.path), None)
                    if scaffold and file.text.endswith(scaffold.text):
                        file.set(file.text.removesuffix(scaffold.text))
                    if scaffold and scaffold.new_file and not file.text:
                        with file_errors(file.entry.path):
                            file.entry.path.resolve().unlink()
                    else:
                        file.save()
            self._record(folder, scaffolds, connected=False)
            if not removed:
                for file in files:
                    file.refuse_foreign()
        return removed

    def sync(self) -> None:
        """Brings connected editors up to date. An entry that the user has removed in VS Code stays removed."""
        config, state = self.catalog.config, self.catalog.state
        inputs = (config.value, state.value.port, state.value.token, state.value.lessons)
        idle = not getattr(self._busy, "editing", False)  # Connect changes the state, which calls this.
        if not idle or config.problem or state.problem or not state.value.editors or inputs == self._synced:
            return
        self._synced = inputs
        for folder in state.value.editors:
            try:
                with self._editing(Path(folder)) as (files, _):
                    for file in files:
                        file.refuse_foreign()
                        if file.found:
                            file.update(file.entry.fields(self.catalog))
                            file.save()
            except AddiError as error:
                log.warning("%s", error)
                self.problems[folder], self._synced = error, None

    def _open(self, folder: Path) -> list[_File]:
        return [_File(entry, self.catalog.state.value.installation) for entry in (ModelGroup(folder),)]

    @contextmanager
    def _editing(self, folder: Path) -> Iterator[tuple[list[_File], dict[str, Scaffold]]]:
        with locked(self.catalog.paths.state / "editors.lock"):
            self._busy.editing = True
            try:
                self.catalog.refresh()
                yield self._open(folder), dict(self.catalog.state.value.scaffolds)
            finally:
                self._busy.editing = False
        self.problems.pop(str(folder), None)

    def _record(self, folder: Path, scaffolds: dict[str, Scaffold], connected: bool) -> None:
        with self.catalog.state.edit() as state:
            state.editors = sorted({*state.editors} - {str(folder)} | ({str(folder)} if connected else set()))
            state.scaffolds = scaffolds


def _user_folder(folder: Path) -> Path:
    """Also takes the folder above it, which is what VS Code's `--user-data-dir` names."""
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise AddiError(
            "no_folder", Phrase("{path} is not a folder. Name the one that holds settings.json.", path=folder)
        )
    return folder / "User" if (folder / "User").is_dir() and not (folder / "settings.json").exists() else folder
