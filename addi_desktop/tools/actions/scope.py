"""The state of one run, and what expressions see of it."""

import os
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from addi_desktop.tools.actions.expressions.evaluate import Functions, evaluate
from addi_desktop.tools.actions.expressions.syntax import STATUS_FUNCTIONS
from addi_desktop.tools.actions.expressions.template import Expression, Template
from addi_desktop.tools.actions.expressions.values import is_truthy, to_text
from addi_desktop.tools.actions.origins import Origins, input_variables
from addi_desktop.tools.actions.surroundings import hash_files, runner_values
from addi_desktop.tools.actions.text_rule import TextRule
from addi_desktop.tools.process import Output
from addi_desktop.tools.types import ToolContext


@dataclass
class Job:
    """What all the steps of one call share. `written` and `folders` come from GITHUB_ENV and GITHUB_PATH.

    `data` holds the model's texts, and `texts` are held to the `rule`.
    Closing `processes` ends whatever the steps left running.
    """

    context: ToolContext
    workspace: Path
    temp: Path
    inherited: dict[str, str]
    processes: AsyncExitStack
    rule: TextRule
    log: Output = field(default_factory=Output)
    git: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    data: set[str] = field(default_factory=set)
    current: str = ""
    count: int = 0
    cancelled: bool = False
    mid_line: bool = False

    def write(self, text: str) -> None:
        self.mid_line = not text.endswith("\n")
        self.log.write(text)
        self.context.output(text)

    def end_line(self) -> None:
        if self.mid_line:
            self.write("\n")


@dataclass
class Scope:
    """One action's own inputs and steps. `callers` are the files that led here, ending with its own."""

    job: Job
    callers: tuple[Path, ...]
    origins: Origins
    env: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    given: dict[str, str] = field(default_factory=dict)
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    failed: bool = False

    def for_step(self, env: Mapping[str, Template]) -> "Scope":
        values = {name: self.text(value) for name, value in env.items()}
        origins = self.origins.with_written(self.job.written).with_env(env)
        self.job.data.update(values[name] for name, value in env.items() if value.carries(origins.free))
        return replace(self, env=self.env | values, origins=origins)

    @property
    def github(self) -> dict[str, str]:
        return {"workspace": str(self.job.workspace), "action_path": str(self.callers[-1].parent), **self.job.git}

    def environment(self) -> dict[str, str]:
        job = self.job
        inputs = {variable: value for name, value in self.inputs.items() for variable in input_variables(name)}
        github = {f"GITHUB_{name.upper()}": value for name, value in self.github.items()}
        runner = {f"RUNNER_{name.upper()}": value for name, value in runner_values(job.temp).items()}
        variables = job.inherited | inputs | github | runner | job.written | self.env
        if os.name == "nt":  # Names ignore case there.
            variables = {name.upper(): value for name, value in variables.items()}
        return variables | {"PATH": os.pathsep.join([*job.folders, variables.get("PATH", os.defpath)])}

    def value(self, expression: Expression) -> Any:
        job = self.job
        status = "cancelled" if job.cancelled else "failure" if self.failed else "success"
        contexts = {
            "inputs": self.inputs,
            "env": self.environment(),
            "steps": self.steps,
            "github": self.github,
            "runner": runner_values(job.temp),
            "job": {"status": status},
            "strategy": {},
            "matrix": None,
        }
        functions: Functions = {
            "always": lambda: True,
            "success": lambda: status == "success",
            "failure": lambda: status == "failure",
            "cancelled": lambda: status == "cancelled",
            "hashfiles": lambda *patterns: hash_files(job.workspace, job.context.cancelled, *patterns),
        }
        return evaluate(expression.node, contexts, functions)

    def text(self, template: Template) -> str:
        return "".join(part if isinstance(part, str) else to_text(self.value(part)) for part in template.parts)

    def holds(self, template: Template) -> bool:
        """As on GitHub, except that the text `false` is false."""
        only = template.parts[0] if len(template.parts) == 1 else None
        value = self.value(only) if isinstance(only, Expression) else self.text(template)
        return is_truthy(value) and value != "false"

    def rules_out(self, condition: Template) -> bool:
        """A condition without a status function implies `success()`."""
        nodes = (node for expression in condition.expressions for node in expression.node.walk())
        asks = any(node.kind == "call" and node.value in STATUS_FUNCTIONS for node in nodes)
        return not asks and (self.failed or self.job.cancelled)
