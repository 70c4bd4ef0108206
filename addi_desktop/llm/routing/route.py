"""One request's way to one model: all that its attempts there are built from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from addi_desktop.config.limits import Limits
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Model
from addi_desktop.llm.events import Json
from addi_desktop.llm.filters.chain import FILTERS, Filter
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks import reshaping
from addi_desktop.llm.quirks.lessons import Notebook
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.quirks.tool_names import ToolNames
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.llm.wires import wire_for

_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")


@dataclass(frozen=True)
class Policy:
    """How a request is tried. Verify & Detect has its own; every other caller takes the default."""

    filters: Sequence[Filter] = FILTERS
    patience: Patience = field(default_factory=Patience)
    #: These stand in for the saved ones, for values that are still in a form.
    access: Access | None = None
    notebook: Notebook | None = None


@dataclass(frozen=True)
class Route:
    """`body` is the request as an OpenAI Chat body for this model: with its id, its reasoning and valid tool names."""

    request: Request
    policy: Policy
    target: Target
    #: The request's, with the values that count.
    model: Model
    limits: Limits
    #: The quirks known beforehand.
    profile: Quirks
    notebook: Notebook
    author: str
    names: ToolNames
    body: Json

    def outgoing(self, body: Json, quirks: Quirks) -> Outgoing:
        """A Chat body as the provider will get it under these quirks."""
        wire, model = wire_for(self.target.provider), self.model
        messages = reshaping.pair_tool_results(body["messages"], _SHORT_ID if quirks.short_ids else wire.valid_id)
        body = body | {"messages": messages, "stream": model.streaming and body.get("stream", False)}
        if quirks.needs_limit or quirks.room:
            body.setdefault("max_tokens", self.limits.output)
        written = wire.write(self.target, model, quirks.shape(body), quirks)
        return Outgoing(written.url, written.headers, quirks.trim(written.body or {}))
