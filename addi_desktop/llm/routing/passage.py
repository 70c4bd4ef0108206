"""Sends a client's own body to a provider that speaks its protocol, changed only where something has real work to do.

Quirks, extra fields and the guard all act on the Chat body. What they did shows as the difference between that body's
translation with them and without them, and only this difference is made to the client's body.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from addi_desktop.llm.body import merged
from addi_desktop.llm.events import Json
from addi_desktop.llm.http.outgoing import Outgoing
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.wires.writing import CHAT_FIELDS

#: Translates a Chat body under these quirks, for a model that streams or not.
Writer = Callable[[Json, Quirks, bool], Outgoing]

#: These hang together, so a change to one cannot be made to the client's own form of the others.
_CONVERSATION = ("messages", "system", "input", "tools")
#: Extra fields that are in Chat's terms. All others mean the same in any protocol.
_TRANSLATED = {*CHAT_FIELDS, "max_completion_tokens", "input"} - {
    *("temperature", "top_p", "top_k", "user", "store", "metadata", "prompt_cache_key", "service_tier")
}


@dataclass(frozen=True)
class Passage:
    #: The client's, with the model's id, the user's extra fields, and only this model's thinking.
    body: Json
    #: The client's request as a Chat body, with nothing of Addi's or the user's done to it.
    plain: Json
    #: The quirks under which `plain` is written as the client wrote it.
    habits: Quirks
    #: Only its translation will do, since it has thinking that was translated or images that were described.
    needs_rewriting: bool = False

    def under(self, quirks: Quirks, body: Json, streaming: bool, write: Writer) -> Json | None:
        """The client's body with what has been done to its Chat `body`. None if that changes the conversation."""
        if self.needs_rewriting or quirks.rewrite:
            return None
        if streaming and not quirks.values and body == self.plain:
            return self.body
        plain = write(self.plain, self.habits, True).body or {}
        shaped = write(body, Quirks({**self.habits.values, **quirks.values}), streaming).body or {}
        if any(plain.get(name) != shaped.get(name) for name in _CONVERSATION):
            return None
        return _changed(self.body, plain, shaped)


def with_extras(body: Json, extras: Iterable[Json]) -> Json:
    for extra in extras:
        body = merged(body, {name: value for name, value in extra.items() if name not in _TRANSLATED})
    return body


def _changed(own: Json, plain: Json, shaped: Json) -> Json:
    result = dict(own)
    for name in plain.keys() | shaped.keys():
        before, after = plain.get(name, {}), shaped.get(name, {})
        if before == after:
            continue
        if all(isinstance(value, dict) for value in (own.get(name), before, after)):
            after = _changed(own[name], before, after)
        if after == {}:
            result.pop(name, None)
        else:
            result[name] = after
    return result
