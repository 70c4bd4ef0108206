"""What belongs to this machine alone: state.json, owner-only and never synced."""

import secrets
from typing import Any

from pydantic import Field, model_validator

from addi_desktop.config.store import Document, Stored
from addi_desktop.config.types import Model, Provider

DEFAULT_PORT = 23340
#: Headers in the entries that Connect writes: whose entry it is, and the token for builds that drop `Authorization`.
INSTALLATION_HEADER = "X-Addi-Installation"
TOKEN_HEADER = "X-Addi-Token"
BEFORE_IMPORT = "config.before-import"


def new_token() -> str:
    return f"addi-{secrets.token_urlsafe(32)}"


def slot_of(provider_id: str, origin: str) -> str:
    """What a grant is stored under, in the state and in the keychain."""
    return f"{provider_id} {origin}"


class Grant(Stored):
    """How this machine reaches one provider at one origin. It describes the secrets and holds none."""

    provider_id: str
    origin: str
    names: list[str] = Field(default_factory=list)
    in_key_file: bool = False
    revision: str = ""
    key_hint: str = ""
    #: One for each key, in order, if any has one.
    key_labels: list[str] = Field(default_factory=list, exclude_if=lambda labels: not labels)
    key_variable: str = ""
    proxy: str = ""

    @property
    def slot(self) -> str:
        return slot_of(self.provider_id, self.origin)


class Pending(Stored):
    """A change to one slot, not yet moved into place. It is in force once the config has its `revision`."""

    revision: str
    grant: Grant | None
    #: Which keychain the two fields below are about.
    in_key_file: bool = False
    #: The entry in which the new secrets wait, if there are any.
    waiting: str = ""
    #: Whether it removes the slot's secrets.
    clears: bool = False
    #: It is in force for as long as the config lacks the revision instead. Only version 1 leaves these.
    undoes: bool = False


class LastImport(Stored):
    """What undoing it needs, beside the earlier config in `file`."""

    #: The providers that it added, changed or removed.
    ids: list[str]
    #: How it left each that it did not remove. 0.1.0 made one `digest` of them all.
    digests: dict[str, str] = Field(default_factory=dict)
    digest: str = ""
    #: Those whose grants it changed. The earlier ones are kept under the id `spare`.
    kept: list[str]
    #: Those that it removed. Their grants stay where they were.
    dropped: list[str] = Field(default_factory=list)
    #: Those that had grants here without being in the config, as after another computer deleted them.
    unlisted: list[str] = Field(default_factory=list)
    #: The settings that it changed, as it left them.
    settings: dict[str, Any] = Field(default_factory=dict)
    #: Keeps its file and its spare ids apart from those of the import before, which holds until this one counts.
    tag: str = ""

    @property
    def file(self) -> str:
        return f"{BEFORE_IMPORT}{self.tag}.json"

    @property
    def held(self) -> set[str]:
        """The ids that have secrets only for the sake of undoing it."""
        return {*self.dropped, *map(self.spare, self.kept)}

    def spare(self, provider_id: str) -> str:
        return f"{provider_id}~before-import{self.tag}"


class NextImport(Stored):
    """What becomes the last import once the config has `revision`. An undo leaves none."""

    revision: str
    record: LastImport | None


class Scaffold(Stored):
    """What Connect added to one of VS Code's files only to have a place for Addi's entry."""

    text: str = ""
    new_file: bool = False


class ModelList(Stored):
    """The models that Addi last offered in one of VS Code's files, and those of them that it leaves out."""

    ids: list[str] = Field(default_factory=list)
    removed_by_user: list[str] = Field(default_factory=list)


class Lesson(Stored):
    """A quirk that a provider's rejections showed, with its evidence. Times are in seconds since the epoch."""

    quirk: str
    value: Any = True
    #: What the requests that needed it had in common. It holds only for requests like them.
    when: dict[str, bool] = Field(default_factory=dict)
    #: The provider's, with secrets masked.
    words: str = ""
    learned: float = 0
    #: When a request last showed that it is needed.
    tested: float = 0
    #: Only one request has needed it so far, so it is not in force.
    suspected: bool = False


