"""Streams the tool calls that take long to write.

A call is held until the reply ends, so that it can be mended or asked for again. Once the client would see nothing for
too long, it gets the calls as far as they have come, and the attempt can no longer be replaced.
"""

import time
from contextlib import suppress

import orjson
from pydantic_core import from_json

from addi_desktop.llm.body import functions_of, stop_sequences
from addi_desktop.llm.events import ToolCall
from addi_desktop.llm.filters.guard.screen import guard_of
from addi_desktop.llm.reasoning import new_call_id
from addi_desktop.llm.request import Attempt
from addi_desktop.llm.wires.encoding import BlockEncoder

HOLD_SECONDS = 2.0


class LongCalls:
    """For one attempt."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._noticed: float | None = None
        #: How many of the calls the client has whole.
        self._sent = 0
        self._begun = False

    def are_due(self) -> bool:
        """The guard or a stop sequence may yet void the calls."""
        attempt = self._attempt
        if not attempt.writing or attempt.outcome != "under way":
            return False
        self._noticed = time.monotonic() if self._noticed is None else self._noticed
        is_late = time.monotonic() - self._noticed >= HOLD_SECONDS
        return is_late and not (guard_of(attempt.model) or stop_sequences(attempt.body))

    def is_offered(self, name: str) -> bool:
        return any(function["name"] == name for function in functions_of(self._attempt.body))

    def encode(self, encoder: BlockEncoder) -> bytes:
        """What is new of them, up to the first that is in need of repair."""
        attempt, out = self._attempt, b""
        while self._sent < len(calls := attempt.writing):
            call, is_last = calls[self._sent], self._sent == len(calls) - 1
            arguments = _so_far("".join(call.fragments), is_last)
            repeated = call.id and any(call.id == earlier.id for earlier in calls[: self._sent])
            if not arguments or repeated or not self.is_offered(call.name):
                break
            if not self._begun:
                earlier = {made["id"] for message in attempt.body["messages"] for made in message.get("tool_calls", ())}
                call.id = new_call_id() if call.id in ("", *earlier) else call.id
            attempt.committed = True
            out += encoder.call(ToolCall(call.id, attempt.restored(call.name), arguments, call.index), not is_last)
            self._begun = is_last
            if is_last:
                break
            self._sent += 1
        return out


def _so_far(text: str, may_go_on: bool) -> str:
    """The arguments as a whole object. Empty if there are none yet, or if they are not JSON."""
    with suppress(ValueError, TypeError):
        value = from_json(text, allow_partial="trailing-strings" if may_go_on else False, allow_inf_nan=False)
        if value and isinstance(value, dict):
            return orjson.dumps(value).decode()
    return ""
