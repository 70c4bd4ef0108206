"""A card for each terminal agent."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from addi_desktop.clients.terminal.connections import AGENTS, AgentStatus
from addi_desktop.errors import AddiError
from addi_desktop.gui.clients.card import card
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.status import ago
from addi_desktop.gui.widgets import Choice, button, clear, column, label, row
from addi_desktop.i18n import tr


class AgentCards(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._cards, self._missing = column(), label("", "muted")
        self._shown: object = None
        self._looking: asyncio.Task[None] | None = None
        #: By agent: the model picked before Connect.
        self._picked: dict[str, str] = {}
        #: These are updated in place, so that a request does not close an open list.
        self._calls: dict[str, Callable[[str], None]] = {}
        self.setLayout(column(self._cards, self._missing))

    def refresh(self) -> None:
        if self._looking:
            self._looking.cancel()
        self._looking = self.spawn(self._look())

    async def _look(self) -> None:
        agents = self.service.agents
        found, models, first = await asyncio.to_thread(lambda: (agents.statuses(), agents.models(), agents.suggested()))
        if (shown := ([(*status[:4], str(status.problem)) for status in found], models)) != self._shown:
            self._shown, self._calls = shown, {}
            clear(self._cards)
            for status in found:
                self._cards.addWidget(self._card(status, models, first))
            here = {status.agent for status in found}
            missing = ", ".join(agent.title for agent in AGENTS.values() if agent not in here)
            self._missing.setText(
                tr("Not found: {names}. Start one once, or run addi connect --client NAME.", names=missing)
            )
            self._missing.setVisible(bool(missing))
        times = await asyncio.to_thread(self.service.journal.last_calls) if found else {}
        for title, show in self._calls.items():
            show(tr("Last request {when}", when=ago(times[title])) if title in times else tr("No request yet"))

    def _card(self, status: AgentStatus, models: list[str], first: str) -> QFrame:
        agents, agent, is_connected = self.service.agents, status.agent, status.state != "disconnected"
        choice = Choice((model, model) for model in dict.fromkeys([*models, status.model]) if model)
        choice.setAccessibleName(tr("Model of {name}", name=agent.title))
        choice.setPlaceholderText(tr("Not one of Addi's") if models else tr("Add a model first"))
        wanted = status.model if is_connected else self._picked.get(agent.name, first)
        choice.setCurrentIndex(choice.findData(wanted))
        choice.setEnabled(bool(models))

        def pick() -> None:
            self._picked[agent.name] = choice.currentData()
            if status.state == "connected" or status.model:  # Otherwise it waits for Connect.
                self._do(partial(agents.switch, agent, choice.currentData()))

        def connect() -> None:
            model = choice.currentData()
            self._do(partial(agents.connect, agent, model if model in models else ""))

        choice.activated.connect(pick)
        buttons = []
        if status.state != "connected":
            buttons.append(button(tr("Connect"), connect, "primary"))
            buttons[0].setEnabled(bool(models))
        if is_connected:
            buttons.append(button(tr("Disconnect"), lambda: self._do(partial(agents.disconnect, agent))))
        last_call = label("", "muted", wrap=False)
        self._calls[agent.title] = last_call.setText
        below = row(label(tr("Model"), wrap=False), choice, 8, last_call)
        below.setStretch(1, 3)
        below.setStretch(3, 2)
        return card(agent.title, status.file, status.state, status.problem, buttons, below)

    def _do(self, work: Callable[[], list[AddiError] | None]) -> None:
        async def run() -> None:
            try:
                for note in await self.context.with_keys(self, work) or ():
                    self.context.report(note)
            except AddiError:
                self._shown = None  # The list may show a model that was not taken.
                raise
            finally:
                self.context.poke()

        self.spawn(run())
