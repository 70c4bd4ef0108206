"""One change to an agent's files, worked out before anything is written."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from addi_desktop.clients.editing.claims import ClaimedText, Setting
from addi_desktop.clients.editing.file import FileRecord, UserFile
from addi_desktop.clients.editing.safe import Safe
from addi_desktop.clients.editing.text import dotted
from addi_desktop.clients.terminal.agent import Setup, TerminalAgent
from addi_desktop.config.home import Home
from addi_desktop.config.store import Stored
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase


class AgentRecord(Stored):
    model: str = ""
    #: By path, in the agent's order. The app may not have the variables that led to them.
    files: dict[str, FileRecord] = Field(default_factory=dict)
    #: Disconnect could not finish, and nothing is kept current any more.
    is_leaving: bool = False


class AgentDraft:
    """An agent's files in memory, and what Addi wants in them. A model chosen inside the agent stands."""

    def __init__(self, home: Home, agent: TerminalAgent, record: AgentRecord, model: str = "") -> None:
        self.agent, self.record, safe = agent, record, Safe(home)
        self.files = [
            UserFile(Path(path), known, safe, index in agent.private, index in agent.locked)
            for index, (path, known) in enumerate(record.files.items())
        ]
        texts = [file.keys.text for file in self.files]
        self.asked = agent.model_in(texts[0])
        found = Setup(home, self.asked or record.model)
        self.setup = Setup(home, model) if model else found
        if not (model or self.setup.model) and self.asked:
            self.setup = Setup(home, record.model)
        for file, settings in zip(self.files, agent.settings(found, texts), strict=True):
            file.keys.adopt(settings)
        self.settings = agent.settings(self.setup, texts)

    def change(self, edit: Callable[[ClaimedText, list[Setting]], None]) -> None:
        for file, settings in zip(self.files, self.settings, strict=True):
            with file.reading():
                edit(file.keys, settings)

    def switch(self) -> None:
        self.refuse_overridden()
        self.change(ClaimedText.choose)
        self.follow()

    def follow(self) -> None:
        """With its model gone, an agent is not given another: prompts go only where the user said."""
        has_model = self.setup.model is not None

        def edit(keys: ClaimedText, settings: list[Setting]) -> None:
            keys.follow(settings)
            if not keys.overridden():
                keys.release_others(
                    settings, lambda c: not (c.secret or c.is_vital) and (has_model or c.kind == "entry")
                )

        self.change(edit)

    def refuse_overridden(self) -> None:
        for file, settings in zip(self.files, self.settings, strict=True):
            for path in file.keys.overridden(settings):
                phrase = Phrase(
                    "{field} in {path} has been changed since Connect. Connect again to use Addi, or disconnect.",
                    field=dotted(path),
                    path=file.path,
                )
                raise AddiError("overridden", phrase)

    def recorded(self, is_saved: bool) -> AgentRecord:
        files = {str(file.path): file.record(is_saved) for file in self.files}
        model = self.setup.model.id if self.setup.model else self.record.model
        return self.record.model_copy(update={"model": model, "files": files})

    @property
    def is_changed(self) -> bool:
        return any(file.is_changed for file in self.files) or self.recorded(True) != self.record
