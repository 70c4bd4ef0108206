"""Keeps track of which values can hold a model's text, for the checker and the runner alike."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from addi_desktop.tools.actions.action import CompositeAction
from addi_desktop.tools.actions.expressions.template import Expression, Sources, Template, carries
from addi_desktop.tools.actions.scripts import Argument

#: A stranger can name a branch or a remote.
_FROM_GIT = frozenset(("github", name) for name in ("ref", "ref_name", "repository", "repository_owner"))
#: A folder's name can hold quotes, backslashes or a command.
_FOLDERS = frozenset({("github", "workspace"), ("github", "action_path"), ("runner", "temp")})


@dataclass(frozen=True)
class Origins:
    """`data` has every reference to an argument, and `free` those whose text the author does not control.

    Every step can read the arguments from its environment, so once there is free text, all that steps write counts too.
    """

    data: frozenset[tuple[str, ...]]
    free: frozenset[tuple[str, ...]]
    steps_write_data: bool

    @classmethod
    def of_tool(cls, action: CompositeAction) -> "Origins":
        data = [name for name, spec in action.inputs.items() if spec.type in ("string", "choice")]
        free = [name for name, spec in action.inputs.items() if spec.is_data]
        return cls._of(action, data, free, any(spec.type == "string" for spec in action.inputs.values()))

    def of_used(self, action: CompositeAction, arguments: Mapping[str, Template]) -> "Origins":
        """For an action that a step uses with these arguments."""
        data, free = ([n for n, t in arguments.items() if t.carries(sources)] for sources in (self.data, self.free))
        inherited = {source for source in self.free if source[0] == "env"}
        free += [
            name for name, spec in action.inputs.items() if spec.default and spec.default.carries(inherited | _FROM_GIT)
        ]
        own = self._of(action, data, free, self.steps_write_data)
        return Origins(own.data | {s for s in self.data if s[0] == "env"}, own.free | inherited, self.steps_write_data)

    @classmethod
    def _of(
        cls, action: CompositeAction, data: Collection[str], free: Collection[str], steps_write_data: bool
    ) -> "Origins":
        def references(names: Collection[str]) -> set[tuple[str, ...]]:
            variables = {("env", variable.lower()) for name in names for variable in input_variables(name)}
            return {("inputs", name.lower()) for name in names} | variables

        outputs = {("steps", step.id.lower(), "outputs") for step in action.steps if step.id and steps_write_data}
        sources = _FROM_GIT | references(free) | outputs
        return cls(sources | references(data) | _FOLDERS, sources, steps_write_data)

    def with_written(self, names: Collection[str]) -> "Origins":
        """With the variables that steps have written to GITHUB_ENV."""
        written = {("env", name.lower()) for name in names if self.steps_write_data}
        return Origins(self.data | written, self.free | written, self.steps_write_data)

    def with_env(self, env: Mapping[str, Template]) -> "Origins":
        def widened(sources: Sources) -> frozenset[tuple[str, ...]]:
            return frozenset(sources) | {("env", name.lower()) for name, value in env.items() if value.carries(sources)}

        return Origins(widened(self.data), widened(self.free), self.steps_write_data)

    def part(self, expression: Expression, text: str, optional: bool = True) -> str | Argument:
        """The author's own text is pasted, as on GitHub."""
        if not carries(expression.node, self.data):
            return text
        return Argument(expression.source, expression.line, text, carries(expression.node, self.free), optional)


def input_variables(name: str) -> set[str]:
    """GitHub's spelling keeps hyphens, which most shells cannot read."""
    variable = f"INPUT_{name.upper().replace(' ', '_')}"
    return {variable, variable.replace("-", "_")}
