"""Runs a composite action with GitHub's semantics."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.files import temporary_folder
from addi_desktop.tools.actions.action import ActionStep, CompositeAction
from addi_desktop.tools.actions.command_files import format_entries
from addi_desktop.tools.actions.inputs import accept
from addi_desktop.tools.actions.origins import Origins
from addi_desktop.tools.actions.run_step import run_step
from addi_desktop.tools.actions.scope import Job, Scope
from addi_desktop.tools.actions.surroundings import git_values
from addi_desktop.tools.actions.text_rule import TextRule, is_plain
from addi_desktop.tools.actions.uses import MAX_NESTING, all_used, find_action, load_action
from addi_desktop.tools.process import Output
from addi_desktop.tools.types import Result, ToolContext

#: How long `always()` and `cancelled()` steps may take after a time-out or a cancellation.
CLEAN_UP_SECONDS = 5


async def run_action(
    action: CompositeAction,
    path: Path,
    arguments: Mapping[str, object],
    context: ToolContext,
    trusts: Callable[[Path], bool],
) -> Result:
    """`trusts` tells whether a workspace's own actions may be used. The result's details have the `outputs`."""
    given = accept(action.inputs, arguments)
    async with AsyncExitStack() as stack:
        temp = _temporary_folder(stack)
        trusted = context.workspace if context.workspace and trusts(context.workspace) else None
        rule = TextRule(action, partial(all_used, action, trusted))
        job = Job(context, context.workspace or temp / "empty", temp, context.environment(), stack, rule)
        if context.workspace is None:  # Else git finds a repository further up, such as a home folder under git.
            job.inherited["GIT_CEILING_DIRECTORIES"] = str(temp)
        job.data.update(given.values())
        job.texts = {name: text for name, text in given.items() if action.inputs[name].needs_check(text)}
        if not all(map(is_plain, job.texts.values())):
            await asyncio.to_thread(rule.enforce, job.texts, job.inherited, job.workspace)
        outputs: dict[str, str] = {}
        failure = ""
        try:
            async with asyncio.timeout(action.minutes * 60):
                await _Runner(job, trusts).action(action, Scope(job, (path,), Origins.of_tool(action)), given, outputs)
        except TimeoutError:
            failure = tr(
                "{step} timed out: the tool's limit is {seconds:g} seconds.",
                step=job.current,
                seconds=action.minutes * 60,
            )
        except AddiError as error:
            failure = str(error)
    shown = Output()
    shown.write(format_entries(outputs))
    sections = [failure, str(job.log), f"{tr('Outputs:')}\n{shown}" if outputs else ""]
    if context.workspace is None and context.reason:
        sections.append(tr("This ran in an empty temporary folder, since removed. {reason}", reason=context.reason))
    *earlier, last = [section for section in sections if section] or [tr("The tool succeeded and printed nothing.")]
    text = "".join(section.removesuffix("\n") + "\n\n" for section in earlier) + last
    return Result(text, bool(failure), {"outputs": outputs, "failure": failure})


def _temporary_folder(stack: AsyncExitStack) -> Path:
    removal = ExitStack()
    temp = removal.enter_context(temporary_folder())
    stack.push_async_callback(asyncio.to_thread, removal.close)
    (temp / "empty").mkdir()
    return temp


class _Runner:
    def __init__(self, job: Job, trusts: Callable[[Path], bool]) -> None:
        self._job, self._trusts = job, trusts

    async def action(
        self, action: CompositeAction, scope: Scope, given: dict[str, str], outputs: dict[str, str]
    ) -> None:
        """Raises the first failure, after the remaining steps have had their turn and `outputs` is filled."""
        job = self._job
        if action.wants_git and not job.git:
            job.git = await git_values(job.workspace, job.inherited)
            job.texts |= {f"github.{name}": text for name, text in job.git.items()}
        for name, spec in action.inputs.items():
            default = scope.text(spec.default) if spec.default and name not in given else ""
            scope.inputs[name] = given.get(name, default and spec.convert(default))
        scope.given = given
        failures: list[AddiError] = []
        remaining = enumerate(action.steps, 1)
        try:
            for number, step in remaining:
                failures += await self._step(step, number, scope)
        except asyncio.CancelledError:
            job.cancelled, interrupted = True, job.current
            with suppress(TimeoutError):
                async with asyncio.timeout(CLEAN_UP_SECONDS):
                    for number, step in remaining:
                        await self._step(step, number, scope)
            job.current = interrupted
            raise
        for name, value in action.outputs.items():
            try:
                outputs[name] = await asyncio.to_thread(scope.text, value)
            except AddiError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    async def _step(self, step: ActionStep, number: int, outer: Scope) -> list[AddiError]:
        job, outputs, scope = self._job, dict[str, str](), outer
        state = {"outputs": outputs, "outcome": "skipped", "conclusion": "skipped"}
        label, tolerated = tr("Step {number}", number=number), False

        def begin() -> bool:
            nonlocal scope, label, tolerated
            uses_env = any(n.path == ("env",) for e in step.condition.expressions for n in e.node.walk())
            if step.condition.parts and not (outer.for_step(step.env) if uses_env else outer).holds(step.condition):
                return False
            scope = outer.for_step(step.env)
            if name := " ".join(scope.text(step.name).split())[:80] or step.id or step.uses:
                label = tr("Step {number} ({name})", number=number, name=name)
            tolerated = scope.holds(step.continue_on_error)
            return True

        try:
            if not outer.rules_out(step.condition) and await asyncio.to_thread(begin):
                job.current = label
                job.end_line()
                job.context.progress(label)
                state |= {"outcome": "cancelled", "conclusion": "cancelled"}
                await (self._use(step, scope, outputs) if step.uses else run_step(step, scope, outputs))
                state |= {"outcome": "success", "conclusion": "success"}
        except (AddiError, OSError) as error:
            failure = AddiError("step_failed", Phrase("{step} failed. {cause}", step=label, cause=error))
            state |= {"outcome": "failure", "conclusion": "success" if tolerated else "failure"}
            if tolerated or outer.failed:  # It will not be the call's own error, so it is told here.
                job.end_line()
                job.write(f"[{failure}]\n")
            if not tolerated:
                outer.failed = True
                return [failure]
        finally:
            if step.id:
                outer.steps[step.id] = state
        return []

    async def _use(self, step: ActionStep, scope: Scope, outputs: dict[str, str]) -> None:
        workspace = self._job.context.folder
        if not self._trusts(workspace):
            raise AddiError(
                "untrusted", Phrase("{name} belongs to {path}, which is not trusted.", name=step.uses, path=workspace)
            )
        path = find_action(workspace / step.uses)
        if path in scope.callers:
            chain = " → ".join(map(str, (*scope.callers, path)))
            raise AddiError("cycle", Phrase("The actions use each other in a cycle: {chain}", chain=chain))
        if len(scope.callers) > MAX_NESTING:
            raise AddiError("too_deep", Phrase("Actions are nested over {limit} levels deep.", limit=MAX_NESTING))
        action = await asyncio.to_thread(load_action, path)
        declared = set(map(str.lower, action.inputs))
        arguments = {name: scope.text(value) for name, value in step.arguments.items()}
        given = accept(action.inputs, {name: value for name, value in arguments.items() if name.lower() in declared})
        inner = Scope(self._job, (*scope.callers, path), scope.origins.of_used(action, step.arguments), scope.env)
        inner.inputs |= {name: value for name, value in arguments.items() if name.lower() not in declared}
        await self.action(action, inner, given, outputs)
