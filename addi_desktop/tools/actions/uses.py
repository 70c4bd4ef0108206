"""Finds and reads the actions that steps use."""

from contextlib import suppress
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.action import CompositeAction
from addi_desktop.tools.actions.document import read_bytes
from addi_desktop.tools.actions.reader import read_action, refusal

MAX_NESTING = 9


def find_action(folder: Path) -> Path:
    for name in ("action.yml", "action.yaml", ""):
        if (folder / name).is_file():
            return (folder / name).resolve()
    raise AddiError("no_action", Phrase("There is no action.yml in {path}.", path=folder))


def load_action(path: Path) -> CompositeAction:
    action, problems = read_action(read_bytes(path))
    if action is None:
        raise refusal(path, problems)
    return action


def all_used(action: CompositeAction, workspace: Path | None) -> dict[str, CompositeAction]:
    """Those that can be read now, at any depth, by the text of their `uses`."""
    found: dict[str, CompositeAction] = {}
    waiting = list(action.steps)
    for step in waiting:
        if workspace and step.uses and step.uses not in found:
            with suppress(AddiError, OSError):
                found[step.uses] = load_action(find_action(workspace / step.uses))
                waiting += found[step.uses].steps
    return found
