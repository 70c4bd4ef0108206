"""Takes back a turn's file changes: all of them, or none."""

import os
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete, patiently, respell, respelled, sweep
from addi_desktop.tools.builtin.changes import FileChange, Snapshot, Version, digest_of

_WITH_CONTENT = ("file", "link")


class _Step(NamedTuple):
    name: str
    now: Snapshot
    wanted: Snapshot


def undo(changes: Sequence[FileChange]) -> None:
    """Puts everything back, or nothing if that would overwrite a later change. A new folder that has content stays."""
    steps, conflicts = _plan([change for change in changes if not change.old_name])
    if conflicts := conflicts or _obstacles(steps):
        phrase = Phrase(
            "Nothing was undone, because that would overwrite later changes to: {paths}",
            paths=", ".join(sorted(conflicts)),
        )
        raise AddiError("changed_since", phrase)
    try:
        _apply(steps)
        for change in reversed(changes):
            if change.old_name and (now := respelled(earlier := change.path.with_name(change.old_name))):
                respell(now, earlier)
    except AddiError as error:
        raise AddiError(error.code, Phrase("Nothing was undone. {cause}", cause=error.phrase)) from error
    except OSError as error:  # Going back failed too. Another try passes over what is undone already.
        phrase = Phrase("Undo was interrupted ({cause}). Try it again.", cause=error.strerror or error)
        raise AddiError("file_error", phrase) from error


def _plan(changes: Sequence[FileChange]) -> tuple[dict[Path, _Step], set[str]]:
    """Goes back through the changes in memory. Also returns the names of what has changed since."""
    first = {change.path: change for change in reversed(changes)}
    now = {path: Snapshot.of(path, change.name) for path, change in first.items()}
    conflicts = {first[path].name for path in first if Path(os.path.realpath(path.parent)) != path.parent}
    back = {path for path in first if Version.of(now[path]).identity == first[path].before.identity}
    wanted, blamed = dict(now), dict[Path, str]()
    # A move is two changes in a row, so its source gets back what the step before took from its target.
    taken, taken_from = b"", ""
    for change in reversed(changes):
        path, before = change.path, change.before
        if path in blamed or Version.of(wanted[path]).identity != change.after.identity:
            blamed.setdefault(path, change.name)
        else:
            candidates = (before.rebuilt(wanted[path].data), taken)
            if (data := next((each for each in candidates if digest_of(each) == before.identity[2]), None)) is None:
                blamed[path] = taken_from or change.name
            else:
                taken, wanted[path] = wanted[path].data, Snapshot(before.kind, data, before.mode)
        taken_from = change.name
    conflicts |= {name for path, name in blamed.items() if path not in back}
    return {path: _Step(first[path].name, now[path], wanted[path]) for path in first.keys() - back}, conflicts


def _obstacles(steps: dict[Path, _Step]) -> set[str]:
    """What has appeared in a folder that must give way to a file, or in the place of a folder that is needed."""
    found = set()
    for path, step in steps.items():
        if step.now.kind == "folder" and step.wanted.kind in _WITH_CONTENT:
            inner = (each for each in path.rglob("*") if each not in steps)
            found |= {f"{step.name}/{each.relative_to(path).as_posix()}" for each in inner}
        if step.wanted.kind != "absent":
            for parent, name in zip(path.parents, Path(step.name).parents, strict=False):
                if parent not in steps and parent.is_file():
                    found.add(name.as_posix())
    return found


def _apply(steps: dict[Path, _Step]) -> None:
    """Old and new contents are first written under spare names, so neither going on nor going back needs room."""
    with ExitStack() as spares, ExitStack() as way_back:

        def spare(path: Path, snapshot: Snapshot) -> Path:
            folder = next(parent for parent in path.parents if parent not in steps and parent.is_dir())
            sweep(folder)
            made = folder / f".addi-{os.getpid()}-{secrets.token_hex(4)}.tmp"  # As `sweep` knows them.
            spares.callback(_discard, made)
            with file_errors(Path(steps[path].name)):
                _write(made, snapshot)
            return made

        def remove(path: Path) -> None:
            if path in old:
                delete(path)
                way_back.callback(patiently, old.pop(path).replace, path)
            elif steps[path].wanted.kind != "absent" or not any(path.iterdir()):
                mode = path.stat().st_mode
                patiently(path.rmdir)
                way_back.callback(path.mkdir, mode)

        def put(path: Path) -> None:
            for folder in reversed(path.parents if path in new else (path, *path.parents)):
                if not folder.is_dir():
                    folder.mkdir()
                    way_back.callback(patiently, folder.rmdir)
            if path in new:
                patiently(new[path].replace, path)
                way_back.callback(patiently, old[path].replace, path) if path in old else way_back.callback(
                    delete, path
                )

        old = {path: spare(path, step.now) for path, step in steps.items() if step.now.kind in _WITH_CONTENT}
        new = {path: spare(path, step.wanted) for path, step in steps.items() if step.wanted.kind in _WITH_CONTENT}
        in_the_way, coming, leftover = _order(steps)
        for act, paths in ((remove, in_the_way), (put, coming), (remove, leftover)):
            for path in paths:
                with file_errors(Path(steps[path].name)):
                    act(path)
        way_back.pop_all()


def _order(steps: dict[Path, _Step]) -> tuple[list[Path], list[Path], list[Path]]:
    """What to remove first, what to put back, and what to remove last: a crash in between then loses no moved file."""
    coming = sorted(path for path, step in steps.items() if step.wanted.kind != "absent")
    kinds = {path: {steps[path].now.kind, steps[path].wanted.kind} for path in coming}
    swapped = {path for path in coming if "folder" in kinds[path] and "absent" not in kinds[path]}
    going = sorted(swapped | (steps.keys() - coming), reverse=True)
    early = {path for path in going if not swapped.isdisjoint((path, *path.parents))}
    return [path for path in going if path in early], coming, [path for path in going if path not in early]


def _write(path: Path, snapshot: Snapshot) -> None:
    if snapshot.kind == "link":
        path.symlink_to(os.fsdecode(snapshot.data))
        return
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(snapshot.data)
        file.flush()
        os.fsync(file.fileno())
    path.chmod(snapshot.mode)


def _discard(path: Path) -> None:
    with suppress(OSError):
        delete(path)
