"""A composite action, as read from its file."""

from dataclasses import dataclass

from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.expressions.template import Template
from addi_desktop.tools.actions.inputs import ActionInput

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class ActionStep:
    """It has either `run` or `uses`. `id` is empty if the file gives none."""

    line: int
    id: str
    name: Template
    condition: Template
    env: dict[str, Template]
    continue_on_error: Template
    run: Template
    shell: Template
    working_directory: Template
    uses: str
    arguments: dict[str, Template]


@dataclass(frozen=True)
class CompositeAction:
    """`read_only` is the author's claim, unless there is an `objection` to it.

    `wants_git` tells whether it mentions values that come from git.
    """

    name: str
    description: str
    inputs: dict[str, ActionInput]
    outputs: dict[str, Template]
    steps: list[ActionStep]
    minutes: float
    read_only: bool
    wants_git: bool
    objection: Phrase | None = None
