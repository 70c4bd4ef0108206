"""Mends a history that the provider refuses, and would refuse in every later turn.

Each mend loses something, so it serves one request only, keeps the newest content and the text of every result, and
leaves the model a note.
"""

from collections.abc import Collection, Iterator
from itertools import count
from typing import Literal

import orjson

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import RECALLED, content_of, image_url, parts_of, solid_parts, text_part, without
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks.reshaping import Messages

Rounds = Literal["repeated", "older", "all"]

_NO_IMAGE = "[An image was left out here, because the provider does not accept it.]"
_NO_FILE = "[A file was left out here, because the provider does not accept it. Get at its text in another way.]"
_AS_TEXT = "[The provider does not accept this earlier tool call, so it is quoted. You called {name} with {arguments}."


def images_in(messages: Messages) -> list[str]:
    return [image_url(part) for message in messages for part in _listed(message) if part["type"] == "image_url"]


def without_images(messages: Messages, numbers: Collection[int]) -> Messages:
    """`numbers` are places in `images_in`."""
    number, result = count(), []
    for message in messages:
        parts = [
            text_part(_NO_IMAGE) if part["type"] == "image_url" and next(number) in numbers else part
            for part in _listed(message)
        ]
        result.append(message if parts == _listed(message) else message | {"content": content_of(parts)})
    return result


def without_files(messages: Messages) -> Messages:
    """One in the user's newest message stays: an answer without it would be a wrong one."""
    result = []
    for message in messages:
        parts = [text_part(_NO_FILE) if part["type"] == "file" else part for part in _listed(message)]
        stays = parts == _listed(message) or (message is messages[-1] and message["role"] == "user")
        result.append(message if stays else message | {"content": content_of(parts)})
    return result


def replies_in(messages: Messages) -> Messages:
    return [message for message in messages if message["role"] == "assistant"]


def natives_of(message: Json) -> Iterator[Json]:
    """What was recalled of an assistant message in the provider's own terms, signatures among it."""
    yield from (part.native for part in message.get(RECALLED, ()) if part.native and "echo" not in part.native)
    yield from (call[RECALLED] for call in message.get("tool_calls", ()) if RECALLED in call)


def without_thinking(messages: Messages, numbers: Collection[int]) -> Messages:
    """`numbers` are places in `replies_in`."""
    number, result = count(), []
    for message in messages:
        if message["role"] == "assistant" and next(number) in numbers:
            calls = [without(call, RECALLED) for call in message.get("tool_calls", ())]
            message = without(message, RECALLED) | ({"tool_calls": calls} if calls else {})
        result.append(message)
    return result


def rounds_as_text(messages: Messages, which: Rounds | None) -> Messages:
    """Tool rounds become the user's quotations of them: a call in the model's own text would teach it to print calls.

    The messages must be paired (`pair_tool_results`).
    """
    rounds = {at: _calls_made(message) for at, message in enumerate(messages) if "tool_calls" in message}
    last_of = {made: at for at, made in rounds.items()}
    kept = set(last_of.values()) if which == "repeated" else set(list(rounds)[-1:] if which == "older" else ())
    quoted: dict[str, Json] = {}
    result: Messages = []
    for at, message in enumerate(messages):
        if at in rounds and at not in kept:
            quoted |= {call["id"]: call["function"] for call in message["tool_calls"]}
            result += [without(message, "tool_calls", RECALLED)] if solid_parts(message) else []
        elif function := message["role"] == "tool" and quoted.get(message["tool_call_id"]):
            note = text_part(_AS_TEXT.format_map(function) + " Its result:]")
            result.append({"role": "user", "content": content_of([note, *parts_of(message)])})
        else:
            result.append(message)
    return result


def _listed(message: Json) -> list[Json]:
    return content if isinstance(content := message.get("content"), list) else []


def _calls_made(message: Json) -> bytes:
    functions = (call["function"] for call in message["tool_calls"])
    made = [(f["name"], jsonio.parse_arguments(f["arguments"]) or f["arguments"]) for f in functions]
    return orjson.dumps(made, option=orjson.OPT_SORT_KEYS)
