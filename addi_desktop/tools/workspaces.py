"""The folders that Addi knows, which of them the user trusts, and which one a client works in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from addi_desktop.config.store import Store
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.state import ToolState, Workspace


@dataclass(frozen=True)
class Place:
    """A client's folders, trusted or not. If it has none, `reason` says why.

    A client that reports none `is_open`: it is offered the tools of all the `trusted` workspaces, and may name one.
    """

    folders: tuple[Path, ...] = ()
    reason: Phrase | None = None
    is_open: bool = False
    trusted: tuple[Path, ...] = ()


class Workspaces:
    """Trust holds for exactly one folder: a repository cloned inside a trusted folder has none."""

    def __init__(self, state: Store[ToolState], changed: Callable[[], None]) -> None:
        self._state, self._changed = state, changed
        self._seen: tuple[Path, ...] = ()
        self._for_this_run: frozenset[Path] = frozenset()

    def all(self) -> list[Path]:
        """The user's list, and the folders that clients have had open since Addi started."""
        return sorted({*map(Path, self._state.value.workspaces), *self._seen})

    def is_trusted(self, folder: Path) -> bool:
        listed = self._state.value.workspaces.get(str(folder))
        return folder in self._for_this_run or bool(listed and listed.trusted)

    def set_trusted(self, folder: Path, trusted: bool) -> Path:
        """Also adds it to the user's list."""
        folder = folder if folder in self.all() else existing_folder(folder)
        self._for_this_run -= {folder}
        with self._state.edit() as state:
            state.workspaces.setdefault(str(folder), Workspace()).trusted = trusted
        return folder

    def trust_for_this_run(self, folder: Path) -> Path:
        folder = existing_folder(folder)
        self._for_this_run |= {folder}
        self.notice([folder])
        return folder

    def notice(self, folders: Sequence[Path]) -> None:
        if new := [folder for folder in folders if folder not in self._seen]:
            self._seen += tuple(new)
            self._changed()

    def forget(self, folder: Path) -> None:
        self._seen = tuple(seen for seen in self._seen if seen != folder)
        self._for_this_run -= {folder}
        with self._state.edit() as state:
            state.workspaces.pop(str(folder), None)

    def obstacle(self, place: Place) -> Phrase | None:
        """Why the client lacks a workspace's tools."""
        return place.reason or next(
            (untrusted(folder) for folder in place.folders if not self.is_trusted(folder)), None
        )

    def locate(self, named: str | None, roots: Sequence[Path]) -> Place:
        self._state.refresh()
        if named:
            folder = Path(named.strip())
            if "\0" not in named and folder.is_absolute() and self.is_trusted(folder := folder.resolve()):
                return Place((folder,))
            return Place(reason=untrusted(folder))
        if roots:
            self.notice(roots)
            return Place(tuple(roots))
        phrase = Phrase(
            "This client reports no folder, and Addi never guesses one. To work in a trusted folder, "
            "give its absolute path as addi_workspace, or name it in the URL: /mcp?workspace=PATH"
        )
        return Place(reason=phrase, is_open=True, trusted=tuple(filter(self.is_trusted, self.all())))


def untrusted(folder: Path) -> Phrase:
    return Phrase(
        "{path} is not a trusted workspace, so its tools are not served. "
        "Trust it on Addi's Tools page, or with addi tools trust.",
        path=folder,
    )


def existing_folder(folder: Path) -> Path:
    folder = folder.expanduser().resolve()
    if not folder.is_dir():
        raise AddiError("no_folder", Phrase("{path} is not a folder.", path=folder))
    return folder
