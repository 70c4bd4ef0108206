"""What the user's editor reports, within a workspace's boundary. Without an editor, nothing is reported."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

#: Takes a question, and the folder that a window must have open to be asked. Returns the windows' answers.
AskWindows = Callable[[dict[str, str], Path | None], Awaitable[list[Any]]]
#: A window waits about a second and a half for its problems to be current before it answers.
MOST_WAITS = 3


class _Reported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, frozen=True, defer_build=True)


class EditorProblem(_Reported):
    line: int
    severity: str
    message: str
    source: str = ""

    def told(self, name: str) -> str:
        source = f" [{self.source}]" if self.source else ""
        return f"{name}:{self.line}: {self.severity}: {' '.join(self.message.split())}{source}"


class EditorPlace(_Reported):
    """A file by the editor's own path for it. Without `text` nothing is selected, and `first` is the cursor's line."""

    path: str = Field(pattern=r"^[^\x00]+$")
    first: int = 0
    last: int = 0
    text: str = ""
    is_cut: bool = False
    is_unsaved: bool = False
    problems: tuple[EditorProblem, ...] = ()


class EditorReport(_Reported):
    """One window's answer, with the fields that the question was about."""

    focused: float = 0
    place: EditorPlace | None = None
    tabs: tuple[str, ...] = ()
    unsaved: tuple[str, ...] = ()
    text: str | None = None
    problems: tuple[EditorProblem, ...] = ()
    #: How many further problems there are.
    more: int = 0
    is_open: bool = False
    #: Whether the editor has checked the file since it last changed.
    is_current: bool = False
    #: It had problems when it changed, a moment ago, so the editor's verdict is still to come.
    is_pending: bool = False
    is_unsaved: bool = False
    #: It did not answer. Anything may then be unsaved in its `folders`, or anywhere if those are not known.
    is_silent: bool = False
    folders: tuple[Path, ...] | None = None

    def leaves_open(self, path: Path) -> bool:
        return self.is_silent and (self.folders is None or any(map(path.is_relative_to, self.folders)))


class Typing(NamedTuple):
    """The files with unsaved changes, with the editor's path for each, and those that a silent editor may hold."""

    unsaved: dict[Path, str]
    unknown: list[Path]


class EditorRequest(_Reported):
    """“Ask Addi about this”."""

    folder: Path
    place: EditorPlace


class Focus(_Reported):
    """What the user is looking at. `real` is the file's real path, and `tabs` are the editor's paths of the others."""

    real: Path
    place: EditorPlace
    tabs: tuple[str, ...] = Field(default=(), exclude=True)

    @classmethod
    def within(cls, root: Path, place: EditorPlace, tabs: tuple[str, ...] = ()) -> "Focus | None":
        return cls(real=real, place=place, tabs=tabs) if (real := real_within(root, place.path)) else None


def real_within(root: Path, path: str) -> Path | None:
    with suppress(OSError, ValueError):
        if Path(path).is_absolute() and (real := Path(os.path.realpath(path))).is_relative_to(root.resolve()):
            return real
    return None


async def _nobody(_question: dict[str, str], _root: Path | None) -> list[Any]:
    return []


@dataclass(frozen=True)
class EditorView:
    """The rules for secret files are the caller's to apply."""

    ask: AskWindows = _nobody

    async def focus(self, root: Path) -> Focus | None:
        reports = await self._reports(root, about="active")
        if reports and (place := reports[0].place):
            return await asyncio.to_thread(Focus.within, root, place, reports[0].tabs)
        return None

    async def problems(self, root: Path, real: Path) -> EditorReport | None:
        """Problems from before an edit would have the model mend them again, so those are worth a longer wait."""
        for _ in range(MOST_WAITS):
            report = next(iter(await self._reports(root, about="problems", path=str(real))), None)
            if not (report and report.is_pending):
                break
        return report

    async def typing(self, paths: Collection[Path]) -> Typing:
        """In any window, whatever its folders."""
        if not (reports := await self._reports(None, about="unsaved")):
            return Typing({}, [])

        def match() -> Typing:
            typed = (path for report in reports for path in report.unsaved)
            known = {_identity(way): path for path in typed for way in (path, os.path.realpath(path))}
            return Typing(
                {path: found for path in paths if (found := known.get(_identity(path)))},
                [path for path in paths if any(report.leaves_open(path) for report in reports) and path.is_file()],
            )

        return await asyncio.to_thread(match)

    async def unsaved_text(self, path: str) -> str | None:
        reports = await self._reports(None, about="text", path=path)
        return next((report.text for report in reports if report.text is not None), None)

    async def _reports(self, root: Path | None, **question: str) -> list[EditorReport]:
        """The most recently focused window's is first."""
        reports = []
        for answer in await self.ask(question, root and await asyncio.to_thread(root.resolve)):
            with suppress(ValidationError):
                reports.append(EditorReport.model_validate(answer))
        return sorted(reports, key=lambda report: -report.focused)


def _identity(path: Path | str) -> object:
    """The same however its name is spelt. A link is not its target."""
    with suppress(OSError):
        if (found := os.lstat(path)).st_ino:
            return found.st_dev, found.st_ino
    return os.path.normcase(path)
