"""What belongs to this machine alone: state.json, owner-only and never synced."""

import secrets
from typing import Any

from pydantic import Field

from addi_desktop.config.store import Document, Stored
from addi_desktop.config.types import Model, Provider

DEFAULT_PORT = 23340
#: Headers in the entries that Connect writes: whose entry it is, and the token for builds that drop `Authorization`.
INSTALLATION_HEADER = "X-Addi-Installation"
TOKEN_HEADER = "X-Addi-Token"


def before_import(provider_id: str) -> str:
    """The id under which the secrets that an import replaced are kept, until the next one."""
    return f"{provider_id}~before-import"


def new_token() -> str:
    return f"addi-{secrets.token_urlsafe(32)}"


class Grant(Stored):
    """How this machine reaches one provider at one origin. It describes the secrets and holds none."""

    provider_id: str
    origin: str
    names: list[str] = Field(default_factory=list)
    in_key_file: bool = False
    revision: str = ""
    key_hint: str = ""
    key_variable: str = ""
    proxy: str = ""


class Unfinished(Stored):
    """A change to one grant and its secrets. It holds only if the config has this `revision`."""

    revision: str
    before: Grant | None = None
    changes_secrets: bool = False
    had_secrets: bool = False


class LastImport(Stored):
    """The providers that it changed, those whose earlier secrets are kept, and a digest of how it left them."""

    ids: list[str]
    kept: list[str]
    digest: str


class Scaffold(Stored):
    """What Connect added to one of VS Code's files only to have a place for Addi's entry."""

    text: str = ""
    new_file: bool = False


class Lessons(Stored):
    """What a provider's rejections showed about one model: repairs by name, with their values."""

    repairs: dict[str, Any] = Field(default_factory=dict)


class State(Document):
    """`deleted` lists providers whose secrets are kept only for as long as the deletion can be undone."""

    installation: str = Field(default_factory=lambda: secrets.token_hex(8))
    token: str = Field(default_factory=new_token, min_length=16)
    port: int = Field(default=DEFAULT_PORT, ge=1, le=65535)
    synced_folder: str = ""
    start_hidden: bool = False
    grants: dict[str, Grant] = Field(default_factory=dict)
    unfinished: dict[str, Unfinished] = Field(default_factory=dict)
    deleted: list[str] = Field(default_factory=list)
    last_import: LastImport | None = None
    editors: list[str] = Field(default_factory=list)
    scaffolds: dict[str, Scaffold] = Field(default_factory=dict)
    last_editor_call: float | None = None
    lessons: dict[str, Lessons] = Field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def learned(self, provider: Provider, model: Model) -> dict[str, Any]:
        lessons = self.lessons.get(lesson_key(provider, model))
        return lessons.repairs if lessons else {}


def lesson_key(provider: Provider, model: Model) -> str:
    """A lesson holds for one upstream model at one address, over one protocol."""
    return f"{provider.id} {provider.api_endpoint} {provider.wire or provider.provider_type} {model.id}"
