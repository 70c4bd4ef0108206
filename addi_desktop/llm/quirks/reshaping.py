"""Reshapes a conversation for strict providers. Nothing that the user wrote or attached is ever dropped."""

import hashlib
import re
import string
from collections import defaultdict, deque
from contextlib import suppress

import orjson

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import (
    EMPTY,
    RECALLED,
    arguments_object,
    content_of,
    parts_of,
    solid_parts,
    text_part,
    without,
)
from addi_desktop.llm.events import Json

Messages = list[Json]

_MEDIA = ("image_url", "file")


def pair_tool_results(messages: Messages, valid_id: re.Pattern[str]) -> Messages:
    """Puts each result straight after its call, under an id that is unique and that the provider takes.

    A call without a result gets one that says so, and a result without a call becomes the user's text.
    """
    if _is_paired(messages, valid_id):
        return messages
    groups: list[Messages] = []
    waiting: defaultdict[str, deque[Json]] = defaultdict(deque)
    used: set[str] = set()
    for message in messages:
        if message["role"] == "tool":
            if slots := waiting[message["tool_call_id"]]:
                slot = slots.popleft()
                slot.update(without(message, "tool_call_id"))
            else:
                groups.append([result_as_user(message)])
            continue
        groups.append([message])
        if "tool_calls" in message:
            calls = []
            for call in message["tool_calls"]:
                waiting[call["id"]].clear()
            for call in message["tool_calls"]:
                call_id = call["id"]
                while call_id in used or not valid_id.fullmatch(call_id):
                    call_id = _short_id(f"{call_id} {len(used)}")
                used.add(call_id)
                calls.append(call | {"id": call_id})
                groups[-1].append({"role": "tool", "tool_call_id": call_id, "content": "(no result)"})
                waiting[call["id"]].append(groups[-1][-1])
            groups[-1][0] = message | {"tool_calls": calls}
    return [message for group in groups for message in group]


def _is_paired(messages: Messages, valid_id: re.Pattern[str]) -> bool:
    """Nearly every history is, and this is five times quicker than building it anew."""
    ids: list[str] = []
    answered = 0
    for message in messages:
        if answered < len(ids):
            if message["role"] != "tool" or message["tool_call_id"] != ids[answered] or "content" not in message:
                return False
            answered += 1
        elif message["role"] == "tool":
            return False
        else:
            for call in message.get("tool_calls", ()):
                ids.append(call["id"])
    return answered == len(ids) == len(set(ids)) and all(map(valid_id.fullmatch, ids))


def result_as_user(message: Json) -> Json:
    return {"role": "user", "content": content_of([text_part("Tool result:"), *parts_of(message)])}


def results_as_user(messages: Messages) -> Messages:
    return [result_as_user(message) if message["role"] == "tool" else message for message in messages]


def lift_tool_images(messages: Messages) -> Messages:
    """Moves images and files from tool results to a user message after them, where Chat servers take them."""
    if not any(isinstance(message["content"], list) for message in messages if message["role"] == "tool"):
        return messages
    result: Messages = []
    images: list[Json] = []
    for message in [*messages, {"role": ""}]:
        if message["role"] != "tool" and images:
            result.append({"role": "user", "content": [text_part("Images from the tool results above:"), *images]})
            images = []
        elif message["role"] == "tool" and isinstance(message.get("content"), list):
            texts = [part for part in message["content"] if part["type"] not in _MEDIA]
            if len(texts) < len(message["content"]):
                images += [part for part in message["content"] if part["type"] in _MEDIA]
                message = message | {"content": content_of(texts) or "(image below)"}
        result.append(message)
    return result[:-1]


def single_system(messages: Messages) -> Messages:
    parts = [part for message in messages if message["role"] == "system" for part in parts_of(message)]
    rest = [message for message in messages if message["role"] != "system"]
    return [{"role": "system", "content": content_of(parts)}, *rest] if parts else rest or messages


def no_system(messages: Messages) -> Messages:
    return alternate([m | {"role": "user"} if m["role"] == "system" else m for m in single_system(messages)])


def alternate(messages: Messages) -> Messages:
    """Joins neighbours with the same role, and adds a filler where a turn is missing."""
    runs: list[Messages] = []
    for message in single_system(messages):
        role, previous = message["role"], runs[-1][0]["role"] if runs else "system"
        if role == previous and role in ("user", "assistant") and "tool_calls" not in runs[-1][-1]:
            runs[-1].append(message)
            continue
        if (previous, role) == ("system", "assistant"):
            runs.append([{"role": "user", "content": "Begin."}])
        elif (previous, role) == ("tool", "user"):
            runs.append([{"role": "assistant", "content": "Done."}])
        runs.append([message])
    return [
        run[-1] | {"content": content_of([part for message in run for part in parts_of(message)])}
        if run[1:]
        else run[0]
        for run in runs
    ]


def end_with_user(messages: Messages) -> Messages:
    return [*messages, {"role": "user", "content": "Continue."}] if messages[-1]["role"] == "assistant" else messages


def fill_empty(messages: Messages, beside_calls: bool = False) -> Messages:
    """Blank content becomes a placeholder. Beside tool calls it is left out instead, unless `beside_calls`."""
    result = []
    for message in messages:
        if parts := solid_parts(message):
            result.append(message if isinstance(message["content"], str) else message | {"content": parts})
        elif "tool_calls" in message and not beside_calls:
            result.append(without(message, "content"))
        else:
            result.append(message | {"content": EMPTY})
    return result


def plain_content(messages: Messages) -> Messages:
    return [message | {"content": content_of(parts_of(message))} for message in messages]


def bare_messages(messages: Messages) -> Messages:
    """Without the optional fields, such as `name`."""
    kept = ("role", "content", "tool_calls", "tool_call_id", RECALLED)
    return [{name: value for name, value in message.items() if name in kept} for message in messages]


def valid_arguments(messages: Messages) -> Messages:
    def valid(call: Json) -> Json:
        with suppress(ValueError):
            if isinstance(orjson.loads(call["function"]["arguments"]), dict):
                return call
        return call | {"function": call["function"] | {"arguments": jsonio.dumps(arguments_object(call))}}

    return [m | {"tool_calls": [*map(valid, m["tool_calls"])]} if "tool_calls" in m else m for m in messages]


def _short_id(seed: str) -> str:
    """Nine letters and digits, which every provider takes. The same seed gives the same id, for prompt caches."""
    alphabet = string.ascii_letters + string.digits
    return "".join(alphabet[byte % len(alphabet)] for byte in hashlib.blake2s(seed.encode(), digest_size=9).digest())
