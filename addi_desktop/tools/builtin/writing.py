"""The tools that change files. Each records what it did, for the diff and for undo."""

import asyncio
import re
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, patiently, respell, respelled, write_atomic
from addi_desktop.tools.builtin.changes import FileChange, Snapshot, Version
from addi_desktop.tools.builtin.places import Relative, readable, shown, writable
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.text import BOM, NEWLINE, TextFile, check_size, line_ends, lines_of
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, ToolContext

T = TypeVar("T")
#: MCP clients send edits side by side, and each reads the file before it writes it.
_one_at_a_time = threading.Lock()


@tool()
async def create_file(context: ToolContext, path: Relative, content: str) -> str:
    """Creates a new file, and its folders. Refuses a file that exists."""
    real = await writable(context, _file_name(path))
    await _write(context, lambda: _create(context, real, content), real)
    return f"Created {path}."


@tool()
async def write_file(context: ToolContext, path: Relative, content: str) -> str:
    """Replaces all of a file's content, or creates the file."""
    real = await writable(context, _file_name(path))
    if not await asyncio.to_thread(real.exists):
        await _write(context, lambda: _create(context, real, content), real)
        return f"Wrote {path}."
    await readable(context, path)

    def edit(file: TextFile) -> str:
        return _replacement(file, file.text, content)

    return await _write(context, lambda: _rewrite(context, real, edit), real) or f"Wrote {path}."


@tool()
async def insert_edit_into_file(
    context: ToolContext,
    path: Relative,
    new_text: str,
    old_text: Annotated[str, "The exact text to replace. It must occur once."] = "",
    line: Annotated[int, "Instead of old_text: insert before this line. The last line + 1 appends."] = 0,
) -> str:
    """Edits a file: replaces old_text with new_text, or inserts new_text at a line."""
    real = await writable(context, path)
    if bool(old_text) == bool(line):
        raise InvalidInput(Phrase("Give either old_text or line (from 1), and not both."))
    await readable(context, path)

    def edit(file: TextFile) -> str:
        return _replaced(file, old_text, new_text) if old_text else _inserted(file, line, new_text)

    return await _write(context, lambda: _rewrite(context, real, edit), real) or f"Edited {path}."


@tool()
async def create_directory(context: ToolContext, path: Relative) -> str:
    """Creates a folder, and those above it."""
    real = await writable(context, path)
    if await asyncio.to_thread(real.is_dir):
        return f"Nothing changed: the folder {path} exists already."
    await _write(context, lambda: _make_folder(context, real), real)
    return f"Created the folder {path}."


@tool()
async def move_file(context: ToolContext, path: Relative, destination: Annotated[str, "The file's new path."]) -> str:
    """Moves or renames one file. Never overwrites."""
    source = await writable(context, path, follow=False)
    target = await writable(context, _file_name(destination), follow=False)
    await readable(context, path, follow=False)  # Under another name, a secret could be read without asking.

    def move() -> None:
        with file_errors(Path(path)):
            if stat.S_ISDIR(source.lstat().st_mode):
                raise AddiError("not_a_file", Phrase("{path} is not a file.", path=path))
        if (same := respelled(target)) and same == (respelled(source) or source):
            _respell(context, same, target)
            return
        _refuse_existing(target, destination)
        _make_folder(context, target.parent)
        with _recorded(context, target, moved=True), _recorded(context, source, moved=True):
            patiently(source.rename, target)

    await _write(context, move, source, target)
    return f"Moved {path} to {destination}."


@tool()
async def delete_file(context: ToolContext, path: Relative) -> str:
    """Deletes one file, or an empty folder."""
    real = await writable(context, path, follow=False)
    if real == context.folder.resolve():
        raise AddiError("not_a_file", Phrase("{path} is not a file.", path=path))
    await readable(context, path, follow=False)

    def remove() -> None:
        with _recorded(context, real) as before:
            patiently(real.rmdir if before.kind == "folder" else real.unlink)

    await _write(context, remove, real)
    return f"Deleted {path}."


def _file_name(path: str) -> str:
    """Or `docs/`, meant as a folder, would become a file called docs."""
    if path.rstrip().endswith(("/", "\\")):
        raise InvalidInput(Phrase("{path} ends in a slash. Add the file's own name.", path=path))
    return path


def _replacement(file: TextFile, old: str, new: str) -> str:
    """New text takes the file's line ends, unless line ends are all that it changes."""
    return new if _same_lines(old, new) else file.fitted(new)


