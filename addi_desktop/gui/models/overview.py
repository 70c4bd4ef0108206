"""What the Models page shows while nothing is selected, once set-up is done: how things stand, and what to mend."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from addi_desktop.activity import search
from addi_desktop.activity.records import Record
from addi_desktop.activity.summary import cost_text, period_of
from addi_desktop.config.types import Provider
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.models.marks import Mark
from addi_desktop.gui.models.remedies import Remedies, Remedy
from addi_desktop.gui.status import ago
from addi_desktop.gui.widgets import Elided, Handler, button, clear, column, frame, label, row, scrolling
from addi_desktop.i18n import tr
from addi_desktop.llm.errors import KINDS, cause_text
from addi_desktop.llm.routing.condition import condition_of

MOST_FAILURES, FAILURE_DAYS = 4, 7
#: For one provider.
MOST_FAULTS = 3


class _Entry(NamedTuple):
    icon: str
    title: str
    text: str
    remedies: Sequence[Remedy] = ()


class _Section(QWidget):
    """It is built anew only when its words change, so that a request does not take the focus from a button."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._rows = column(margin=12, spacing=10)
        self._shown: object = None
        self._entries: Sequence[_Entry] = ()
        self.setLayout(column(label(title, "heading"), frame(self._rows, "card"), spacing=6))
        self.hide()

    def show_entries(self, entries: Sequence[_Entry]) -> None:
        self._entries = entries
        self.setVisible(bool(entries))
        if (shown := [(*entry[:3], [remedy.text for remedy in entry.remedies]) for entry in entries]) != self._shown:
            self._shown = shown
            clear(self._rows)
            for at, entry in enumerate(entries):
                self._rows.addLayout(self._row(at, entry))

    def _row(self, at: int, entry: _Entry) -> QBoxLayout:
        words = column(Elided(entry.title), *([label(entry.text, "muted")] if entry.text else []), spacing=1)
        line = row(mark := Mark(entry.icon), words)
        line.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
        line.setStretch(1, 1)
        for number, remedy in enumerate(entry.remedies):
            line.addWidget(made := button(remedy.text, partial(self._apply, at, number)), 0, Qt.AlignmentFlag.AlignTop)
            made.setAccessibleDescription(entry.title)
        return line

    def _apply(self, at: int, number: int) -> None:
        self._entries[at].remedies[number].apply()


class HomeOverview(Page):
    def __init__(self, context: GuiContext, remedies: Remedies, show_unverified: Handler) -> None:
        super().__init__(context)
        self._remedies = remedies
        self._looking: asyncio.Task[None] | None = None
        self._is_stale = False
        captions = tr("Requests today"), tr("Cost today"), tr("Failed today")
        self._figures = [Elided("", "figure") for _ in captions]
        cards = row()
        for figure, caption in zip(self._figures, captions, strict=True):
            card = frame(column(label(caption, "muted", wrap=False), figure, margin=12, spacing=2), "card")
            cards.addWidget(card, 3 if figure is self._figures[1] else 2)
        self._providers, self._failures = _Section(tr("Providers")), _Section(tr("Latest failures"))
        self._clients, self._unverified = _Section(tr("Clients")), button("", show_unverified)
        activity = button(tr("Activity"), lambda: context.opened.emit("activity"))
        title = row(label(tr("Overview"), "title", wrap=False), None, self._unverified, activity)
        body = column(title, cards, self._providers, self._failures, self._clients, None, margin=20, spacing=14)
        self.setLayout(column(scrolling(body)))

    def show_unverified(self, count: int) -> None:
        self._unverified.setText(tr("Unverified: {count:,}", count=count))
        self._unverified.setVisible(bool(count))

    def refresh(self) -> None:
        today = self.service.journal.today
        texts = f"{today.requests:,}", cost_text(today) or "–", f"{today.failed:,}"
        for figure, text in zip(self._figures, texts, strict=True):
            figure.setText(text)
        providers = [provider for provider in self.home.config.value.providers if provider.enabled]
        ill = [entry for provider in providers for entry in self._illness(provider)]
        self._providers.show_entries(ill or [_Entry("pass", tr("No provider is failing."), "")])
        self._is_stale = True
        if not self._looking or self._looking.done():
            self._looking = self.spawn(self._look())

    async def _look(self) -> None:
        while self._is_stale:
            self._is_stale = False
            clients, failures = await asyncio.to_thread(lambda: (list(self._connected()), self._latest_failures()))
            self._clients.show_entries(clients)
            self._failures.show_entries([self._failure(*each) for each in failures])

    def _illness(self, provider: Provider) -> Iterator[_Entry]:
        condition = condition_of(self.home, self.service.health, provider)
        faults = list(dict.fromkeys((rest.cause, rest.model) for rest in reversed(condition.troubles)))
        if condition.state != "partial":
            faults = [] if condition.state == "ok" else faults[:1] or [(condition.state, "")]
        for cause, model_id in faults[:MOST_FAULTS]:
            advice = str(KINDS[cause][1]) if cause in KINDS else ""
            remedy = self._remedies.of(cause, provider.id, model_id)
            state = f"{model_id or condition.brief} · {cause_text(cause)}"
            title = f"{provider.name} · {state if condition.state == 'partial' else condition.text}"
            yield _Entry("warning", title, advice, [remedy] if remedy else [])

    def _latest_failures(self) -> list[search.Failure]:
        if (journal := self.service.journal).problem:
            return []
        return search.failures(journal.database, self.home.config.value, period_of(FAILURE_DAYS))[:MOST_FAILURES]

    def _failure(self, record: Record, count: int) -> _Entry:
        times = tr("{count} times", count=count) if count > 1 else ""
        text = " · ".join(filter(None, (record.provider, ago(record.time), times)))
        remedy = self._remedies.of(record.code, record.provider_id, record.model)
        details = Remedy(tr("Details"), lambda: self.context.revealed.emit("activity", record))
        return _Entry("error", f"{record.model} · {cause_text(record.code)}", text, [*filter(None, [remedy]), details])

    def _connected(self) -> Iterator[_Entry]:
        """It reads the clients' files."""
        service, folders = self.service, self.home.state.value.editors
        calls, editors = service.journal.last_calls(), service.connections
        found = [
            (editor.name, editors.problems.get(str(editor.folder)), service.host.last_editor_call)
            for editor in editors.editors()
            if str(editor.folder) in folders
        ]
        for status in map(service.agents.status, service.agents.connected):
            found.append((status.agent.title, status.problem, calls.get(status.agent.title)))
        for name, problem, moment in found:
            used = tr("Last request {when}", when=ago(moment)) if moment else tr("No request yet")
            remedy = Remedy(tr("Open Clients"), lambda: self.context.opened.emit("clients"))
            yield _Entry("warning", name, str(problem), [remedy]) if problem else _Entry("pass", f"{name} · {used}", "")
