"""A reply's links to workspace files. A model wrote them, so all they can do is show such a file in an editor."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from addi_desktop.clients.vscode.installations import Editor
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.places import inside

_LINE = re.compile(r"(?::|#L)(\d{1,9})(?:[-:C][-:LC\d]{1,30})?$|#[^/\\.]*$")
_FILE_URL = re.compile(r"(?i)^file://(?:/(?=[a-z]:)|(?=/))")
_FOREIGN = re.compile(r"(?i)[a-z][a-z\d+.-]+:|[/\\]{2}")
_FILE_LIKE = re.compile(r"[/\\]|\.\w+$|^[A-Z]\w*file$|^[A-Z]{6,}$")


def names_file(link: str) -> bool:
    """By its form alone. `handlers[name](event)` is no link."""
    path, _ = _read(link)
    return bool(_FILE_LIKE.search(path)) and not _FOREIGN.match(path)


def editor_address(workspace: Path | None, link: str, editors: Iterable[Editor]) -> str:
    """The address that has the first suitable editor show the file. The system's own way to open one could run it."""
    path, line = _read(link)
    if not workspace:
        raise AddiError("no_workspace", Phrase("{path} cannot be opened: this chat has no workspace.", path=path))
    try:
        real = inside(workspace, path)
        is_file = real.is_file()
    except AddiError as error:
        raise AddiError(error.code, Phrase("{path} is not in the workspace, so it is not opened.", path=path)) from None
    except OSError:
        is_file = False
    if not is_file:
        raise AddiError("not_a_file", Phrase("{path} is not a file.", path=path))
    # The editor cuts a name at a colon, and loads a workspace file with its folders, settings and tasks.
    if ":" in "".join(real.parts[1:]) or real.name.lower().rstrip(". ").endswith(".code-workspace"):
        raise AddiError("not_shown", Phrase("The editor would not just show {path}. Open it by hand.", path=path))
    if not (scheme := next(filter(None, (editor.scheme for editor in editors)), "")):
        raise AddiError("no_editor", Phrase("VS Code was not found, so {path} cannot be opened.", path=real))
    return f"{scheme}://file/{quote(real.as_posix().removeprefix('/'), '/:', errors='surrogateescape')}:{line}"


def _read(link: str) -> tuple[str, int]:
    """`cart.py`, `cart.py:12:3`, `cart.py#L12-L20` or a `file:` address."""
    end = _LINE.search(link)
    path = _FILE_URL.sub("", link[: end.start()] if end else link)
    return unquote(path), max(1, int(end[1])) if end and end[1] else 1