class Lessons(Stored):
    """Those about one model."""

    entries: list[Lesson] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _from_repairs(cls, stored: Any) -> Any:
        """0.1.0 stored `repairs`, with no evidence. Having never been tested, they are due for that at once."""
        if not (isinstance(stored, dict) and isinstance(stored.get("repairs"), dict)):
            return stored
        untested = [
            {"quirk": name, "value": one}
            for name, value in stored["repairs"].items()
            for one in ([[item] for item in value] if isinstance(value, list) else [value])
        ]
        return {"entries": [*untested, *stored.get("entries", ())]}


class State(Document):
    """`deleted` lists providers whose secrets are kept only for as long as the deletion can be undone."""

    version: int = 2
    installation: str = Field(default_factory=lambda: secrets.token_hex(8))
    token: str = Field(default_factory=new_token, min_length=16)
    port: int = Field(default=DEFAULT_PORT, ge=1, le=65535)
    synced_folder: str = ""
    #: How long statistics were last to be kept. While the config is synced: the longest since the user set that here.
    stats_days: int | None = None
    #: The config was missing while an editor was connected, and has had no provider since.
    config_lost: bool = False
    start_hidden: bool = False
    #: Read these two through `Grants`, which knows the ones in force.
    grants: dict[str, Grant] = Field(default_factory=dict)
    pending: dict[str, Pending] = Field(default_factory=dict)
    deleted: list[str] = Field(default_factory=list)
    #: Every provider that the user has deleted here. An export may replace a backup that has their keys.
    given_up: list[str] = Field(default_factory=list)
    #: Models that were hidden already when they were hidden along with others, by provider id and sid.
    hidden_before: list[tuple[str, str]] = Field(default_factory=list)
    last_import: LastImport | None = None
    next_import: NextImport | None = None
    editors: list[str] = Field(default_factory=list)
    scaffolds: dict[str, Scaffold] = Field(default_factory=dict)
    model_lists: dict[str, ModelList] = Field(default_factory=dict)
    #: The MCP file through which Copilot CLI is connected. VS Code may have its entry there too.
    shared_server: str = ""
    #: The keychain's entries for secrets that Connect took out of agents' files, and whether each is in the key file.
    replaced_secrets: dict[str, bool] = Field(default_factory=dict)
    #: By editor: the command that installed the companion extension there, and the version that it installed.
    extensions: dict[str, tuple[str, str]] = Field(default_factory=dict)
    last_editor_call: float | None = None
    lessons: dict[str, Lessons] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, raw: Any) -> Any:
        return _from_version_1(raw) if isinstance(raw, dict) and raw.get("version") == 1 else raw

    @property
    def awaited_revisions(self) -> set[str]:
        """Those that decide whether a change that is not yet settled counts. A merge must not drop them."""
        return {change.revision for change in (*self.pending.values(), self.next_import) if change}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def learned(self, provider: Provider, model: Model) -> list[Lesson]:
        """The lessons in force."""
        lessons = self.lessons.get(lesson_key(provider, model))
        return [lesson for lesson in lessons.entries if not lesson.suspected] if lessons else []


class _Unfinished(Stored):
    revision: str
    before: Grant | None = None
    changes_secrets: bool = False
    had_secrets: bool = False


class _Version1(Stored):
    grants: dict[str, Grant] = Field(default_factory=dict)
    unfinished: dict[str, _Unfinished] = Field(default_factory=dict)


def _from_version_1(raw: dict[str, Any]) -> dict[str, Any]:
    """Its saves wrote in place and set the earlier values aside. Putting those back is a pending change."""
    old = _Version1.model_validate(raw)
    pending = {
        slot: Pending(
            revision=save.revision,
            grant=save.before,
            in_key_file=old.grants[slot].in_key_file,
            waiting=f"{slot} before" if save.had_secrets else "",
            clears=save.changes_secrets and not save.had_secrets,
            undoes=True,
        )
        for slot, save in old.unfinished.items()
        if slot in old.grants
    }
    return {name: value for name, value in raw.items() if name != "unfinished"} | {"version": 2, "pending": pending}


def lesson_key(provider: Provider, model: Model) -> str:
    """A lesson holds for one upstream model at one address, over one protocol."""
    return f"{provider.id} {provider.api_endpoint} {provider.wire or provider.provider_type} {model.id}"
