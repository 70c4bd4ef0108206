"""Verify & Detect for a provider's models, one after another."""

import asyncio
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import INPUT, OUTPUT, Model, Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.models.fetch import TICKED, UNTICKED
from addi_desktop.gui.models.verify import LOOKS, Steps, watch
from addi_desktop.gui.widgets import button, column, label, row, scrolling
from addi_desktop.i18n import tr
from addi_desktop.verify.report import FIGURES, TITLES, Report, StepName

_ABILITIES: tuple[StepName, ...] = ("tools", "vision", "thinking")


async def verify_all(parent: QWidget, context: GuiContext, provider: Provider) -> None:
    dialog = VerifyDialog(parent, context, provider)
    if await shown(dialog):
        await context.with_keys(parent, partial(context.home.save_models, provider.id, dialog.changed()))


class VerifyDialog(Dialog):
    """Nothing is sent before Start, since each model costs something, and nothing is stored before Save."""

    def __init__(self, parent: QWidget, context: GuiContext, provider: Provider) -> None:
        super().__init__(parent, tr("Verify & Detect: {provider}", provider=provider.name), tr("Save"))
        self._context, self._provider = context, provider
        self._task: asyncio.Task[None] | None = None
        #: By the model's position: the latest report, and which of them are complete.
        self._reports: dict[int, Report] = {}
        self._done: set[int] = set()
        self._current: int | None = None
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName(tr("Models"))
        titles = [str(TITLES[name]) for name in _ABILITIES]
        self.list.setHeaderLabels([tr("Model id"), tr("Status"), tr("Input"), tr("Output"), *titles])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for index in range(1, 7):
            self.list.setColumnWidth(index, 120 if index == 1 else 72)
        self._items = [QTreeWidgetItem([model.id]) for model in provider.models]
        for item, model in zip(self._items, provider.models, strict=True):
            item.setCheckState(0, TICKED if model.is_user_selectable else UNTICKED)
        self.list.addTopLevelItems(self._items)
        self._steps, self._conflicts, self._message = Steps(), label("", "warning"), label("", "muted")
        self._start, self._consent = button(tr("Start"), self._toggle), QCheckBox()
        heading = row(self._start, self._message)
        heading.setStretch(1, 1)
        details = scrolling(column(self._conflicts, self._steps, None, margin=4))
        details.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        details.setAccessibleName(tr("Evidence"))
        self.arrange(heading, self.list, details, self._consent)
        self.resize(760, 560)
        self.list.currentItemChanged.connect(self._refresh)
        self.list.itemChanged.connect(self._refresh)
        self._refresh()

    def changed(self) -> list[Model]:
        return [report.applied(model, self._consent.isChecked()) for report, model in self._usable().values()]

    def _usable(self) -> dict[int, tuple[Report, Model]]:
        """The findings so far, each with its model as it is stored now."""
        stored = self._context.home.config.value.provider(self._provider.id)
        return {
            index: (self._reports[index], model)
            for index in sorted(self._done)
            if self._reports[index].reachable
            and (model := stored.model(self._provider.models[index].sid) if stored else None)
            and model.id == self._provider.models[index].id
        }

    def _waiting(self) -> list[int]:
        return [index for index, item in enumerate(self._items) if item.checkState(0) == TICKED]

    def _toggle(self) -> None:
        if self._task and not self._task.done():
            self._task.cancel()
            if self._current is not None:
                self._items[self._current].setText(1, tr("Cancelled"))
            self._current = None
            self._refresh()
        else:
            self._task = self._context.spawn(self, self._run())

    async def _run(self) -> None:
        """A model loses its tick once it is done, so that Start goes on with the rest."""
        while waiting := self._waiting():
            index, followed = waiting[0], self.list.currentIndex().row() in (-1, self._current)
            self._current = index
            self._done.discard(index)
            if followed:
                self.list.setCurrentItem(self._items[index])
            self._refresh()
            show = partial(self._show, index)
            report = await watch(self._context, self, self._provider, self._provider.models[index], show)
            self._done.add(index)
            self._items[index].setCheckState(0, UNTICKED)
            show(report)
        self._current = None
        self._refresh()

    def _show(self, index: int, report: Report) -> None:
        self._reports[index] = report
        steps = list(report.steps.values())
        status = LOOKS["failed"][2] if any(step.status == "failed" for step in steps) else tr("Done")
        figures = (format_tokens(value) if (value := report.value(name)) else "?" for name in (INPUT, OUTPUT))
        cells = [
            str(status) if index in self._done else f"{TITLES[steps[-1].name]}…",
            *(figures if len(steps) > 2 else ("", "")),
            *(LOOKS[report.steps[name].status][0] if name in report.steps else "" for name in _ABILITIES),
        ]
        self.list.blockSignals(True)
        for place, text in enumerate(cells, 1):
            self._items[index].setText(place, text)
        self.list.blockSignals(False)
        self._refresh()

    def _refresh(self) -> None:
        running, selected, waiting = self._current is not None, self.list.currentIndex().row(), len(self._waiting())
        conflicts = {index: report.conflicts(model) for index, (report, model) in self._usable().items()}
        self._start.setText(tr("Stop") if running else tr("Start"))
        self._start.setEnabled(running or bool(waiting))
        used = sum(report.tokens for report in self._reports.values())
        self._message.setText(
            tr("Ticked: {count}, at about 1,000 tokens each. Used so far: {used:,}.", count=waiting, used=used)
        )
        self._steps.show_report(self._reports.get(selected, Report()), running=selected == self._current)
        lines = [
            tr("{limit}: you typed {typed:,}, and {found:,} was found.", limit=FIGURES[name], typed=typed, found=found)
            for name, typed, found in conflicts.get(selected, ())
        ]
        self._conflicts.setText("\n".join(lines))
        self._conflicts.setVisible(bool(lines))
        count = sum(map(len, conflicts.values()))
        self._consent.setText(tr("Also replace the typed limits that differ ({count})", count=count))
        self._consent.setVisible(bool(count))
        self.confirm.setEnabled(bool(conflicts) and not running)
