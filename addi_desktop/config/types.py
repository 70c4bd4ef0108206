"""What config.json holds. Field names are the Addi extension's."""

import re
import uuid
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    computed_field,
    field_serializer,
    model_validator,
)

from addi_desktop.catalog.types import WireName as WireName
from addi_desktop.config.endpoints import clean_endpoint, visible
from addi_desktop.config.links import Directory, Link, link_to, typed_name, typed_names
from addi_desktop.config.parsing import MAX_TOKENS, clean_headers
from addi_desktop.config.store import Document, Stored
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

ProviderType = Literal["generic", "openai", "anthropic", "google", "deepseek", "zhipu-ai", "minimax"]
Currency = Literal["USD", "CNY"]
#: The catalogue's values are looked up and never stored.
StoredSource = Literal["listed", "measured", "assumed", "typed", "learned"]
Source = Literal[StoredSource, "catalogue"]

#: The stored names of the values that have a source.
NAME, EFFORTS = "name", "reasoningEfforts"
WINDOW, INPUT, OUTPUT = "contextWindow", "maxInputTokens", "maxOutputTokens"
TOOLS, VISION, THINKING = "toolCalling", "imageInput", "reasoning"
#: For each tick, its attribute in `Capabilities` and what is stored while nobody has chosen.
TICKS = {VISION: ("image_input", False), TOOLS: ("tool_calling", True), THINKING: ("reasoning", False)}

MAX_MULTIPLIER = 1000


def new_id() -> str:
    return str(uuid.uuid4())


def required(text: str) -> str:
    if not (text := visible(text)):
        raise InvalidInput(Phrase("This cannot be empty."))
    if re.search(r"[\x00-\x1f]", text):
        raise InvalidInput(Phrase("This must be one line."))
    return text


def one_line(text: str) -> str:
    return visible(text) and required(text)


Name = Annotated[str, AfterValidator(required)]
Switch = Annotated[bool, BeforeValidator(lambda value: visible(value) if isinstance(value, str) else value)]
Tokens = Annotated[int, Field(ge=1, le=MAX_TOKENS)]
Amount = Annotated[float, Field(ge=0, le=1_000_000)]
#: A secret value is stored as `****`, and the vault holds the real one.
Headers = Annotated[dict[str, str], BeforeValidator(lambda h: clean_headers(h) if isinstance(h, dict) else h)]


class Origin(Stored):
    """Where a figure or a tick came from."""

    model_config = ConfigDict(frozen=True)

    source: StoredSource
    evidence: str = ""

    def __deepcopy__(self, _memo: object = None) -> Self:
        return self


@cache
def _assumed() -> Origin:
    """Most models have three of these. Sharing one keeps a long list quick to load, copy and compare."""
    return Origin(source="assumed")


def _shared(origins: Any) -> Any:
    if not isinstance(origins, dict):
        return origins
    return {name: _assumed() if raw == {"source": "assumed", "evidence": ""} else raw for name, raw in origins.items()}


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
    """For a million tokens. Those read from the cache or written to it are ordinary input unless they have a rate."""

    input: Amount
    output: Amount
    cached: Amount | None = None
    cache_write: Amount | None = Field(default=None, exclude_if=lambda rate: rate is None)
    currency: Annotated[Currency, BeforeValidator(lambda code: str(code).strip().upper())] = Field(
        default="USD", exclude_if=lambda code: code == "USD"
    )

    @property
    def is_simple(self) -> bool:
        return self.currency == "USD" and self.cache_write is None


class Linking(Stored):
    """What names models."""

    #: Which model each name stands for. Addi maintains this: see `links`.
    links: dict[str, Link] = Field(default_factory=dict, exclude_if=lambda links: not links)

    @property
    def named(self) -> list[str]:
        raise NotImplementedError

    def point_at(self, links: Mapping[str, Link]) -> None:
        """Names these models, in order. A name with an empty link is looked up when it is saved."""
        self.links = {name: link for name, link in links.items() if link}
        self._set_named(list(links))

    def _set_named(self, names: list[str]) -> None:
        raise NotImplementedError


