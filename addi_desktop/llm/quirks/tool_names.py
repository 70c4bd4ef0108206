"""Gives tools names that every provider takes, and gives the client its own names back."""

import hashlib
import re

from addi_desktop.llm.body import forced_name, functions_of
from addi_desktop.llm.events import Json

_VALID = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
#: What chat templates put around a name, and servers fail to take off.
_WRAPPING = re.compile(
    r"^\s*(to=)?(functions?|tools?|default_api)[.:/]|(<.*|:\d+|\(\)|(?<=[^\W_])commentary)\s*$", re.DOTALL
)


class ToolNames:
    """The names in one request."""

    def __init__(self, body: Json) -> None:
        self._offered = [function["name"] for function in functions_of(body)]
        names = {call["function"]["name"] for message in body["messages"] for call in message.get("tool_calls", ())}
        names.update(self._offered)
        self._sent = {name: _valid_name(name) for name in names if not _VALID.fullmatch(name)}
        self._own: dict[str, str] = {sent: name for name, sent in self._sent.items()}

    def offered(self, called: str) -> str:
        """The name under which the provider was offered the tool that the model meant, if only one fits."""
        return best_fit(called, {name: self._sent.get(name, name) for name in self._offered})

    def renamed(self, body: Json) -> Json:
        if not self._sent:
            return body
        messages = [
            message | {"tool_calls": [*map(self._renamed, message["tool_calls"])]}
            if "tool_calls" in message
            else message
            for message in body["messages"]
        ]
        body = body | {"messages": messages}
        if "tools" in body:
            body["tools"] = [*map(self._renamed, body["tools"])]
        if forced_name(body):
            body["tool_choice"] = self._renamed(body["tool_choice"])
        return body

    def restored(self, name: str) -> str:
        return self._own.get(name, name)

    def _renamed(self, holder: Json) -> Json:
        name = holder.get("function", {}).get("name")
        return holder | {"function": holder["function"] | {"name": self._sent[name]}} if name in self._sent else holder


def best_fit(called: str, sent: dict[str, str]) -> str:
    """`sent` maps each tool's name to the one that it was offered under. `called` stays unless just one fits."""
    if called in sent.values():
        return called
    wanted = _spelling(_WRAPPING.sub("", called))
    fits = {
        as_sent
        for name, as_sent in sent.items()
        if wanted in (_spelling(name), _spelling(as_sent)) or called == as_sent * 2  # A gateway joined the repeats.
    }
    return fits.pop() if wanted and len(fits) == 1 else called


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _valid_name(name: str) -> str:
    plain = re.sub(r"^(?=[\d-])|[^A-Za-z0-9_-]", "_", name)
    return f"{plain[:55] or '_'}_{hashlib.blake2s(name.encode(), digest_size=4).hexdigest()}"
