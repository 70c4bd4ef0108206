"""Remembers the parts of replies with tool calls, whose reasoning providers need back and clients lose."""

import hashlib
import secrets
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

import orjson

from addi_desktop.config.state import lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import RECALLED, parts_of, picked, without
from addi_desktop.llm.events import Json, Part, Reply, Text, Thinking, ToolCall

MAX_BYTES = 32 * 1024 * 1024
_ENTRY_OVERHEAD = 600
_MOST_AUTHORS = 10_000
_OWN_ID = "call_addi"
_ECHOED_TEXT = ("reasoning_content", "reasoning", "cot_summary", "reasoning_text")
_ECHOED = frozenset((*_ECHOED_TEXT, "cot_id", "reasoning_opaque", "reasoning_details"))

_Key = tuple[bytes, str]


@dataclass
class _Kept:
    """One call. The first of a reply also holds the reply's parts."""

    author: str
    #: Of its name and arguments: a hash of them as they were written, and a digest of their meaning.
    written: int
    function: bytes
    native: Json | None
    parts: tuple[Part, ...]
    size: int


def author_of(provider: Provider, model: Model) -> str:
    """Names the model that reasoned. Clients get it as `cot_id`, and VS Code sends it back with the text."""
    return f"addi-{hashlib.blake2s(lesson_key(provider, model).encode(), digest_size=6).hexdigest()}"


class ReasoningMemory:
    """A call is found by its id together with a digest of what the user said before it.

    An id alone would not do, since some servers call everything `call_0`. When even the digest is the same, the later
    call is given a new id, and such an id is enough by itself. The system prompt is left out, since VS Code rewrites it
    whenever the tools change. The calls that were used longest ago go first.
    """

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._kept: OrderedDict[_Key, _Kept] = OrderedDict()
        self._max_bytes = max_bytes
        #: How each author's reasoning last came on Chat, which is how it goes back.
        self._forms: dict[str, Json] = {}
        self._authors: dict[int, str] = {}
        self.size = 0

    def recall(self, messages: list[Json], author: str, is_fallback: bool = False) -> list[Json]:
        """The messages with what this author wrote in them under `RECALLED`, and without any other's reasoning."""
        said, recalled = _Said(), []
        for message in messages:
            if message["role"] == "user":
                said.add(message)
            elif message["role"] == "assistant":
                if not _ECHOED.isdisjoint(message):
                    message = self._with_echo(message, author, is_fallback)
                if self._kept and "tool_calls" in message:
                    message = self._with_kept(message, said.digest(), author)
            recalled.append(message)
        return recalled

    def keep(self, reply: Reply, messages: list[Json], author: str) -> list[ToolCall]:
        """Returns the calls of the reply to these messages, each under an id that finds it again."""
        for end in reply.ends:
            if form := picked(end.native, "field", "tag", "parts"):
                self._forms[author] = form
        if not reply.calls:
            return []
        said = _Said()
        for message in messages:
            if message["role"] == "user":
                said.add(message)
        taken = {"", *(call["id"] for message in messages for call in message.get("tool_calls", ()))}
        parts, calls = _worth_keeping(reply.parts), []
        for call in reply.calls:
            size = _ENTRY_OVERHEAD + len(orjson.dumps([parts, call.native, call.id]))
            kept = _Kept(
                author, hash((call.name, call.arguments)), _digest(call.name, call.arguments), call.native, parts, size
            )
            if call.id in taken or self._kept.get(_key(said.digest(), call.id), kept) != kept:
                call = replace(call, id=_OWN_ID + secrets.token_hex(12))
            taken.add(call.id)
            calls.append(call)
            self._put(_key(said.digest(), call.id), kept)
            parts = ()
        return calls

    def forget(self, messages: list[Json], numbers: Collection[int]) -> None:
        """Forgets the reasoning of the assistant messages at these places, which the provider has refused."""
        said, number = _Said(), count()
        for message in messages if numbers else ():
            if message["role"] == "user":
                said.add(message)
            elif message["role"] == "assistant" and next(number) in numbers:
                for call in message.get("tool_calls", ()):
                    if kept := self._kept.get(_key(said.digest(), call["id"])):
                        kept.parts, kept.native = (), None

    def attribute(self, reasoning: str, author: str) -> None:
        """Notes reasoning that is not from the model which was asked, for clients that send back no `cot_id`."""
        self._authors[hash(reasoning.strip())] = author
        if len(self._authors) > _MOST_AUTHORS:
            del self._authors[next(iter(self._authors))]

    def _with_echo(self, message: Json, author: str, is_fallback: bool) -> Json:
        """Reasoning that names no author is taken for that of the model which was asked."""
        echo = next((text for name in _ECHOED_TEXT if isinstance(text := message.get(name), str) and text), "")
        known = self._authors and self._authors.get(hash(echo.strip()))
        is_own = str(known or message.get("cot_id") or ("" if is_fallback else author)).startswith(author)
        recalled = (Thinking(echo, native={"echo": self._forms.get(author, {})}),)
        return without(message, *_ECHOED) | ({RECALLED: recalled} if echo and is_own else {})

    def _with_kept(self, message: Json, said: bytes, author: str) -> Json:
        calls = []
        for call in message["tool_calls"]:
            kept = self._kept.get(key := _key(said, call["id"]))
            function = call["function"]["name"], call["function"]["arguments"]
            if kept and (kept.written == hash(function) or kept.function == _digest(*function)):
                self._kept.move_to_end(key)
                if kept.author != author:
                    message = message | {RECALLED: ()}
                elif kept.parts:
                    message = message | {RECALLED: kept.parts}
                if kept.author == author and kept.native:
                    call, message = call | {RECALLED: kept.native}, {RECALLED: ()} | message
            calls.append(call)
        return message | {"tool_calls": calls}

    def _put(self, key: _Key, kept: _Kept) -> None:
        if key not in self._kept:
            self._kept[key] = kept
            self.size += kept.size
        while self.size > self._max_bytes:
            self.size -= self._kept.popitem(last=False)[1].size


class _Said:
    """A digest of the user's messages so far. They are read only if it is needed."""

    def __init__(self) -> None:
        self._hash, self._unread = hashlib.sha256(), list[Json]()
        self.add = self._unread.append

    def digest(self) -> bytes:
        for message in self._unread:
            self._hash.update(orjson.dumps(parts_of(message)))
        self._unread.clear()
        return self._hash.digest()


def _worth_keeping(parts: list[Part]) -> tuple[Part, ...]:
    """None, if the client's own message says it all. Of a call only its place is needed."""
    if all(isinstance(part, ToolCall) or (isinstance(part, Text) and not part.native) for part in parts):
        return ()
    return tuple(ToolCall("", "", "", part.index) if isinstance(part, ToolCall) else part for part in parts)


def _key(said: bytes, call_id: str) -> _Key:
    return b"" if call_id.startswith(_OWN_ID) else said, call_id


def _digest(name: str, arguments: str) -> bytes:
    """Clients parse the arguments and write them anew, so only their meaning can be compared."""
    return hashlib.sha256(
        orjson.dumps([name, _plain(jsonio.parse_arguments(arguments))], option=orjson.OPT_SORT_KEYS)
    ).digest()


def _plain(value: object) -> object:
    """JavaScript writes 1.0 as 1."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return float(value) if type(value) is int else value
