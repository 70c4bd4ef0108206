"""What config.json holds. Field names are the Addi extension's."""

import re
import uuid
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from addi_desktop.catalog.types import WireName as WireName
from addi_desktop.config.endpoints import clean_endpoint, visible
from addi_desktop.config.parsing import MAX_TOKENS, clean_headers
from addi_desktop.config.store import Document, Stored
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

ProviderType = Literal["generic", "openai", "anthropic", "google", "deepseek", "zhipu-ai", "minimax"]
Source = Literal["listed", "measured", "assumed", "typed", "learned"]


def new_id() -> str:
    return str(uuid.uuid4())


def required(text: str) -> str:
    if not (text := visible(text)):
        raise InvalidInput(Phrase("This cannot be empty."))
    if re.search(r"[\x00-\x1f]", text):
        raise InvalidInput(Phrase("This must be one line."))
    return text


Name = Annotated[str, AfterValidator(required)]
Tokens = Annotated[int, Field(ge=1, le=MAX_TOKENS)]
Dollars = Annotated[float, Field(ge=0, le=1_000_000)]
#: A secret value is stored as `****`, and the vault holds the real one.
Headers = Annotated[dict[str, str], BeforeValidator(lambda h: clean_headers(h) if isinstance(h, dict) else h)]


class Origin(Stored):
    """Where a figure or a tick came from."""

    source: Source
    evidence: str = ""


class ScrubSettings(Stored):
    """The output guard. Patterns and flags are JavaScript's."""

    enabled: bool = False
    patterns: list[str] = Field(default_factory=list)
    strategy: Literal["retry", "stop"] = "retry"
    flags: str = "g"
    tool_name_group: int | None = Field(default=None, ge=0)


class Capabilities(Stored):
    image_input: bool = False
    tool_calling: bool = True
    reasoning: bool = False
    scrub_settings: ScrubSettings | None = None


class Price(Stored):
    """US dollars for a million tokens. Cached input costs as much as other input unless it has its own price."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None


class Model(Stored):
    """`id` goes to the provider, `public_id` is what clients ask for, and `sid` identifies it within its provider."""

    id: Name
    sid: str = ""
    public_id: str = ""
    name: str = ""
    family: str = "Addi"
    version: str = "1.0.0"
    max_input_tokens: Tokens | None = None
    max_output_tokens: Tokens | None = None
    context_window: Tokens | None = None
    capabilities: Capabilities = Field(default_factory=Capabilities)
    origins: dict[str, Origin] = Field(default_factory=dict)
    reasoning_efforts: list[str] = Field(default_factory=list)
    streaming: bool = True
    rescue_tool_calls: bool = True
    is_user_selectable: bool = True
    extra_header: Headers = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    price: Price | None = None

    @property
    def title(self) -> str:
        return self.name or self.id


class Provider(Stored):
    id: Name = Field(default_factory=new_id)
    name: Name
    provider_type: ProviderType = "generic"
    wire: WireName | None = None
    description: str = ""
    website: str = ""
    #: Empty only if an imported file gave none.
    api_endpoint: Annotated[str, AfterValidator(lambda text: text and clean_endpoint(text))]
    has_api_key: bool = False
    default_model: str = ""
    extra_header: Headers = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    models: list[Model] = Field(default_factory=list)

    @model_validator(mode="after")
    def _holds_no_key(self) -> Self:
        if (self.model_extra or {}).get("apiKey"):
            raise InvalidInput(Phrase("apiKey does not belong in this file; enter keys in the app or import them"))
        return self

    def model(self, sid: str) -> Model | None:
        return next((model for model in self.models if model.sid == sid), None)


class Settings(Stored):
    default_input_tokens: Tokens = 128_000
    default_output_tokens: Tokens = 8192
    stall_seconds: int = Field(default=300, ge=1, le=86_400)
    language: Literal["system", "en", "zh_CN"] = "system"
    theme: Literal["system", "light", "dark"] = "system"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    stats_days: int = Field(default=90, ge=1, le=3650)
    sort_by: Literal["none", "name", "input", "output"] = "none"
    sort_target: Literal["both", "providers", "models"] = "both"


class Config(Document):
    """`revisions` names the latest saves, which tells a newer version of a synced file from a conflicting one."""

    providers: list[Provider] = Field(default_factory=list)
    settings: Settings = Field(default_factory=Settings)
    revisions: list[str] = Field(default_factory=list)

    def provider(self, provider_id: str) -> Provider | None:
        return next((provider for provider in self.providers if provider.id == provider_id), None)

    def all_models(self) -> Iterator[tuple[Provider, Model]]:
        return ((provider, model) for provider in self.providers for model in provider.models)

    @cached_property
    def _by_public_id(self) -> dict[str, tuple[Provider, Model]]:
        return {model.public_id: (provider, model) for provider, model in self.all_models()}

    def find(self, public_id: str) -> tuple[Provider, Model] | None:
        """Only for snapshots: the index does not follow edits to a draft."""
        return self._by_public_id.get(public_id)

    @model_validator(mode="after")
    def _assign_ids(self) -> Self:
        """Gives each model the ids that it lacks, the same ones every time, and never changes one already given."""
        if len({provider.id for provider in self.providers}) < len(self.providers):
            raise InvalidInput(Phrase("two providers have the same id"))
        taken = {model.public_id for _, model in self.all_models()}
        seen = {""}
        for provider in self.providers:
            sids = {""}
            for index, model in enumerate(provider.models):
                if model.public_id in seen:
                    model.public_id = _free_id(model.id, provider.name, taken)
                if model.sid in sids:
                    model.sid = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{model.public_id} {index}"))
                taken.add(model.public_id)
                seen.add(model.public_id)
                sids.add(model.sid)
        return self


def _free_id(upstream: str, provider_name: str, taken: set[str]) -> str:
    qualified = f"{upstream}@{'-'.join(provider_name.lower().split())}"
    candidate, number = qualified if upstream in taken else upstream, 1
    while candidate in taken:
        number += 1
        candidate = f"{qualified}-{number}"
    return candidate
