"""What a client asked, and each attempt to get it answered."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from addi_desktop.config.types import Model, Provider, WireName
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import estimate_prompt, estimate_tokens
from addi_desktop.llm.events import Json, PartialCall, Reply, Usage
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.record import Quirks, QuirkValue

#: The client's name in the records of Verify & Detect's requests.
VERIFY = "verify"

ActionKind = Literal["repaired", "retried", "switched", "rescued", "stopped"]


class Action(NamedTuple):
    """Something that Addi did to a request or its reply."""

    kind: ActionKind
    detail: Phrase


@dataclass
class Attempt:
    """One try of a request at one provider and model, and how it went. It may be read while it is under way."""

    target: Target
    model: Model
    quirks: Quirks
    #: The request as an OpenAI Chat body, before any quirk has shaped it.
    body: Json
    #: What the provider gets.
    outgoing: Outgoing
    #: The index of its reply's first part, which follows those of earlier attempts.
    first_index: int = 0
    #: Names the model for its reasoning (`author_of`), and the key if the provider has several.
    author: str = ""
    key_name: str = ""
    #: Gives the client's name for a tool that was offered under another.
    restored: Callable[[str], str] = str

    outcome: Literal["under way", "answered", "failed", "cancelled"] = "under way"
    #: The code of the error, if it failed.
    cause: str = ""
    seconds: float = 0
    #: The provider has accepted the request and is replying.
    accepted: bool = False
    #: The model has begun to write, which is billed.
    wrote: bool = False
    #: The calls as far as they have come.
    writing: Sequence[PartialCall] = ()
    #: The client has the start of a call, or a block of the provider's own, so no other attempt can take its place.
    committed: bool = False
    #: The model that the provider says answered.
    answered_by: str = ""
    #: What the provider had reported when the exchange ended. A reply that broke off has no usage of its own.
    usage_so_far: Usage | None = None
    #: As the filters left it.
    reply: Reply = field(default_factory=Reply)
    actions: list[Action] = field(default_factory=list)
    #: Quirks that the reply itself showed.
    shown: list[QuirkValue] = field(default_factory=list)

    @property
    def is_streamed(self) -> bool:
        """Whether the provider is asked for a stream, whatever the client asked for."""
        return (
            bool(self.model.streaming and self.body.get("stream")) if self.quirks.stream is None else self.quirks.stream
        )

    @property
    def is_billable(self) -> bool:
        return bool(self.reply.usage or self.wrote or (self.accepted and self.outcome != "failed"))

    @property
    def usage(self) -> Usage:
        """What the provider reported, with an estimate for what it did not."""
        reply = self.reply
        partial = self.usage_so_far if self.outcome in ("failed", "cancelled") and not reply.usage else None
        usage = reply.usage or partial or Usage(estimated=True)
        if not usage.input:
            usage = replace(usage, input=estimate_prompt(self.body), estimated=True)
        arguments = [call.arguments for call in reply.calls]
        if partial or not usage.output:
            written = estimate_tokens([reply.text, reply.reasoning, arguments])
            usage = replace(usage, output=written, estimated=True) if written > usage.output else usage
        return usage

    def did(self, kind: ActionKind, detail: Phrase) -> None:
        self.actions.append(Action(kind, detail))


@dataclass(frozen=True)
class Request:
    """`body` is in the protocol of `wire`, as the client sent it. Nothing changes it: only `attempts` grows.

    The provider and model are snapshots, so edits to the config never touch a request under way.
    """

    provider: Provider
    model: Model
    body: Json
    wire: WireName = "chat"
    #: Who asked, if not Addi's own agent.
    client: str = ""
    #: The client's, by their names in lower case.
    headers: Mapping[str, str] = field(default_factory=dict)
    #: The body as it came, if that can be sent on.
    raw: bytes = b""
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def accepted(self) -> bool:
        return any(attempt.accepted for attempt in self.attempts)

    @property
    def committed(self) -> bool:
        return any(attempt.committed for attempt in self.attempts)

    @property
    def author(self) -> str:
        """Whose reasoning the client has got so far. That of two models is neither's, and goes back to neither."""
        authors = {attempt.author for attempt in self.attempts if attempt.reply.pieces}
        return authors.pop() if len(authors) == 1 else "addi-mixed"

    @property
    def actions(self) -> list[Action]:
        return [action for attempt in self.attempts for action in attempt.actions]
