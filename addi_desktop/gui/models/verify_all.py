"""Verify & Detect for many models, one after another."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.activity.records import Cost
from addi_desktop.config import undoable
from addi_desktop.config.home import Home, Ref
from addi_desktop.config.money import amount_text
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import INPUT, OUTPUT, Config, Model, Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog, ask, shown
from addi_desktop.gui.icons import icon
from addi_desktop.gui.models.fetch import TICKED, UNTICKED
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.verify import LOOKS, Steps, watch
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import button, column, label, restyle, row, scrolling, tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.errors import cause_text
from addi_desktop.verify.estimate import Estimate, estimate, total_of
from addi_desktop.verify.report import FIGURES, TITLES, Conflict, Report, StepName

_ABILITIES: tuple[StepName, ...] = ("tools", "vision", "thinking")
_MODEL, _PROVIDER, _STATUS, _INPUT, _OUTPUT, _FIRST_ABILITY = range(6)


@dataclass(eq=False)
class _Subject:
    """`report` is the latest, and `result` the last that is complete."""

    provider: Provider
    model: Model
    estimate: Estimate
    report: Report = field(default_factory=Report)
    result: Report | None = None
    conflicts: Sequence[Conflict] = ()

    @property
    def has_failed(self) -> bool:
        return bool(self.result and any(step.status == "failed" for step in self.result.steps.values()))

    def applied(self, provider: Provider, model: Model, consent: bool) -> Model:
        """Findings say nothing of another model, or of the same one at another address."""
        is_same = (model.id, provider.api_endpoint) == (self.model.id, self.provider.api_endpoint)
        return self.result.applied(model, consent) if self.result and is_same else model


async def verify_all(
    parent: QWidget, context: GuiContext, history: UndoHistory, refs: Sequence[Ref], hidden: bool
) -> None:
    """`hidden` says whether hidden models start ticked."""

    def edit(_config: Config, provider: Provider, model: Model) -> Model:
        return found[provider.id, model.sid].applied(provider, model, consent)

    if not (subjects := await asyncio.to_thread(_subjects, context.home, refs)):
        return
    dialog = VerifyDialog(parent, context, subjects, hidden)
    if await shown(dialog):
        found: dict[Ref, _Subject] = {(one.provider.id, one.model.sid): one for one in dialog.usable}
        consent = dialog.consent.isChecked()
        work = partial(undoable.change, context.home, found, edit)
        await history.run(work, lambda what: tr("Saved the findings for {what}.", what=what))


def _subjects(home: Home, refs: Sequence[Ref]) -> list[_Subject]:
    found: dict[Ref, tuple[Provider, Model]] = {(p.id, m.sid): (p, m) for p, m in home.config.value.offered_models()}
    return [_Subject(*found[ref], estimate(home, *found[ref])) for ref in refs if ref in found]


def _money(cost: Cost) -> str:
    amounts = [amount_text(cost.usd, "USD")] * bool(cost.usd) + [amount_text(cost.cny, "CNY")] * bool(cost.cny)
    return " + ".join(amounts)


def _cost_text(count: int, total: Estimate) -> str:
    parts = [tr("Ticked: {count:,}, about {tokens:,} tokens.", count=count, tokens=total.tokens)]
    if usual := _money(total.usual):
        high = _money(total.high)
        parts.append(tr("That costs about {usual}, or up to {high} if they think at length.", usual=usual, high=high))
    elif count > total.unpriced:
        parts.append(tr("Those with a known price cost nothing extra."))
    if total.unpriced:
        parts.append(tr("Not counted, for lack of a price: {count:,}.", count=total.unpriced))
    return reduce(lambda earlier, later: tr("{earlier} {later}", earlier=earlier, later=later), parts)


class VerifyDialog(Dialog):
    """Nothing is sent before Start, since each model costs something, and nothing is stored before Save."""

    def __init__(self, parent: QWidget, context: GuiContext, subjects: list[_Subject], hidden: bool) -> None:
        super().__init__(parent, tr("Verify & Detect"), tr("Save"))
        self._context, self._subjects = context, subjects
        self._task: asyncio.Task[None] | None = None
        self._current: int | None = None
        self._used = 0
        self._waiting = {at for at, one in enumerate(subjects) if hidden or one.model.is_user_selectable}
        self._total: Estimate | None = None
        self._items = [QTreeWidgetItem([one.model.id, one.provider.name]) for one in subjects]
        for at, item in enumerate(self._items):
            item.setCheckState(_MODEL, TICKED if at in self._waiting else UNTICKED)
        self.list = self._table()
        self._steps, self._conflicts, self._message = Steps(), label("", "warning"), label()
        self._passed, self._failed, self._spent = (label("", role, wrap=False) for role in ("good", "error", "muted"))
        self._start, self.consent = button(tr("Start"), self._toggle), QCheckBox()
        self._progress = QProgressBar(textVisible=False)
        heading = row(self._start, self._message, spacing=12)
        heading.setStretch(1, 1)
        self._details = scrolling(column(self._conflicts, self._steps, None, margin=6), 2000)
        self._details.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._details.setAccessibleName(tr("Evidence"))
        tools = row(
            button(tr("Tick all"), partial(self._tick, TICKED), "flat"),
            button(tr("Tick none"), partial(self._tick, UNTICKED), "flat"),
            None,
            *(self._passed, self._failed, self._spent),
            spacing=12,
        )
        parts = column(heading, self._progress, tools, self.list, self._details, self.consent, spacing=4)
        parts.setStretch(3, 1)
        self.arrange(parts)
        self.resize(900, 640)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        self.list.currentItemChanged.connect(self._refresh)
        self.list.itemChanged.connect(self._ticked)
        self._refresh()
        self._start.setFocus()

    @property
    def usable(self) -> list[_Subject]:
        return [one for one in self._subjects if one.result and one.result.reachable]

    def reject(self) -> None:
        """The findings were paid for."""

        async def confirm() -> None:
            if answer := await ask(self, tr("Save what has been found so far?"), tr("Save"), tr("Discard")):
                self.done(answer == 1)

        self._stop()
        self._context.spawn(self, confirm()) if self.usable else super().reject()

    def _table(self) -> QTreeWidget:
        table = QTreeWidget()
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setAccessibleName(tr("Models"))
        titles = [str(TITLES[name]) for name in _ABILITIES]
        table.setHeaderLabels([tr("Model id"), tr("Provider"), tr("Status"), tr("Input"), tr("Output"), *titles])
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(_MODEL, QHeaderView.ResizeMode.Stretch)
        for at in range(_PROVIDER, table.columnCount()):
            table.setColumnWidth(at, {_PROVIDER: 104, _STATUS: 196}.get(at, 68))
        table.setColumnHidden(_PROVIDER, len({one.provider.id for one in self._subjects}) == 1)
        table.addTopLevelItems(self._items)
        return table

    def _tick(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.list):
            for item in self._items:
                item.setCheckState(_MODEL, state)
        self._waiting, self._total = set(range(len(self._items)) if state == TICKED else ()), None
        self._refresh()

    def _ticked(self, item: QTreeWidgetItem) -> None:
        at = self.list.indexOfTopLevelItem(item)
        self._waiting.add(at) if item.checkState(_MODEL) == TICKED else self._waiting.discard(at)
        self._total = None
        self._refresh()

    def _toggle(self) -> None:
        if not self._stop():
            self._progress.setValue(0)
            self._task = self._context.spawn(self, self._run())

    def _stop(self) -> bool:
        if not self._task or self._task.done():
            return False
        self._task.cancel()
        if self._current is not None:
            self._used += self._subjects[self._current].report.tokens
            self._say(self._current, tr("Cancelled"), "muted", icon("circle-slash", "muted"))
        self._current = None
        self._refresh()
        return True

    async def _run(self) -> None:
        """A model loses its tick once it is done, so that Start goes on with the rest."""
        try:
            while self._waiting:
                at, followed = min(self._waiting), self.list.currentIndex().row() in (-1, self._current)
                self._current, one = at, self._subjects[at]
                self._progress.setMaximum(max(0, self._progress.value()) + len(self._waiting))
                one.report = Report()
                if followed:
                    self.list.setCurrentItem(self._items[at])
                self._refresh()
                one.result = await watch(self._context, self, one.provider, one.model, partial(self._show, at))
                one.conflicts = one.result.conflicts(one.model) if one.result.reachable else ()
                self._used += one.result.tokens
                self._progress.setValue(self._progress.value() + 1)
                self._items[at].setCheckState(_MODEL, UNTICKED)
                self._show(at, one.result)
            failed = next((at for at, one in enumerate(self._subjects) if one.has_failed), None)
            self.list.setFocus()
            if failed is not None and self.list.currentIndex().row() == self._current:
                self.list.setCurrentItem(self._items[failed])
        except Exception:
            self._current = None
            self._refresh()
            raise
        self._current = None
        self._refresh()

    def _show(self, at: int, report: Report) -> None:
        one, item, steps = self._subjects[at], self._items[at], list(report.steps.values())
        one.report = report
        if report is not one.result:
            self._say(at, f"{TITLES[steps[-1].name]}…", "muted", icon("sync", "muted"))
        elif one.has_failed:
            cause = cause_text(report.error) if report.error else TITLES["confirmation"]
            self._say(at, f"{tr('Failed')} · {cause}", "error", icon("error"))
        elif any(report.steps[name].status == "undecided" for name in _ABILITIES):
            self._say(at, tr("Partly undecided"), "warning", icon("question", "warning"))
        else:
            self._say(at, tr("Passed"), "good", icon("pass"))
        with QSignalBlocker(self.list):
            for place, name in ((_INPUT, INPUT), (_OUTPUT, OUTPUT)):
                value = report.value(name)
                item.setText(place, format_tokens(value) if value else "?" if steps[2:] else "")
            for place, ability in enumerate(_ABILITIES, _FIRST_ABILITY):
                look = LOOKS[step.status] if (step := report.steps.get(ability)) else None
                item.setIcon(place, icon(*look[:2]) if look else QIcon())
                item.setToolTip(place, tooltip(step and (step.detail or "")))
                item.setData(place, Qt.ItemDataRole.AccessibleTextRole, str(look[2]) if look else "")
        self._soon.start()

    def _say(self, at: int, text: str, tone: str, mark: QIcon) -> None:
        item = self._items[at]
        with QSignalBlocker(self.list):
            item.setText(_STATUS, text)
            item.setToolTip(_STATUS, tooltip(text))
            item.setIcon(_STATUS, mark)
            item.setForeground(_STATUS, colour(tone))
            for place in range(self.list.columnCount()):
                item.setData(place, Qt.ItemDataRole.BackgroundRole, colour("error_back") if tone == "error" else None)

    def _refresh(self) -> None:
        is_running, at = self._current is not None, self.list.currentIndex().row()
        self._start.setText(tr("Stop") if is_running else tr("Start"))
        self._start.setEnabled(is_running or bool(self._waiting))
        self._progress.setVisible(is_running)
        self._total = self._total or total_of(self._subjects[waiting].estimate for waiting in self._waiting)
        idle = tr("Finished. Select a model for its evidence.") if self._task else tr("Tick the models to verify.")
        self._message.setText(_cost_text(len(self._waiting), self._total) if self._waiting else idle)
        self._show_tally()
        self._show_evidence(self._subjects[at] if at >= 0 else None, is_running=at == self._current)
        count = sum(len(one.conflicts) for one in self._subjects)
        self.consent.setText(tr("Also replace the typed limits that differ ({count})", count=count))
        self.consent.setVisible(bool(count))
        self.confirm.setEnabled(bool(self.usable) and not is_running)
        restyle(self._start, "role", "" if is_running or self.usable else "primary")

    def _show_tally(self) -> None:
        failures = [one.has_failed for one in self._subjects if one.result]
        self._passed.setText(tr("{count:,} passed", count=failures.count(False)) if not all(failures) else "")
        self._failed.setText(tr("{count:,} failed", count=sum(failures)) if any(failures) else "")
        self._spent.setText(tr("{count:,} tokens used", count=self._used) if self._used else "")

    def _show_evidence(self, one: _Subject | None, is_running: bool) -> None:
        self._details.setVisible(bool(self._task))
        self._steps.show_report(one.report if one else Report(), is_running)
        lines = [
            tr("{limit}: you typed {typed:,}, and {found:,} was found.", limit=FIGURES[name], typed=typed, found=found)
            for name, typed, found in (one.conflicts if one else ())
        ]
        self._conflicts.setText("\n".join(lines))
        self._conflicts.setVisible(bool(lines))
        QTimer.singleShot(0, self, self._fit_evidence)  # New labels count only once they are shown.

    def _fit_evidence(self) -> None:
        """The list gets all that the evidence does not need. During a run it would jump with each step."""
        most, body = self.height() * 3 // 10, self._details.widget()
        needed = body.heightForWidth(self.list.width()) if body and self._current is None else most
        self._details.setFixedHeight(max(0, min(needed, most)))