def _same_lines(old: str, new: str) -> bool:
    old, new = (text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n") for text in (old, new))
    return old == new


def _replaced(file: TextFile, old: str, new: str) -> str:
    pattern = re.compile(r"(?:\r\n|(?<!\r)\n|\r(?!\n))".join(map(re.escape, NEWLINE.split(old))))
    if not (match := pattern.search(file.text)):
        phrase = Phrase("old_text is not in the file. Read the file and copy the text exactly, without line numbers.")
        raise AddiError("no_match", phrase)
    if other := pattern.search(file.text, match.start() + 1):
        first, second = (len(NEWLINE.findall(file.text, 0, found.start())) + 1 for found in (match, other))
        phrase = Phrase(
            "old_text occurs more than once (lines {first} and {second}). Include more of the text around it.",
            first=first,
            second=second,
        )
        raise AddiError("ambiguous", phrase)
    new = match[0] if new == old else _replacement(file, old, new)
    return file.text[: match.start()] + new + file.text[match.end() :]


def _inserted(file: TextFile, line: int, new: str) -> str:
    if not 1 <= line <= (most := len(lines_of(file.text)) + 1):
        raise InvalidInput(Phrase("line must be from 1 to {most}.", most=most))
    starts = [0, *(match.end() for match in NEWLINE.finditer(file.text))]
    if line > len(starts):  # After a last line that has no line end.
        return file.text + file.newline + file.fitted(new)
    at = starts[line - 1]
    return file.text[:at] + file.fitted(new if new.endswith("\n") else f"{new}\n") + file.text[at:]


def _rewrite(context: ToolContext, real: Path, edit: Callable[[TextFile], str]) -> str | None:
    """Returns what to tell the model if the text is still the same."""
    name = shown(context.folder, real)
    file = TextFile.read(real, name)
    data = file.encode(text := edit(file))
    check_size(len(data), name)
    if data == file.encode(file.text):
        return f"Nothing changed: {name} has this content already."
    with _recorded(context, real) as before:
        if not before.mode & stat.S_IWUSR:
            raise AddiError("read_only", Phrase("{path} is read-only, so it is left alone.", path=name))
        write_atomic(real, data)
    if text.removeprefix(BOM) != file.text and _same_lines(file.text, text):
        return f"Changed only the line ends of {name}, from {line_ends(file.text)} to {line_ends(text)}."
    return None


def _create(context: ToolContext, real: Path, content: str) -> None:
    name, data = shown(context.folder, real), content.encode()
    check_size(len(data), name)
    _refuse_existing(real, name)
    _make_folder(context, real.parent)
    with _recorded(context, real):
        real.touch(exist_ok=False)  # Claims the name, with the mode that the user's other new files get.
        try:
            write_atomic(real, data)
        except AddiError:
            delete(real)
            raise


def _respell(context: ToolContext, old: Path, new: Path) -> None:
    """Both paths open the same file, so their snapshots would show no change."""
    name = shown(context.folder, new)
    version = Version.of(snapshot := Snapshot.of(old, name), snapshot.data)
    with file_errors(Path(name)):
        respell(old, new)
    if (changes := session_in(context.session).changes) is not None:
        changes.append(FileChange(path=new, name=name, before=version, after=version, old_name=old.name))


def _refuse_existing(real: Path, name: str) -> None:
    if real.exists() or real.is_symlink():
        raise AddiError("exists", Phrase("{path} already exists, and is left alone.", path=name))


def _make_folder(context: ToolContext, real: Path) -> None:
    if not context.folder.is_dir():
        raise AddiError("no_folder", Phrase("{path} is not a folder.", path=context.folder))
    for folder in reversed([folder for folder in (real, *real.parents) if not folder.is_dir()]):
        with _recorded(context, folder):
            folder.mkdir()


@contextmanager
def _recorded(context: ToolContext, real: Path, moved: bool = False) -> Iterator[Snapshot]:
    name = shown(context.folder, real)
    before = Snapshot.of(real, name)
    with file_errors(Path(name)):
        yield before
    if (changes := session_in(context.session).changes) is not None and (after := Snapshot.of(real, name)) != before:
        changes.append(FileChange.between(real, name, before, after, moved))


async def _write(context: ToolContext, work: Callable[[], T], *paths: Path) -> T:
    """Unsaved changes are looked for last, since the user may have typed while another question waited."""
    unsaved, unknown = await session_in(context.session).editor.typing(paths)
    if names := ", ".join(shown(context.folder, path) for path in unsaved or unknown):
        if unsaved:
            danger = Phrase("It has unsaved changes in the editor, which would then conflict with the file.")
            refusal = Phrase(
                "Nothing was changed: {path} has unsaved changes in the editor. The user can save or revert them.",
                path=names,
            )
        else:
            danger = Phrase("The editor does not answer, so it may have unsaved changes to this file.")
            refusal = Phrase(
                "Nothing was changed: the editor does not answer, and may have unsaved changes to {path}. "
                "Try again when it answers or is closed.",
                path=names,
            )
        question = Phrase("Let the model change this file?")
        if not await context.approver(Approval("unsaved", question, names, (), danger)):
            raise AddiError("declined", refusal)
    return await _to_the_end(work)


async def _to_the_end(work: Callable[[], T]) -> T:
    """A write that has begun is finished and recorded, even if the call is stopped."""

    def locked() -> T:
        with _one_at_a_time:
            return work()

    writing = asyncio.ensure_future(asyncio.to_thread(locked))
    try:
        return await asyncio.shield(writing)
    except asyncio.CancelledError:
        await asyncio.wait([writing])
        raise
