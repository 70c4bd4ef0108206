"""Gives a client the provider's own payloads for as long as the filters agree with them.

Each payload waits until all of its text has come out of the filters unchanged. If anything else comes out, a filter has
work to do, and the rest of the reply is encoded from the events.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.llm.delivery.long_calls import LongCalls
from addi_desktop.llm.events import Event, Finish, Heard, Json, Opaque, Prose, Text, Thinking, ToolCall
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.wires.encoding import BlockEncoder, Role


class _Waiting(NamedTuple):
    heard: Heard
    role: Role
    #: How much text and thinking the provider had written with it.
    text: int
    thinking: int


class _Tally:
    """One kind of prose, in characters."""

    def __init__(self) -> None:
        self.heard = self.agreed = self.relayed = 0
        self._ahead: deque[str] = deque()

    def hear(self, text: str) -> None:
        self.heard += len(text)
        self._ahead.append(text)

    def agrees(self, text: str) -> bool:
        """Whether the filters' next piece is what the provider wrote next."""
        at = 0
        while at < len(text) and self._ahead:
            written = self._ahead.popleft()
            if not text.startswith(written[: len(text) - at], at):
                return False
            if rest := written[len(text) - at :]:
                self._ahead.appendleft(rest)
            at += len(written) - len(rest)
        self.agreed += at
        return at == len(text)


class Relay:
    """The `Encoder` for one request. `hear` gets each payload of a verbatim attempt before the filters do."""

    def __init__(self, encoder: BlockEncoder, attempts: Sequence[Attempt] = ()) -> None:
        """`attempts` is the request's own list, which grows."""
        self._encoder, self._streams, self._attempts = encoder, encoder.body.get("stream") is True, attempts
        self._attempt: Attempt | None = None
        self._long_calls: LongCalls | None = None
        self._document: Json | None = None
        self._relays = self._resumed = self._calls_are_due = False
        self._queue: deque[_Waiting] = deque()
        self._tallies: dict[type[Prose], _Tally] = {}
        #: What has come out of the filters, and the other events that the client has as payloads.
        self._events: list[Event] = []
        self._relayed: list[Event] = []

    def hear(self, heard: Heard) -> bytes:
        out = self._catch_up()
        if not self._relays:
            return out
        if not (self._streams or heard.is_document):
            return out + self._give_up()
        for event in heard.events:
            if isinstance(event, Prose) and event.text:
                self._tallies[type(event)].hear(event.text)
        role = "ends" if heard.is_document else self._encoder.role(heard.payload)
        if role == "leads" and any(isinstance(event, Prose) for event in heard.events):
            role = "continues"
        self._queue.append(_Waiting(heard, role, self._tallies[Text].heard, self._tallies[Thinking].heard))
        return out + self._release()

    def chunk(self, event: Event) -> bytes:
        out = self._catch_up()
        if not self._relays:
            return out + self._encode(event)
        self._events.append(event)
        if isinstance(event, Prose):
            return out + (self._release() if self._tallies[type(event)].agrees(event.text) else self._give_up())
        if isinstance(event, Finish):
            return out + (self._release(ending=True) if self._is_unchanged() else self._give_up())
        return out

    def progress(self) -> bytes:
        out = self._catch_up()
        if not (self._long_calls and self._long_calls.are_due()):
            return out
        if self._relays:
            self._calls_are_due = True
            return out + self._release()
        return out if self._resumed else out + self._long_calls.encode(self._encoder)

    def keep_alive(self) -> bytes:
        return self._catch_up() + self._release(leading=True) or self._encoder.keep_alive(self._relays)

    def failure(self, error: AddiError) -> bytes:
        return self._leave() + self._encoder.failure(error)

    def whole(self) -> Json:
        return self._document or self._encoder.whole()

    def _reset(self, relays: bool) -> None:
        self._relays, self._resumed, self._calls_are_due = relays, False, False
        self._tallies, self._events, self._relayed = {Text: _Tally(), Thinking: _Tally()}, [], []
        self._queue.clear()

    def _catch_up(self) -> bytes:
        """Turns to the attempt that is under way."""
        attempts = self._attempts
        if not attempts or attempts[-1] is self._attempt:
            return b""
        out, self._attempt = self._leave(), attempts[-1]
        self._long_calls = LongCalls(self._attempt)
        self._reset(self._attempt.outgoing.is_verbatim)
        return out + self._encoder.turn_to(self._attempt.author)

    def _leave(self) -> bytes:
        """Of an attempt that gives way, only the answer's text is still owed."""
        return self._give_up() if self._relays and self._tallies[Text].agreed > self._tallies[Text].relayed else b""

    def _release(self, leading: bool = False, ending: bool = False) -> bytes:
        """Payloads that show nothing wait for one that does, so that a failure can still have its status."""
        ready = 0
        for count, waiting in enumerate(self._queue, 1):
            if not (ending or self._may_go(waiting)):
                break
            ready = count if leading or ending or waiting.role != "leads" else ready
        return b"".join([self._relay(self._queue.popleft()) for _ in range(ready)])

    def _may_go(self, waiting: _Waiting) -> bool:
        if waiting.text > self._tallies[Text].agreed or waiting.thinking > self._tallies[Thinking].agreed:
            return False
        if calls := waiting.heard.calls:
            offered = self._long_calls and all(self._long_calls.is_offered(call.name) for call in calls)
            return bool(self._calls_are_due and offered and waiting.role != "ends")
        return waiting.role != "ends"

    def _relay(self, waiting: _Waiting) -> bytes:
        heard, encoder = waiting.heard, self._encoder
        if not self._streams:
            self._document = heard.payload
            return b""
        out, self._resumed = b"" if self._resumed else encoder.resume(), True
        self._tallies[Text].relayed, self._tallies[Thinking].relayed = waiting.text, waiting.thinking
        self._relayed += [event for event in heard.events if not isinstance(event, Prose)]
        encoder.given.update(call.index for call in heard.calls)
        if self._attempt and (waiting.role == "starts" or heard.calls):
            self._attempt.committed = True
        return out + (encoder.unfold(heard.payload) if heard.is_document else encoder.relay(heard.payload))

    def _is_unchanged(self) -> bool:
        """A call that was cut off stays as the provider wrote it, since the finish reason says so."""
        calls = self._attempt.writing if self._attempt else ()
        written = {(call.index, call.name, "".join(call.fragments) or "{}") for call in calls if call.id}
        made = {(call.index, call.name, call.arguments) for call in self._events if isinstance(call, ToolCall)}
        return made <= written and all(tally.agreed == tally.heard for tally in self._tallies.values())

    def _give_up(self) -> bytes:
        """Encodes what has come out of the filters and has not been relayed."""
        self._relays, out = False, []
        self._queue.clear()
        for event in self._events:
            if isinstance(event, Prose):
                tally = self._tallies[type(event)]
                rest, tally.relayed = event.text[tally.relayed :], max(0, tally.relayed - len(event.text))
                out += [self._encode(replace(event, text=rest))] if rest else []
            else:
                out.append(self._encode(event))
        return b"".join(out)

    def _encode(self, event: Event) -> bytes:
        if not isinstance(event, Prose) and any(event is relayed for relayed in self._relayed):
            return b""
        if isinstance(event, Opaque) and self._attempt and self._attempt.outgoing.is_verbatim:
            return self._encoder.close() + self._encoder.add(event.native)
        return self._encoder.chunk(event)
