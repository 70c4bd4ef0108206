"""`@path`, `@path:10-40` and `@"a path"` in a prompt."""

import asyncio
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.places import expanded, readable
from addi_desktop.tools.builtin.reading import excerpt
from addi_desktop.tools.builtin.walk import tree
from addi_desktop.tools.types import ToolContext

MAX_MENTIONS = 20
#: Not after a letter, as in an e-mail address. Chinese has no spaces, so one may follow a Chinese character.
START = r"(?<![A-Za-z0-9_.@])@"
_MENTION = re.compile(START + r'(?:"([^"\n]{1,400})"|(?=([^\s"]{1,400})))')
_RANGE = re.compile(r"[:：](\d{1,9})(?:-(\d{1,9}))?")


class Mention(NamedTuple):
    path: str
    first: int = 1
    last: int = 0


def written(path: str) -> str:
    return f'@"{path}"' if re.search(r"\s", path) else f"@{path}"


def mentions_in(text: str, root: Path) -> Iterator[Mention]:
    """What names no file, such as a decorator, is just text."""
    for match in _MENTION.finditer(text):
        if path := next((path for path in _readings(match) if _exists(root, path)), None):
            lines = _RANGE.match(text, match.end() + (0 if match[1] else len(path)))
            yield Mention(path, int(lines[1]), int(lines[2] or lines[1])) if lines else Mention(path)


async def attach(text: str, context: ToolContext, room: int) -> tuple[list[str], list[str]]:
    """The blocks for the model, in about `room` characters, and what to tell the user about those that failed."""
    mentions = await asyncio.to_thread(lambda: list(dict.fromkeys(mentions_in(text, context.folder))))
    blocks, problems = [], []
    for index, mention in enumerate(mentions):
        try:
            if index < MAX_MENTIONS:
                real, share = await readable(context, mention.path), room // min(len(mentions), MAX_MENTIONS)
                body, failed = await asyncio.to_thread(_read, context.folder.resolve(), real, mention, share)
            else:
                body, failed = tr("A message can insert {count} files.", count=MAX_MENTIONS), True
        except AddiError as error:
            body, failed = str(error), True
        blocks.append(f'<file path="{mention.path}">\n{body}\n</file>')
        if failed:
            problems.append(tr("{path} was not inserted: {cause}", path=mention.path, cause=body))
    return blocks, problems


def _readings(match: re.Match[str]) -> Iterator[str]:
    """Longest first, since punctuation or Chinese text may follow without a space."""
    if match[1]:
        yield match[1]
        return
    word = match[2]
    for end in range(len(word), 0, -1):
        if not re.match(r"[A-Za-z0-9_/\\-]|\.[A-Za-z0-9]", word[end:]) and word[end - 1] != ".":
            yield word[:end]


def _exists(root: Path, path: str) -> bool:
    named = root / expanded(path)
    return named.drive == root.drive and os.path.exists(named)  # noqa: PTH110 - Path.exists raises for a long name.


def _read(root: Path, real: Path, mention: Mention, room: int) -> tuple[str, bool]:
    if real.is_dir():
        return tree(root, real, min(room, 4000)), False
    result = excerpt(real, *mention, room)
    return result.text, result.is_error
