"""Finds saved chats by their titles, and by what was typed or answered in any of their versions."""

import json
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from addi_desktop.agent.chat import Header
from addi_desktop.agent.chats import Chats
from addi_desktop.errors import AddiError

#: Characters of an excerpt, before the word and from it on.
_BEFORE, _AFTER = 10, 80
_SAID = (b'{"role":"user"', b'{"role":"assistant"')


class FoundChat(NamedTuple):
    """Without a `line`, the title alone matched."""

    header: Header
    line: int | None = None
    excerpt: str = ""


def search(chats: Chats, headers: Iterable[Header], query: str, given_up: threading.Event) -> list[FoundChat]:
    """Each word must occur somewhere in the chat, in any case. Titles come first."""
    words = [re.compile(re.escape(word), re.IGNORECASE) for word in query.split()]
    by_title, by_text = [], []
    for header in headers:
        if given_up.is_set():
            break
        if not (missing := [word for word in words if not word.search(header.title)]):
            by_title.append(FoundChat(header))
            continue
        first = None
        for line, text in _said(chats, header):
            if not first and (found := missing[0].search(text)):
                start = max(0, found.start() - _BEFORE)
                first = FoundChat(
                    header, line, "…" * bool(start) + " ".join(text[start : found.start() + _AFTER].split())
                )
            if not (missing := [word for word in missing if not word.search(text)]) and first:
                by_text.append(first)
                break
    return by_title + by_text


def _said(chats: Chats, header: Header) -> Iterator[tuple[int, str]]:
    """Tool results, which are most of a chat, are not even parsed."""
    with suppress(AddiError):
        for number, line in enumerate(chats.lines(header)):
            if line.startswith(_SAID):
                with suppress(ValueError):
                    yield number, json.loads(line).get("text", "")
