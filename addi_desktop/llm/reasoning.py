"""Remembers the parts of replies with tool calls, whose reasoning providers need back and clients lose."""

import hashlib
import secrets
from collections import OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count

import orjson

from addi_desktop.config.state import lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import CARRIED, RECALLED, parts_of, picked, without
from addi_desktop.llm.events import Json, Part, Reply, Text, Thinking, ToolCall
from addi_desktop.llm.quirks.history import natives_of
from addi_desktop.llm.seals import FORM, Seal, seal_in, token_of

MAX_BYTES = 32 * 1024 * 1024
_ENTRY_OVERHEAD = 600
_MOST_AUTHORS = 10_000
_OWN_ID = "call_addi"
#: The author of what a provider has refused.
_NOBODY = "-"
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


def new_call_id() -> str:
    return _OWN_ID + secrets.token_hex(12)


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

    def recall(
        self, messages: list[Json], author: str, is_fallback: bool = False, same_wire: bool = False
    ) -> list[Json]:
        """The messages with what this author wrote in them under `RECALLED`, and without any other's reasoning.

        A provider's own signature can be this author's only if it has the `same_wire` as the client.
        """
        said, recalled = _Said(), []
        for message in messages:
            if message["role"] == "user":
                said.add(message)
            elif message["role"] == "assistant":
                if CARRIED in message:
                    message = self._with_carried(message, author, is_fallback, same_wire)
                elif not _ECHOED.isdisjoint(message):
                    message = self._with_echo(message, author, is_fallback)
                if self._kept and "tool_calls" in message:
                    message = self._with_kept(message, said.digest(), author)
            recalled.append(message)
        return recalled

    def keep(self, reply: Reply, messages: list[Json], author: str) -> list[ToolCall]:
        """Returns the calls of the reply to these messages, each under an id that finds it again."""
        for end in reply.ends:
            if form := picked(end.native, *FORM):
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
                call = replace(call, id=new_call_id())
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
                for native in natives_of(message):
                    if native.keys() - FORM:
                        self.attribute(_mark_of(native), _NOBODY)
                for call in message.get("tool_calls", ()):
                    if kept := self._kept.get(_key(said.digest(), call["id"])):
                        kept.parts, kept.native = (), None

    def attribute(self, reasoning: str, author: str) -> None:
        """Notes reasoning that is not from the model which was asked, for clients that send back no `cot_id`."""
        self._authors[hash(reasoning.strip())] = author
        if len(self._authors) > _MOST_AUTHORS:
            del self._authors[next(iter(self._authors))]

    def attribute_parts(self, reply: Reply, author: str) -> None:
        """For a reply whose thinking reaches the client with the provider's own signatures, which name nobody."""
        for part in reply.parts if reply.ends or reply.reasoning else ():
            if isinstance(part, Thinking):
                self.attribute(token_of(part.native) or part.text, author)

    def is_own(self, thought: Thinking, author: str, is_fallback: bool) -> bool:
        """Whether thinking that a client sent back is this author's, as the provider wrote it."""
        known = self._authors.get(hash(token_of(thought.native) or thought.text.strip()))
        return not seal_in(thought.native) and (known == author if known else not is_fallback)

    def sealed(self, parts: Iterable[Part], author: str) -> Seal | None:
        """The seal among these that holds parts of this author's, unless the provider has refused them."""
        for seal in (seal_in(part.native) for part in parts):
            if seal and seal.parts and seal.author == author:
                natives = (*(part.native for part in seal.parts if part.native), *seal.calls.values())
                return None if any(self._authors.get(hash(_mark_of(n))) == _NOBODY for n in natives) else seal
        return None

    def _with_carried(self, message: Json, author: str, is_fallback: bool, same_wire: bool) -> Json:
        signed: list[Part] = []
        echo = ""
        for part in message[CARRIED]:
            if not isinstance(part, Thinking):
                signed.append(part)
            elif seal := seal_in(part.native):
                echo += part.text if seal.author == author else ""
            elif self.is_own(part, author, is_fallback):
                signed += [part] if same_wire and part.native else []
                echo += "" if token_of(part.native) else part.text
        thoughts, rest = [part for part in signed if isinstance(part, Thinking)], without(message, CARRIED)
        if seal := self.sealed(message[CARRIED], author):
            calls = [
                c | {RECALLED: seal.calls[c["id"]]} if c["id"] in seal.calls else c for c in rest.get("tool_calls", ())
            ]
            return rest | {RECALLED: (*thoughts, *seal.parts)} | ({"tool_calls": calls} if calls else {})
        if thoughts:
            return rest | {RECALLED: tuple(signed)}
        return rest | {RECALLED: (self._echo(echo, author),)} if echo else rest

    def _echo(self, text: str, author: str) -> Thinking:
        return Thinking(text, native={"echo": self._forms.get(author, {})})

    def _with_echo(self, message: Json, author: str, is_fallback: bool) -> Json:
        """Reasoning that names no author is taken for that of the model which was asked."""
        echo = next((text for name in _ECHOED_TEXT if isinstance(text := message.get(name), str) and text), "")
        known = self._authors and self._authors.get(hash(echo.strip()))
        is_own = str(known or message.get("cot_id") or ("" if is_fallback else author)).startswith(author)
        return without(message, *_ECHOED) | ({RECALLED: (self._echo(echo, author),)} if echo and is_own else {})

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


def _mark_of(native: Json) -> str:
    return token_of(native) or jsonio.dumps(native)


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