class Model(Linking):
    """`id` goes to the provider, `public_id` is what clients ask for, and `sid` identifies it within its provider.

    This is what is stored. What counts is in `Home.facts`: a blank, or a value whose origin is "assumed", is open.
    """

    id: Name
    sid: str = ""
    public_id: str = ""
    name: str = ""
    #: A blank one is filled in from the settings once the model is in a config.
    family: str = ""
    version: str = ""
    max_input_tokens: Tokens | None = None
    max_output_tokens: Tokens | None = None
    context_window: Tokens | None = None
    capabilities: Capabilities = Field(default_factory=Capabilities)
    origins: Annotated[dict[str, Origin], BeforeValidator(_shared)] = Field(default_factory=dict)
    reasoning_efforts: list[str] = Field(default_factory=list)
    streaming: bool = True
    rescue_tool_calls: bool = True
    is_user_selectable: bool = True
    extra_header: Headers = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    #: The public ids of the models that answer in its place when it fails, in order.
    fallbacks: Annotated[list[str], BeforeValidator(typed_names)] = Field(
        default_factory=list, exclude_if=lambda names: not names
    )
    price: Price | None = None

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def is_verified(self) -> bool:
        return any(origin.source == "measured" for origin in self.origins.values())

    @property
    def named(self) -> list[str]:
        return self.fallbacks

    def _set_named(self, names: list[str]) -> None:
        self.fallbacks = names

    @computed_field(exclude_if=lambda rates: rates is None)  # type: ignore[prop-decorator]
    @property
    def rates(self) -> Price | None:
        """Where a price in yuan or with a rate for cache writes is stored.

        0.1.0 may share the file. It would take such a `price` for dollars, and drop part of it at its next save.
        """
        return None if not self.price or self.price.is_simple else self.price

    @field_serializer("price")
    def _simple_price(self, price: Price | None) -> Price | None:
        return None if self.rates else price

    @model_validator(mode="before")
    @classmethod
    def _read_rates(cls, data: Any) -> Any:
        """A `price` beside them was typed later, in 0.1.0."""
        if isinstance(data, dict) and "rates" in data:
            others = {name: value for name, value in data.items() if name != "rates"}
            return others | {"price": data.get("price") or data["rates"]}
        return data

    def source_of(self, name: str) -> StoredSource:
        """A value with no origin was typed, and so was an open tick that has been changed in the file."""
        source = origin.source if (origin := self.origins.get(name)) else "typed"
        return "typed" if source == "assumed" and name in TICKS and self.tick(name) != TICKS[name][1] else source

    def tick(self, name: str) -> bool:
        return bool(getattr(self.capabilities, TICKS[name][0]))

    def set_tick(self, name: str, value: bool, origin: Origin | None = None) -> None:
        setattr(self.capabilities, TICKS[name][0], value)
        self.origins[name] = origin or Origin(source="typed")

    def open_tick(self, name: str) -> None:
        self.set_tick(name, TICKS[name][1], _assumed())

    @model_validator(mode="after")
    def _open_ticks_not_given(self) -> Self:
        """Every tick is stored as true or false, so only its origin can tell that nobody chose it."""
        given = self.capabilities.model_fields_set
        for name, (attribute, _) in TICKS.items():
            if attribute not in given and name not in self.origins:
                self.origins = self.origins | {name: _assumed()}  # Assigned, so that it counts as set.
        return self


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
    #: Off hides its models everywhere, and keeps its keys.
    enabled: Switch = Field(default=True, exclude_if=lambda enabled: enabled)
    default_model: str = ""
    extra_header: Headers = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    #: For its models' prices, typed or from the catalogue.
    price_multiplier: float = Field(default=1, ge=0, le=MAX_MULTIPLIER, exclude_if=lambda value: value == 1)
    models: list[Model] = Field(default_factory=list)

    @model_validator(mode="after")
    def _holds_no_key(self) -> Self:
        if any(map((self.model_extra or {}).get, ("apiKey", "apiKeys"))):
            raise InvalidInput(Phrase("apiKey does not belong in this file; enter keys in the app or import them"))
        return self

    def model(self, sid: str) -> Model | None:
        return next((model for model in self.models if model.sid == sid), None)


