"""What each agent's module declares, and what it is given to do so."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from addi_desktop.clients.editing.claims import Setting
from addi_desktop.clients.editing.text import SettingsText
from addi_desktop.config.facts import Facts
from addi_desktop.config.home import Home
from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Model, Provider, WireName


class AgentModel(NamedTuple):
    id: str
    provider: Provider
    facts: Facts
    wire: WireName
    takes_images: bool

    @property
    def title(self) -> str:
        name = self.facts.name.value
        return name if self.id == self.facts.model.id else f"{name} ({self.provider.name})"


class Setup:
    """`model` is the agent's own. It is None once Addi no longer has it."""

    def __init__(self, home: Home, model_id: str) -> None:
        self._home, state = home, home.state.value
        self.paths, self.url, self.token = home.paths, state.url, state.token
        self.token_file = home.paths.state / "token"
        found = home.config.value.find(model_id)
        self.model = self._describe(*found) if found and found[0].enabled else None

    @cached_property
    def models(self) -> list[AgentModel]:
        """Those for an agent's own list: the ones that are not hidden, and its own."""
        own = self.model and self.model.id
        offered = self._home.config.value.offered_models()
        return [self._describe(p, model) for p, model in offered if model.is_user_selectable or model.public_id == own]

    def mcp_url(self, old: Any) -> str:
        """A `?workspace=` that the user has added stays."""
        _, mark, query = str(old).partition("?workspace=")
        return f"{self.url}/mcp{mark}{query}"

    def _describe(self, provider: Provider, model: Model) -> AgentModel:
        knowledge = self._home.knowledge
        facts, wire = knowledge.facts(provider, model), wire_of(knowledge.served_by(provider, model))
        return AgentModel(model.public_id, provider, facts, wire, knowledge.takes_images(facts))


class TerminalAgent(ABC):
    """It has one or more files, always in the same order. The first names its model."""

    #: `name` is that of its program too, and `title` is also what Activity calls it.
    name: str
    title: str
    #: The environment variables that move its files.
    variables: tuple[str, ...]
    #: By position: the files that get the token itself, and those that it guards with a lock.
    private: tuple[int, ...] = ()
    locked: tuple[int, ...] = ()
    reads_token_file = False
    #: Whether a model that `model_in` does not name is Addi's all the same.
    has_aliases = False
    #: The name of the file beside its first whose MCP entry it shares with VS Code.
    shared_file = ""

    @abstractmethod
    def files(self) -> list[Path]: ...

    @abstractmethod
    def model_in(self, text: SettingsText) -> str | None:
        """The id that it asks Addi for, if its first file names one."""

    @abstractmethod
    def settings(self, setup: Setup, texts: Sequence[SettingsText]) -> list[list[Setting]]:
        """For each file."""

    def is_found(self) -> bool:
        """The app may have a shorter `PATH` than a terminal."""
        return os.path.exists(self.trace()) or bool(shutil.which(self.name))  # noqa: PTH110 - it never raises.

    def trace(self) -> Path:
        """What it leaves once it has run."""
        return self.files()[0].parent


def path_in(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.abspath(os.path.expanduser(value))) if value else None  # noqa: PTH100, PTH111 - links stay.


def after_prefix(model: Any) -> str | None:
    """For agents that name a model by its provider and its id."""
    return model.removeprefix("addi/") if isinstance(model, str) and model.startswith("addi/") else None
