"""Reads a rejection of something earlier in the conversation, and proposes mends, with the least loss first."""

import re
from collections.abc import Iterator
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks import history
from addi_desktop.llm.quirks.record import Quirks, QuirkValue

_IMAGES = re.compile(r"(?<![a-z])images?(?![a-z])|\bmedia\b|图[片像]", re.IGNORECASE)
_FILES = re.compile(r"(?<![a-z])(files?|pdfs?|documents?)(?![a-z])|content.{0,12}type|文件|文档", re.IGNORECASE)
#: A server that takes only text often minds an image without naming it.
_CONTENT = re.compile(
    r"content.{0,40}(type|string)|type.{0,20}content|modal|text.only|only.{0,20}\btext\b|模态|视觉|[仅只]支持.{0,2}文本",
    re.IGNORECASE,
)
_IMAGE_COUNT = re.compile(
    r"(?:at most|up to|more than|max(?:imum)?|limit(?:ed)?|exceed(?:s|ed|ing)?|>|最多|超过)\D{0,40}?"
    r"\b(\d{1,3})\b(?! ?(?:[mk]i?b|px|pixel|x\d|[.,]\d))",
    re.IGNORECASE | re.ASCII,
)
_SIGNATURES = re.compile(
    r"signature|encrypted.content.*(verif|decrypt|invalid)|invalid_encrypted|\brs_\w+|block is bound"
    r"|thinking.{0,40}blocks?.{0,80}(modified|start with|expected)|expected `?thinking|invalid .?data.? in .?redacted",
    re.IGNORECASE,
)
_LOOP = re.compile(
    r"(repetiti|repeat|identical|duplicate).{0,40}(tool|function).?call|(tool|function).?call.{0,40}(loop|repeat)"
    r"|loop (was )?detected|in a loop|重复.{0,10}(工具|调用)",
    re.IGNORECASE,
)
#: What another model, or a turn that was interrupted, may have left in one conversation.
_LEFTOVERS = re.compile(
    r"tool_use[._]id|`tool_use` ids|\bcall_id|no tool (call|output) found|text content blocks must", re.IGNORECASE
)
_ROUNDS = re.compile(
    r"tool.?(calls?|use|results?|config|role|messages?)|function.?(call|response)|role.{0,20}\btool\b|\btools\b|工具",
    re.IGNORECASE,
)
_PLACE = re.compile(r"\b(?:messages|input|contents)(?:\.\d+|\[\d+\])(?:\.[a-z_]+|\.\d+|\[\d+\])*")
#: After this many replies were refused one by one, the rest are not tried singly.
_MOST_SINGLY = 3


def mends_for(error: ProviderError, body: Json, sent: Json, quirks: Quirks) -> Iterator[QuirkValue]:
    """For words that say what is wrong. `sent` is the Chat `body` as the provider got it under these `quirks`."""
    words, messages = error.words[:4000], body["messages"]
    if error.code != "no_vision" and _FILES.search(_IMAGES.split(words)[0]):  # What is named first is at fault.
        yield Quirks.without_files(True)
    if error.code == "no_vision" or error.status == 413 or (error.code == "rejected" and _IMAGES.search(words)):
        yield from _fewer_images(error, messages, sent, quirks.without_images)
        yield Quirks.without_files(True)
    if _SIGNATURES.search(words):
        yield from _less_thinking(words, messages, sent, quirks.without_thinking)
    if _LOOP.search(words):
        yield from (Quirks.rounds_as_text("repeated"), Quirks.rounds_as_text("older"), Quirks.rounds_as_text("all"))


def is_about_history(error: ProviderError) -> bool:
    return any(pattern.search(error.words[:4000]) for pattern in (_IMAGES, _SIGNATURES, _LOOP, _LEFTOVERS))


def last_resorts(error: ProviderError, body: Json) -> Iterator[QuirkValue]:
    """For words that only mention the type of some content, or tools, when nothing milder has helped."""
    if _CONTENT.search(error.words[:4000]) and (earlier := _earlier_images(body["messages"])):
        yield Quirks.without_images(frozenset(range(earlier)))
    if _ROUNDS.search(error.words[:4000]) and not (error.code == "no_tools" and "tools" in body):
        if "tools" in body:
            yield Quirks.rounds_as_text("older")
        yield Quirks.rounds_as_text("all")


def _earlier_images(messages: list[Json]) -> int:
    """An image in the user's newest message always stays: an answer without it would be a wrong one."""
    return len(history.images_in(messages[:-1] if messages[-1]["role"] == "user" else messages))


def _fewer_images(error: ProviderError, messages: list[Json], sent: Json, gone: frozenset[int]) -> Iterator[QuirkValue]:
    images, earlier = history.images_in(messages), _earlier_images(messages)
    attached, left = len(images) - earlier, [number for number in range(earlier) if number not in gone]
    if not left or (attached and error.code == "no_vision"):
        return
    named = _named_in(sent, error.words)
    allowed = [int(found) for found in _IMAGE_COUNT.findall(error.words) if int(found) < len(left) + attached]
    if error.code == "no_vision":
        chosen = left
    elif allowed:
        chosen = left[: len(left) + attached - max(allowed)]
    elif not (chosen := [number for number in left if named and images[number].rpartition(",")[2] in named]):
        chosen = left[: (len(left) + 1) // 2]
    yield Quirks.without_images(gone.union(chosen))


def _less_thinking(words: str, messages: list[Json], sent: Json, gone: frozenset[int]) -> Iterator[QuirkValue]:
    """What is refused was mostly signed before the system text or the tools changed, so the newest is kept longest."""
    natives = {number: [*history.natives_of(reply)] for number, reply in enumerate(history.replies_in(messages))}
    signed = [number for number, found in natives.items() if found]
    named = _named_in(sent, words) + words

    def is_named(native: Json) -> bool:
        tokens = (native.get(name) for name in ("signature", "data", "id", "thoughtSignature", "encrypted_content"))
        return any(
            isinstance(token, str) and re.search(rf"(?<!\w){re.escape(token)}(?!\w)", named)
            for token in tokens
            if token
        )

    choices = [signed[:-1], signed[-1:], signed]
    if refused := [number for number in signed if number not in gone and any(map(is_named, natives[number]))]:
        later = [number for number in signed[:-1] if number > refused[0]]
        choices.insert(0, [*gone, *refused, *(later if len(gone) >= _MOST_SINGLY else ())])
    yield from (Quirks.without_thinking(frozenset(choice)) for choice in choices if choice)


def _named_in(sent: Json, words: str) -> str:
    """The message or block that the words point at, as in `messages.3.content.0`, in JSON."""
    node: Any = sent
    item: Any = None
    for step in re.findall(r"\w+", place[0]) if (place := _PLACE.search(words)) else ():
        if isinstance(node, list) and step.isdecimal() and int(step) < len(node):
            node = item = node[int(step)]
        elif isinstance(node, dict) and step in node:
            node = node[step]
    return jsonio.dumps(item) if item else ""