class Settings(Linking):
    default_input_tokens: Tokens = 128_000
    default_output_tokens: Tokens = 8192
    default_model_family: Annotated[str, AfterValidator(lambda text: one_line(text) or "Addi")] = "Addi"
    default_model_version: Annotated[str, AfterValidator(lambda text: one_line(text) or "1.0.0")] = "1.0.0"
    stall_seconds: int = Field(default=300, ge=1, le=86_400)
    language: Literal["system", "en", "zh_CN"] = "system"
    theme: Literal["system", "light", "dark"] = "system"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    stats_days: int = Field(default=90, ge=1, le=3650)
    #: The public id of the model that describes images for those without vision. Empty, none does.
    vision_model: Annotated[str, BeforeValidator(typed_name)] = ""
    sort_by: Literal["none", "name", "input", "output"] = "none"
    sort_target: Literal["both", "providers", "models"] = "both"

    def sorts(self, kind: str) -> bool:
        """Whether the "providers" or the "models" are shown in another order than the stored one."""
        return self.sort_by != "none" and self.sort_target in (kind, "both")

    @property
    def named(self) -> list[str]:
        return [self.vision_model] if self.vision_model else []

    def _set_named(self, names: list[str]) -> None:
        self.vision_model = names[0] if names else ""


class Config(Document):
    """`revisions` names the latest saves, which shows whether one that also changed secrets took place."""

    # The index of `find`. In `__dict__` it would appear while another thread copies that, and go into drafts.
    __slots__ = ("_index",)

    providers: list[Provider] = Field(default_factory=list)
    settings: Settings = Field(default_factory=Settings)
    revisions: list[str] = Field(default_factory=list)

    def provider(self, provider_id: str) -> Provider | None:
        return next((provider for provider in self.providers if provider.id == provider_id), None)

    def all_models(self) -> Iterator[tuple[Provider, Model]]:
        return ((provider, model) for provider in self.providers for model in provider.models)

    def offered_models(self) -> Iterator[tuple[Provider, Model]]:
        """Those whose provider is switched on."""
        return ((provider, model) for provider, model in self.all_models() if provider.enabled)

    def directory(self) -> Directory:
        return Directory({model.public_id: link_to(provider.id, model.sid) for provider, model in self.all_models()})

    def linking(self) -> dict[Link, Linking]:
        """All that can name a model: the models by their own links, and the settings under an empty one."""
        return {"": self.settings} | {link_to(provider.id, model.sid): model for provider, model in self.all_models()}

    def link_afresh(self) -> None:
        """For after providers' ids or models' sids were replaced, while the names still hold."""
        for owner in self.linking().values():
            if owner.links:
                owner.links = {}
        self._follow_links()

    def _follow_links(self) -> None:
        if naming := {own: owner for own, owner in self.linking().items() if owner.named or owner.links}:
            directory = self.directory()
            for own, owner in naming.items():
                owner.point_at(directory.follow(owner.named, owner.links, own))

    def find(self, public_id: str) -> tuple[Provider, Model] | None:
        """Only for snapshots: the index does not follow edits to a draft."""
        index: dict[str, tuple[Provider, Model]] | None = getattr(self, "_index", None)
        if index is None:
            index = self._index = {model.public_id: (provider, model) for provider, model in self.all_models()}
        return index.get(public_id)

    @model_validator(mode="after")
    def _complete_new_models(self) -> Self:
        for _, model in self.all_models():
            model.family = model.family or self.settings.default_model_family
            model.version = model.version or self.settings.default_model_version
        return self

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
        self._follow_links()
        return self


def _free_id(upstream: str, provider_name: str, taken: set[str]) -> str:
    qualified = f"{upstream}@{'-'.join(provider_name.lower().split())}"
    candidate, number = qualified if upstream in taken else upstream, 1
    while candidate in taken:
        number += 1
        candidate = f"{qualified}-{number}"
    return candidate
