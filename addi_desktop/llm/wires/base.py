"""What a wire provides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.llm.events import Event, Json, Reply
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires.decoding import Decoder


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

    def keep_alive(self) -> bytes: ...

    def failure(self, error: AddiError) -> bytes:
        """Ends the stream with an error."""

    def whole(self, reply: Reply) -> Json: ...


@dataclass(frozen=True)
class ServedWire:
    """The side that faces a client."""

    path: str
    #: Checks a client's body, and translates it to a Chat body with the user's extra fields merged in.
    read: Callable[[Json, Sequence[Json]], Json]
    #: Takes the client's body, and a function that names the model which is reasoning (`Request.author`).
    encoder: Callable[[Json, Callable[[], str]], Encoder]
    error_body: Callable[[AddiError], Json]
