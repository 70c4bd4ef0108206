"""Connects editors, keeps Addi's entries in them current, and disconnects them."""

import logging
import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from addi_desktop.clients.vscode.entries import CopilotServer, EditorEntry, entries_of
from addi_desktop.clients.vscode.entry_file import EntryFile
from addi_desktop.clients.vscode.installations import Editor, find_editors
from addi_desktop.config.home import Home
from addi_desktop.config.jsonc import JsonNode
from addi_desktop.config.state import Scaffold
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import locked, stamp_of

log = logging.getLogger(__name__)

#: An entry that keeps coming back is being put there on purpose, as by a copy of this home. Addi then gives way.
MOST_REPAIRS = 5


class Status(NamedTuple):
    editor: Editor
    state: Literal["connected", "disconnected", "foreign", "error"]
    problem: AddiError | None = None


class Connections:
    """`problems` holds, by folder, why the last update did not reach an editor."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.problems: dict[str, AddiError] = {}
        self._inputs: object = None
        self._is_current = False
        self._busy = threading.local()
        self._stamps: object = None
        #: How often each wrong entry was put right since Addi's own last changed.
        self._repairs: Counter[tuple[Path, str]] = Counter()

    def editors(self) -> list[Editor]:
        """Those found on this machine, and any other folder that was connected."""
        found = [e._replace(folder=e.folder.resolve()) for e in find_editors(sys.platform, os.environ, Path.home())]
        others = set(map(Path, self.home.state.value.editors)) - {editor.folder for editor in found}
        return [*found, *(Editor(folder.parent.name or str(folder), folder) for folder in sorted(others))]

    def files(self) -> set[Path]:
        """Those that are kept current, and the targets of any that are links."""
        paths = [entry.path for entries in self._entries().values() for entry in entries]
        return {*paths, *(Path(os.path.realpath(path)) for path in paths)}

    def statuses(self) -> list[Status]:
        return [self.status(editor) for editor in self.editors()]

    def status(self, editor: Editor) -> Status:
        try:
            files = [self._open(entry) for entry in entries_of(editor.folder)]
            for file in files:
                file.refuse_foreign()
        except AddiError as error:
            return Status(editor, "foreign" if error.code == "foreign_entry" else "error", error)
        if str(editor.folder) not in self.home.state.value.editors or not files[0].found:
            return Status(editor, "disconnected")
        problem = self.problems.get(str(editor.folder))
        if not problem and any(file.is_stale(self.home) for file in files):
            problem = AddiError("stale_entry", Phrase("Addi's entry is out of date. Press Connect to update it."))
        return Status(editor, "error" if problem else "connected", problem)

    def connect(self, folder: Path, replace: bool = False) -> None:
        """An MCP file that cannot be changed does not hold back the models. It is raised once they are written or, if
        it is the one that all editors share, only noted in `problems`."""
        folder = _user_folder(folder)
        self.home.config.check()
        self.home.state.check()
        with self._editing(folder) as scaffolds:
            self._repairs.clear()
            files, skipped = [], []
            for entry in entries_of(folder):
                try:
                    file = self._open(entry)
                    file.add(self.home, scaffolds, replace)
                    files.append(file)
                except AddiError as error:
                    if not files:
                        raise
                    skipped.append((entry, error))
            self._record(folder, scaffolds, connected=True)
            for file in reversed(files):  # `status` goes by the first, so a crash never shows half a connection.
                file.save()
        for entry, problem in skipped:
            self.problems[str(folder)] = problem
            if not entry.shared:
                raise problem

    def disconnect(self, folder: Path) -> bool:
        """Whether there was an entry to remove."""
        folder = folder if str(folder) in self.home.state.value.editors else _user_folder(folder)
        with self._editing(folder) as scaffolds:
            others = set(self.home.state.value.editors) - {str(folder)}
            files, errors, shared = [], [], Path(self.home.state.value.shared_server)
            for entry in (e for e in entries_of(folder) if not (e.shared and (others or e.path == shared))):
                try:
                    files.append(self._open(entry))
                except AddiError as error:
                    errors.append(error)
            ours = [file for file in files if file.found and not file.is_foreign]
            for file in ours:
                file.remove(scaffolds)
            self._record(folder, scaffolds, connected=bool(errors) and str(folder) in self.home.state.value.editors)
            if errors:
                raise errors[0]
            if not ours:
                files[0].refuse_foreign()
        return bool(ours)

    def share(self, path: Path | None, replace: bool = False) -> None:
        """Gives Copilot CLI the MCP entry in this file, or in none. One that an editor uses stays."""
        with self._editing(Path(self.home.state.value.shared_server)) as scaffolds:
            old, editors = self.home.state.value.shared_server, self.home.state.value.editors
            used = {path, *(entry.path for folder in editors for entry in entries_of(Path(folder)))}
            if old and Path(old) not in used:
                file = self._open(CopilotServer(Path(old)))
                if file.found and not file.is_foreign:
                    file.remove(scaffolds)
            new = path and self._open(CopilotServer(path))
            if new:
                new.add(self.home, scaffolds, replace)
            self.home.set_state(shared_server=str(path or ""), scaffolds=scaffolds)
            if new:
                new.save()

    def recheck(self) -> None:
        """Follows changes to the editors' files. VS Code, or Settings Sync, can write back what it read earlier."""
        if (stamps := set(map(stamp_of, self.files()))) != self._stamps:
            self._stamps, self._is_current = stamps, False
            self.sync()

    def sync(self) -> None:
        """Brings connected editors up to date. An entry that the user has removed in VS Code stays removed."""
        config, state, tried = self.home.config, self.home.state, None
        if getattr(self._busy, "editing", False):  # Connect changes the state, which calls this.
            return
        # A damaged config has its last good copy stand in. Updating one editor can bring to light a newer change.
        while not state.problem:
            if not (state.value.editors or state.value.shared_server):
                return
            inputs = (config.value, state.value.port, state.value.token, state.value.lessons, self.home.catalog.value)
            if inputs == tried or (inputs == self._inputs and self._is_current):
                return
            if inputs != self._inputs:
                self._repairs.clear()
            self._inputs, self._is_current, tried = inputs, True, inputs
            for folder in self._entries():
                try:
                    self._update(Path(folder))
                except AddiError as error:
                    log.warning("%s", error)
                    self.problems[folder], self._is_current = error, False

    def _entries(self) -> dict[str, list[EditorEntry]]:
        """By each editor's folder, and by the file that Copilot CLI is connected through."""
        state = self.home.state.value
        entries = {folder: entries_of(Path(folder)) for folder in state.editors}
        if state.shared_server:
            entries[state.shared_server] = [CopilotServer(Path(state.shared_server))]
        return entries

    def _update(self, folder: Path) -> None:
        """A file that cannot be updated does not hold back the others."""
        errors = []
        with self._editing(folder):
            for entry in self._entries().get(str(folder), ()):
                try:
                    file = self._open(entry)
                    file.refuse_foreign()
                    if file.found:
                        self._repair(file, file.found[1])
                except AddiError as error:
                    errors.append(error)
            if errors:
                raise errors[0]

    def _repair(self, file: EntryFile, old: JsonNode) -> None:
        file.entry.note(self.home, old.value)
        file.update(self.home)
        if file.is_changed:
            if self._repairs[wrong := (file.entry.path, old.text[old.value_start : old.end])] >= MOST_REPAIRS:
                phrase = Phrase(
                    "Another program keeps changing Addi's entry in {path}. Quit any other Addi, then press Connect.",
                    path=file.entry.path,
                )
                raise AddiError("contested_entry", phrase)
            file.save()
            self._repairs[wrong] += 1

    def _open(self, entry: EditorEntry) -> EntryFile:
        return EntryFile(entry, self.home.state.value.installation)

    @contextmanager
    def _editing(self, folder: Path) -> Iterator[dict[str, Scaffold]]:
        with locked(self.home.paths.state / "editors.lock"):
            self._busy.editing = True
            try:
                self.home.refresh()
                yield dict(self.home.state.value.scaffolds)
            finally:
                self._busy.editing = False
        self.problems.pop(str(folder), None)

    def _record(self, folder: Path, scaffolds: dict[str, Scaffold], connected: bool) -> None:
        with self.home.state.edit() as state:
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
