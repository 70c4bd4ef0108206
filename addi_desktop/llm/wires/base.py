"""What a wire provides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.llm.events import Event, Json, Thinking
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires.decoding import Decoder
from addi_desktop.llm.wires.encoding import BlockEncoder


@dataclass(frozen=True)
class Wire:
    """The side that faces a provider."""

    #: The call ids that the protocol takes.
    valid_id: re.Pattern[str]
    #: Translates a Chat body.
    write: Callable[[Target, Model, Json, Quirks], Outgoing]
    #: Takes the index for the reply's first part.
    decoder: Callable[[int], Decoder]
    #: The request for the page of models after the one given, if there is one.
    list_models: Callable[[Target, Json | None], Outgoing | None]


class Encoder(Protocol):
    """Writes one reply for a client."""

    def chunk(self, event: Event) -> bytes:
        """What to stream now, which may be nothing."""

    def progress(self) -> bytes:
        """What to stream because time has passed."""

    def keep_alive(self) -> bytes: ...

    def failure(self, error: AddiError) -> bytes:
        """Ends the stream with an error."""

    def whole(self) -> Json:
        """The reply, for a client that asked for no stream."""


@dataclass(frozen=True)
class Relaying:
    """What it takes to pass a request on to a provider of the client's own protocol, and the reply back."""

    #: Takes the client's body.
    encoder: Callable[[Json], BlockEncoder]
    #: The names of the client's headers that choose features. None of them tells of the user's machine.
    headers: re.Pattern[str]
    #: Gives a body its URL and key.
    address: Callable[[Target, Json], Outgoing]
    #: The body with only the thinking that the function accepts.
    keeping_thoughts: Callable[[Json, Callable[[Thinking], bool]], Json]
    #: The quirks under which Addi would have written the body as the client did.
    habits: Callable[[Json], Quirks] = lambda _body: Quirks()


@dataclass(frozen=True)
class ServedWire:
    """The side that faces a client."""

    path: str
    #: Checks a client's body, and translates it to a Chat body with the user's extra fields merged in.
    read: Callable[[Json, Sequence[Json]], Json]
    error_body: Callable[[AddiError], Json]
    #: Chat has none: its requests and replies are always put in one form, which VS Code needs.
    relaying: Relaying | None = None
