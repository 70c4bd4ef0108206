"""One request's way to one model: all that its attempts there are built from."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap

from addi_desktop.config.limits import Limits
from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.events import Heard, Json
from addi_desktop.llm.filters.chain import FILTERS, Filter
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import reshaping
from addi_desktop.llm.quirks.lessons import Notebook
from addi_desktop.llm.quirks.record import Quirks, QuirkValue
from addi_desktop.llm.quirks.tool_names import ToolNames
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.passage import Passage
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.wires import SERVED, wire_for

_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")
#: A plan that admits only certain clients tells them by this header.
_ANY_PROTOCOL = re.compile("user-agent")
_PRINTABLE = re.compile(r"[ -~]+")


async def _unheard(_heard: Heard) -> None:
    pass


@dataclass(frozen=True)
class Policy:
    """How a request is tried. Only Addi's own requests, such as Verify & Detect's, depart from the default."""

    filters: Sequence[Filter] = FILTERS
    patience: Patience = field(default_factory=Patience)
    #: These stand in for the saved ones, for values that are still in a form.
    access: Access | None = None
    notebook: Notebook | None = None
    #: It goes to its own model and no other: to no fallback, and no model that describes images.
    alone: bool = False
    #: A turn is waiting that can go on without it, so a silent provider is not waited for.
    is_optional: bool = False
    #: It only tries the model, so its failures say nothing of the provider's health.
    is_trial: bool = False
    #: Trials that share this set try last the keys that have failed one of them.
    failed_keys: set[int] = field(default_factory=set)
    #: Gets each payload of an attempt that sends the client's own body, before the filters get its events.
    hear: Callable[[Heard], Awaitable[None]] = _unheard


@dataclass(frozen=True)
class Route:
    """`body` is the request as an OpenAI Chat body for this model: with its id, its reasoning and valid tool names."""

    request: Request
    policy: Policy
    #: As saved. The target's may have this model's own protocol.
    provider: Provider
    target: Target
    #: The one asked for or a fallback, with the values that count.
    model: Model
    limits: Limits
    #: The quirks known beforehand.
    profile: Quirks
    notebook: Notebook
    author: str
    names: ToolNames
    body: Json
    patience: Patience
    #: Set if the provider speaks the client's protocol, and that is not Chat.
    passage: Passage | None = None
    #: What the client's request has and `body` has not. Only a passage can take it.
    uncarried: str = ""
    #: The place of the target's key among `keys`.
    key: int = 0
    #: How long the provider may take to begin a stream, if that is less than its usual silence.
    response_seconds: float | None = None

    @property
    def keys(self) -> Sequence[ApiKey]:
        return self.target.credentials.keys or [ApiKey(self.target.credentials.key)]

    @property
    def key_name(self) -> str:
        """Empty if there is only one."""
        return (self.keys[self.key].label or f"#{self.key + 1}") if self.keys[1:] else ""

    @property
    def name(self) -> str:
        return f"{self.model.public_id} ({self.key_name})" if self.key_name else self.model.public_id

    @property
    def is_fallback(self) -> bool:
        return self.model.public_id != self.request.model.public_id

    @property
    def first_quirks(self) -> Quirks:
        """Those that hold before any lesson or repair. On a passage, `outgoing` adds the profile if it translates."""
        return Quirks() if self.passage else self.profile

    def with_key(self, key: int) -> "Route":
        if key == self.key:
            return self
        credentials = replace(self.target.credentials, key=self.keys[key].value)
        return replace(self, key=key, target=replace(self.target, credentials=credentials))

    def outgoing(self, body: Json, quirks: Quirks) -> Outgoing:
        """A Chat body as the provider will get it under these quirks.

        The profile is for what Addi writes. A client that speaks the provider's protocol is taken to know it as well.
        """
        headers = self._client_headers(_ANY_PROTOCOL)
        if (passage := self.passage) and (relaying := SERVED[self.request.wire].relaying):
            features = headers | self._client_headers(relaying.headers)
            own = passage.under(quirks, body, self.model.streaming, self._written)
            if own or self.uncarried:
                sent = relaying.address(self.target, quirks.trim(own or passage.body))
                raw = self.request.raw if sent.body == self.request.body else b""
                return Outgoing(sent.url, sent.headers | features, sent.body, is_verbatim=True, raw=raw)
            headers = headers if quirks.rewrite else features
            quirks = self.profile.plus(starmap(QuirkValue, quirks.values.items()))
        written = self._written(body, quirks, self.model.streaming)
        return Outgoing(written.url, written.headers | headers, quirks.trim(written.body or {}))

    def _client_headers(self, names: re.Pattern[str]) -> dict[str, str]:
        headers = self.request.headers.items()
        return {name: text for name, text in headers if names.fullmatch(name) and _PRINTABLE.fullmatch(text)}

    def _written(self, body: Json, quirks: Quirks, streaming: bool) -> Outgoing:
        wire = wire_for(self.target.provider)
        messages = reshaping.pair_tool_results(body["messages"], _SHORT_ID if quirks.short_ids else wire.valid_id)
        body = body | {"messages": messages, "stream": streaming and body.get("stream", False)}
        if quirks.needs_limit or quirks.room:
            body.setdefault("max_tokens", self.limits.output)
        return wire.write(self.target, self.model, quirks.shape(body), quirks)
