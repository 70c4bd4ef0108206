"""What Messages and Responses share to read a client's request as a Chat body."""

from collections.abc import Callable, Iterable
from typing import Any

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import CARRIED, UNCARRIED, content_of, text_part
from addi_desktop.llm.events import Json, Part, Text, ToolCall

#: A model does without these as it does when they are switched off, if it has other tools and is not told to use them.
_DISPENSABLE = ("web_search", "web_fetch", "tool_search", "image_generation")


class ChatDraft:
    """Gathers Chat messages and tools. What Chat has no words for is noted in `uncarried`, and raises nothing yet."""

    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.functions: dict[str, Json] = {}
        self.uncarried: list[str] = []
        self._hosted: list[str] = []
        self._system: list[Json] = []
        #: The assistant's turn that is being read.
        self.turn: list[Part] = []

    def system(self, parts: list[Json]) -> None:
        """Later system text keeps its place as the user's. Moved to the front, it would void the prompt cache."""
        if not (self.messages or self.turn):
            self._system += parts
        elif parts:
            self.user([text_part("<system-reminder>"), *parts, text_part("</system-reminder>")])

    def user(self, parts: list[Json]) -> None:
        self._end_turn()
        if self.messages and (last := self.messages[-1])["role"] == "user":
            last["content"] += parts
        elif parts:
            self.messages.append({"role": "user", "content": parts})

    def result(self, call_id: Any, content: str | list[Json]) -> None:
        self._end_turn()
        content = content if isinstance(content, str) else content_of(content)
        self.messages.append({"role": "tool", "tool_call_id": string(call_id), "content": content})

    def offer(self, function: Json) -> None:
        self.functions[string(function["name"])] = {"type": "function", "function": function}

    def hosted(self, kind: Any) -> None:
        """A tool that only the protocol's own makers run or define."""
        self._hosted.append(string(kind))

    def body(self, options: Json, forced: str = "") -> Json:
        """`forced` is the tool that must be called, if there is one."""
        self._end_turn()
        for message in self.messages:
            if message["role"] == "user":
                message["content"] = content_of(message["content"])
        system = [{"role": "system", "content": content_of(self._system)}] if self._system else []
        can_do_without = self.functions and (not forced or forced in self.functions)
        uncarried = self.uncarried + [k for k in self._hosted if not (can_do_without and k.startswith(_DISPENSABLE))]
        choice = {"tool_choice": {"type": "function", "function": {"name": forced}}} if forced else {}
        return {
            "messages": [*system, *self.messages] or [{"role": "user", "content": ""}],
            "tools": [*self.functions.values()],
            **options,
            **choice,
            **({UNCARRIED: uncarried[0]} if uncarried else {}),
        }

    def _end_turn(self) -> None:
        if not (parts := self.turn):
            return
        message: Json = {"role": "assistant", "content": ""}
        for part in parts:
            if type(part) is ToolCall:
                function = {"name": part.name, "arguments": part.arguments}
                message.setdefault("tool_calls", []).append({"id": part.id, "type": "function", "function": function})
            elif type(part) is Text:
                message["content"] += part.text
            else:
                message[CARRIED] = parts
        self.messages.append(message)
        self.turn = []


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list | None):
        raise TypeError
    return value or []


def read_field(name: str, read: Callable[[Any], object], value: Any) -> None:
    """`read` takes the form for granted, and the error names the field that does not have it."""
    try:
        read(value)
    except (AttributeError, LookupError, TypeError):
        raise malformed(name) from None


def read_each(name: str, read: Callable[[Any], object], items: Any) -> None:
    if not isinstance(items, list | None):
        raise malformed(name)
    at = 0
    try:
        for item in items or ():
            read(item)
            at += 1
    except (AttributeError, LookupError, TypeError):
        raise malformed(f"{name}[{at}]") from None


def malformed(field: str) -> InvalidInput:
    return InvalidInput(Phrase("The request's {field} is missing or has the wrong form.", field=field))


def given(body: Json, names: Iterable[str]) -> list[str]:
    return [name for name in names if body.get(name)]
