"""What Messages and Responses share to encode a reply: a row of blocks, each opened, extended and closed in turn."""

from abc import ABC, abstractmethod
from typing import Literal

import orjson

from addi_desktop.errors import AddiError
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Event, Finish, Json, Prose, Reply, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.seals import Seal
from addi_desktop.masking import scrub

#: What a provider's payload does: it shows nothing yet, starts a call or a block of the provider's own, which cannot be
#: taken back, goes on with a block, or ends the reply.
Role = Literal["leads", "starts", "continues", "ends"]
#: Agents compact a conversation when an error has these words, so they are in every language.
OVERFLOW = "prompt is too long"


def message_of(error: AddiError) -> str:
    message = str(error) if isinstance(error, ProviderError) else scrub(str(error))
    return f"{message} ({OVERFLOW})" if error.code == "context_overflow" and OVERFLOW not in message else message


def named_event(payload: Json) -> bytes:
    name = " ".join(str(payload.get("type", "message")).split())
    return b"event: %b\ndata: %b\n\n" % (name.encode(), orjson.dumps(payload))


class BlockEncoder(ABC):
    """Encodes events, or relays the payloads of a provider that speaks this protocol, and can turn from one to the
    other at any point. For a whole reply it does the same, and only gathers the blocks.
    """

    def __init__(self, body: Json) -> None:
        self.body, self._author = body, ""
        #: The kind of the block that is open, and the index of the part in it unless it was relayed.
        self.open: type[Prose | ToolCall] | None = None
        self._part: int | None = None
        self._reply = Reply()
        #: The calls that the client has, by their parts' indexes: all of each, or the start of one.
        self.given: set[int] = set()
        self._begun: tuple[ToolCall, str] | None = None
        self._behind: list[Prose] = []

    def turn_to(self, author: str) -> bytes:
        """The events that follow are another attempt's. What an earlier one signed is no part of its seal."""
        out = self.close() if self.open is Thinking else b""
        self._author, self._reply = author, Reply()
        return out

    def chunk(self, event: Event) -> bytes:
        self._reply.add(event)
        if isinstance(event, Prose):
            if self._begun:
                self._behind.append(event)
                return b""
            return self._prose(event)
        return self._finish(event) if isinstance(event, Finish) else b""

    def call(self, call: ToolCall, whole: bool = True) -> bytes:
        """More of a call. Until it is `whole`, its arguments are the JSON that they would be if they ended here."""
        text, out = self.text_of_call(call), b""
        if not self._begun:
            out, self._begun = self.close() + self.begin_call(call), (call, "")
            self.open = ToolCall
        begun, sent = self._begun
        text = text if whole else text.rstrip('"]}0123456789.+-e')  # These may be only what closes it for now.
        if text.startswith(sent) and text != sent:
            out, self._begun = out + self.extend(ToolCall, text[len(sent) :]), (begun, text)
        if whole:
            self.given.add(call.index)
            self._begun, self.open = None, None
            out += self.end_call(call, text.startswith(sent))
        return out

    def close(self, seal: Seal | None = None) -> bytes:
        """Closes the open block. Thinking gets a seal, since it has no signature that the client could send back."""
        kind, self.open, self._begun = self.open, None, None
        return self.end(kind, (seal or Seal(self._author)).token if kind is Thinking else "") if kind else b""

    def relayed(self, kind: type[Prose | ToolCall] | None) -> None:
        self.open, self._part = kind, None

    def _prose(self, event: Prose) -> bytes:
        kind, out = type(event), b""
        if self.open is not kind or self._part not in (None, event.index):
            out = self.close() + self.begin(kind)
        self.open, self._part = kind, event.index
        return out + self.extend(kind, event.text)

    def _finish(self, finish: Finish) -> bytes:
        reply, out, calls = self._reply, b"", []
        for call in reply.calls:
            if self._begun and self._begun[0].index == call.index:
                call.id = self._begun[0].id
                out += self.call(call)
            elif call.index not in self.given:
                calls.append(call)
            self.given.discard(call.index)  # A rescued call may share the index.
        out += (self.close() if self._begun else b"") + b"".join(map(self._prose, self._behind))
        if reply.calls and (seal := Seal.of(self._author, reply.parts)).parts:
            out += self.close(seal) if self.open is Thinking else self.close() + self.add(self.sealed(seal.token))
        out += self.close() + b"".join(map(self.call, calls))
        return out + self.finish(finish, reply.usage or Usage())

    def text_of_call(self, call: ToolCall) -> str:
        """In one spelling, so that its start stays the same when its end is mended."""
        return orjson.dumps(orjson.loads(call.arguments)).decode() if self._begun else call.arguments

    @abstractmethod
    def begin(self, kind: type[Text | Thinking]) -> bytes: ...

    @abstractmethod
    def begin_call(self, call: ToolCall) -> bytes: ...

    @abstractmethod
    def extend(self, kind: type[Prose | ToolCall], text: str) -> bytes: ...

    @abstractmethod
    def end(self, kind: type[Prose | ToolCall], signature: str) -> bytes:
        """A call that is ended here was cut off."""

    @abstractmethod
    def end_call(self, call: ToolCall, as_streamed: bool) -> bytes:
        """`as_streamed` is false if the provider has since restated the arguments in other words."""

    @abstractmethod
    def add(self, block: Json) -> bytes:
        """A whole block in this protocol's own form."""

    @abstractmethod
    def sealed(self, token: str) -> Json:
        """A block of thinking that has no text."""

    @abstractmethod
    def finish(self, finish: Finish, usage: Usage) -> bytes: ...

    @abstractmethod
    def role(self, payload: Json) -> Role: ...

    @abstractmethod
    def resume(self) -> bytes:
        """The payloads that follow are of a new attempt. Their blocks go behind those that the client has."""

    @abstractmethod
    def relay(self, payload: Json) -> bytes: ...

    @abstractmethod
    def unfold(self, document: Json) -> bytes:
        """A provider's whole reply as a stream."""

    @abstractmethod
    def keep_alive(self, will_relay: bool) -> bytes:
        """`will_relay` if the provider's own payloads are expected."""

    @abstractmethod
    def failure(self, error: AddiError) -> bytes: ...

    @abstractmethod
    def whole(self) -> Json: ...
