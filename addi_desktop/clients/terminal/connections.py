"""Connects terminal agents, keeps their files current, and disconnects them."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from addi_desktop.clients.editing.claims import ClaimedText
from addi_desktop.clients.editing.file import FileRecord, UserFile, WrittenMeanwhile
from addi_desktop.clients.editing.safe import Safe
from addi_desktop.clients.editing.text import dotted
from addi_desktop.clients.terminal.agent import Setup, TerminalAgent, path_in
from addi_desktop.clients.terminal.claude import ClaudeCode
from addi_desktop.clients.terminal.codex import Codex
from addi_desktop.clients.terminal.copilot import CopilotCli
from addi_desktop.clients.terminal.draft import AgentDraft, AgentRecord
from addi_desktop.clients.terminal.opencode import OpenCode
from addi_desktop.clients.vscode.connections import Connections
from addi_desktop.config.home import Home
from addi_desktop.config.store import Document, Store
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import locked, read_optional, stamp_of, write_atomic

log = logging.getLogger(__name__)

AGENTS = {agent.name: agent for agent in (ClaudeCode(), Codex(), OpenCode(), CopilotCli())}
MOST_TRIES = 5


class AgentRecords(Document):
    agents: dict[str, AgentRecord] = Field(default_factory=dict)


class AgentStatus(NamedTuple):
    """`model` is empty unless the agent asks Addi for one."""

    agent: TerminalAgent
    file: Path
    state: Literal["connected", "disconnected", "error"]
    model: str = ""
    problem: AddiError | None = None


class AgentConnections:
    """`problems` holds, by name, why the last update did not reach an agent. The methods block."""

    def __init__(self, home: Home, editors: Connections) -> None:
        self.home, self._editors = home, editors
        self.store = Store(AgentRecords, home.paths.state / "agents.json", home.paths.state, restores=True)
        self.problems: dict[str, AddiError] = {}
        self._seen: object = None
        self._busy = threading.local()

    @property
    def connected(self) -> dict[TerminalAgent, AgentRecord]:
        return {agent: record for name, agent in AGENTS.items() if (record := self.store.value.agents.get(name))}

    def files(self) -> set[Path]:
        """Those in which a model may be switched, and the targets of any that are links."""
        paths = [Path(next(iter(record.files))) for record in self.connected.values()]
        return {*paths, *(Path(os.path.realpath(path)) for path in paths)}

    def models(self) -> list[str]:
        """The ids to choose from."""
        return [model.public_id for _, model in self.home.config.value.offered_models() if model.is_user_selectable]

    def suggested(self) -> str:
        """For an agent that is given no model: the first provider's default one, or the first that has tools."""
        for provider in self.home.config.value.providers:
            for model in sorted(provider.models, key=lambda model: model.id != provider.default_model):
                if provider.enabled and model.is_user_selectable and self.home.knowledge.facts(provider, model).tools:
                    return model.public_id
        return next(iter(self.models()), "")

    def statuses(self) -> list[AgentStatus]:
        """Of those that are found or connected."""
        return [self.status(agent) for agent in AGENTS.values() if agent in self.connected or agent.is_found()]

    def status(self, agent: TerminalAgent) -> AgentStatus:
        if not (record := self.connected.get(agent)):
            return AgentStatus(agent, agent.files()[0], "disconnected")
        model, problem = record.model, self.problems.get(agent.name)
        try:
            draft = AgentDraft(self.home, agent, record)
            model = ""
            if record.is_leaving:
                raise AddiError("leaving", Phrase("Disconnect did not finish. Try it again."))
            draft.refuse_overridden()
            model = draft.asked or (record.model if agent.has_aliases else "")
            if model and not Setup(self.home, model).model:
                phrase = Phrase("Addi no longer offers {model}. Choose another model.", model=model)
                raise AddiError("model_not_found", phrase)
        except AddiError as error:
            problem = error
        return AgentStatus(agent, Path(next(iter(record.files))), "error" if problem else "connected", model, problem)

    def connect(self, agent: TerminalAgent, model: str = "", replace: bool = False) -> list[AddiError]:
        """All or nothing, but for the MCP entry shared with VS Code. Returns what the user should hear of."""
        self.home.refresh()
        self.home.config.check()
        self.home.state.check()
        if model:
            self.home.find(model)
        with self._editing(agent):
            old, paths, notes = self.connected.get(agent), [str(path) for path in agent.files()], []
            if old and list(old.files) != paths and any(map(path_in, agent.variables)):
                notes, model, old = self._leave(agent), model or old.model, None
            record = AgentRecord(model=old.model if old else "")
            record.files = old.files if old else {path: FileRecord() for path in paths}

            def taken() -> AgentDraft:
                draft = AgentDraft(self.home, agent, record, model)
                if not draft.setup.model:
                    draft = AgentDraft(self.home, agent, record, self._first_model())
                draft.change(ClaimedText.take)
                return draft

            try:
                self._apply(taken)
            except AddiError:
                if not old and agent in self.connected:
                    with suppress(AddiError):
                        self._leave(agent)
                raise
            finally:
                self._tidy()
        try:
            if agent.shared_file:
                self._editors.share(Path(next(iter(record.files))).with_name(agent.shared_file), replace)
        except AddiError as error:
            notes.append(error)
        return notes

    def switch(self, agent: TerminalAgent, model: str) -> None:
        """Changes its model and what depends on that, and none of the user's other changes."""
        self.home.find(model)

        def switched() -> AgentDraft:
            draft = AgentDraft(self.home, agent, self.connected[agent], model)
            draft.switch()
            return draft

        with self._editing(agent):
            if (record := self.connected.get(agent)) and not record.is_leaving:
                self._apply(switched)

    def disconnect(self, agent: TerminalAgent) -> list[AddiError]:
        """Returns what the user should hear of."""
        self.home.refresh()
        with self._editing(agent):
            try:
                notes = self._leave(agent) if agent in self.connected else []
            finally:
                self._tidy()
        return notes

    def sync(self) -> None:
        """Follows changes in Addi, and a model that was switched inside an agent."""
        if getattr(self._busy, "editing", False):  # Connect changes the state, which calls this.
            return
        self.store.refresh()
        home, state = self.home, self.home.state.value
        if not self.connected or home.state.problem or self.store.problem:
            return
        inputs = (home.config.value, state.port, state.token, state.lessons, home.catalog.value, self.store.value)
        # Claude Code's second file can be large, and changes all the time.
        stuck = (record for agent, record in self.connected.items() if agent.name in self.problems)
        stamps = set(map(stamp_of, (*self.files(), *(Path(path) for record in stuck for path in record.files))))
        if (inputs, stamps) == self._seen:
            return
        self._seen = inputs, stamps
        for agent in self.connected:
            try:
                self._update(agent)
            except AddiError as error:
                if str(error) != str(self.problems.get(agent.name)):
                    log.warning("%s", error)
                self.problems[agent.name] = error

    def _update(self, agent: TerminalAgent) -> None:
        def followed() -> AgentDraft | None:
            if not (record := self.connected.get(agent)) or record.is_leaving:
                return None
            (draft := AgentDraft(self.home, agent, record)).follow()
            self._write_token(draft)
            return draft if draft.is_changed else None

        if followed():  # The lock may be held by a Connect that waits for the keyring.
            with self._editing(agent):
                self._apply(followed)
        self.problems.pop(agent.name, None)

    def _apply(self, prepare: Callable[[], AgentDraft | None]) -> None:
        """The record goes first, so that a crash loses no replaced value. The file that selects Addi goes last."""
        for tries_left in reversed(range(MOST_TRIES)):
            if not (draft := prepare()):
                return
            self._write_token(draft)
            try:
                self._record(draft.agent, draft.recorded(is_saved=False))
                for file in reversed(draft.files):
                    file.save()
                self._record(draft.agent, draft.recorded(is_saved=True))
                return
            except WrittenMeanwhile:
                if not tries_left:
                    raise

    def _leave(self, agent: TerminalAgent) -> list[AddiError]:
        """A file that cannot be read or written does not hold back the others."""
        record, errors, notes = self.connected[agent], list[AddiError](), []
        with suppress(AddiError):
            record = AgentDraft(self.home, agent, record).recorded(is_saved=True)
        record = record.model_copy(update={"is_leaving": True}, deep=True)
        try:
            if agent.shared_file:
                self._editors.share(None)
        except AddiError as error:
            errors.append(error)
        for index, (path, known) in enumerate(record.files.items()):
            try:
                notes += self._give_back(Path(path), known, index in agent.locked)
                record.files[path] = FileRecord()
            except AddiError as error:
                errors.append(error)
        self._record(agent, record if errors else None)
        if errors:
            raise errors[0]
        return notes

    def _give_back(self, path: Path, known: FileRecord, has_lock: bool) -> list[AddiError]:
        for tries_left in reversed(range(MOST_TRIES if known.claims else 0)):
            file = UserFile(path, known, Safe(self.home), has_lock=has_lock)
            with file.reading():
                file.keys.release_others(())
            try:
                file.save()
            except WrittenMeanwhile:
                if tries_left:
                    continue
                raise
            return [_lost(dotted(key), path) for key in file.keys.lost]
        return []

    def _first_model(self) -> str:
        if model := self.suggested():
            return model
        raise AddiError("no_model", Phrase("Addi has no model to offer yet. Add one on the Models page first."))

    def _write_token(self, draft: AgentDraft) -> None:
        file, token = draft.setup.token_file, draft.setup.token.encode()
        if draft.agent.reads_token_file and read_optional(file) != token:
            write_atomic(file, token, private=True)

    def _record(self, agent: TerminalAgent, record: AgentRecord | None) -> None:
        with self.store.edit() as records:
            records.agents.pop(agent.name, None)
            if record:
                records.agents[agent.name] = record

    def _tidy(self) -> None:
        """Erases the secrets that no file is owed any more. If the keyring is locked, the next time does."""
        files = (file for record in self.store.value.agents.values() for file in record.files.values())
        with suppress(AddiError):
            Safe(self.home).keep_only({claim.secret for file in files for claim in file.claims})

    @contextmanager
    def _editing(self, agent: TerminalAgent) -> Iterator[None]:
        with locked(self.home.paths.state / "agents-edit.lock"):
            self._busy.editing = True
            try:
                self.store.refresh()
                self.store.check()
                yield
            finally:
                self._busy.editing = False
        self.problems.pop(agent.name, None)


def _lost(field: str, path: Path) -> AddiError:
    phrase = Phrase(
        "The keyring no longer has the earlier value of {field}. Enter it in {path} again.", field=field, path=path
    )
    return AddiError("secret_lost", phrase)
