"""The editors, the terminal agents, and the settings for any other client."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit

from addi_desktop.clients.terminal.connections import AGENTS
from addi_desktop.clients.vscode.connections import Status
from addi_desktop.gui.clients.agents import AgentCards
from addi_desktop.gui.clients.card import card
from addi_desktop.gui.clients.extension import ExtensionCards
from addi_desktop.gui.clients.trial import ConnectionTrial
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.dialogs import ask, pick_folder
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.status import editor_text
from addi_desktop.gui.widgets import (
    button,
    clear,
    column,
    copy_text,
    frame,
    icon_button,
    label,
    row,
    scroll_to,
    scrolling,
)
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import mask

_STEPS = (
    Phrase("Run “Developer: Reload Window” in VS Code, then pick a model from the Addi group in Chat's model list."),
    Phrase("Never used Chat in this profile? Run “Chat: Manage Language Models” once. It needs no sign-in."),
    Phrase(
        "In a remote window (SSH, WSL, a container, code-server), set the chat's agent to Local. "
        "If no request arrives, forward Addi's port to that machine."
    ),
    Phrase("Still no models? A Copilot Business or Enterprise policy can block custom models: ask your administrator."),
)


class ClientsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._cards, self._last_call = column(), label("", "muted", wrap=False)
        self._trial, self._agents = ConnectionTrial(context), AgentCards(context)
        self._extension = ExtensionCards(context)
        self._shown: object = None
        self._looking: asyncio.Task[None] | None = None
        self._url, self._token = QLineEdit(readOnly=True), QLineEdit(readOnly=True)
        clients = Rows([])
        for title, box, text in (
            (tr("Base URL"), self._url, self._url.text),
            (tr("API key"), self._token, lambda: self.home.state.value.token),
        ):
            copy = icon_button("copy", tr("Copy {name}", name=title), partial(_copy, text))
            clients.add(title, box, str, copy)
        steps = [row(column(label("•", "muted", wrap=False), None), label(step)) for step in _STEPS]
        for step in steps:
            step.setStretch(1, 1)
        body = column(
            label(tr("Clients"), "title"),
            label(
                tr("Connect gives a client your models and tools, and keeps them current. Disconnect undoes it."),
                "muted",
            ),
            self._cards,
            row(button(tr("Choose a folder…"), lambda: self.spawn(self._choose())), 8, self._last_call, None),
            12,
            label(tr("Companion extension"), "heading"),
            label(tr("It lets Addi's Chat see the editor's open file, selection and problems."), "muted"),
            self._extension,
            12,
            label(tr("Terminal agents"), "heading"),
            label(tr("A change takes effect when the agent next starts. Its login is never touched."), "muted"),
            self._agents,
            12,
            label(tr("Does it work?"), "heading"),
            self._trial,
            12,
            label(tr("After connecting VS Code"), "heading"),
            *steps,
            12,
            label(tr("Other OpenAI clients"), "heading"),
            label(tr("Use these settings, and a model id copied from the Models page."), "muted"),
            clients,
            None,
            margin=24,
        )
        self.setLayout(column(scrolling(body)))

    @property
    def is_dirty(self) -> bool:
        return self._trial.is_running or self._extension.is_dirty

    @staticmethod
    def offers(context: GuiContext) -> Iterator[Offer]:
        yield Offer("VS Code", "editors", icon="clients")
        yield from (Offer(agent.title, "agents", icon="clients") for agent in AGENTS.values())
        yield Offer(tr("Copy the base URL"), "url")
        yield Offer(tr("Copy the local token"), "token")

    def reveal(self, key: object) -> None:
        if key in ("url", "token"):
            copy_text(self._url.text() if key == "url" else self.home.state.value.token)
        scroll_to({"url": self._url, "token": self._token, "agents": self._agents}.get(str(key), self._last_call))

    def refresh(self) -> None:
        self._trial.refresh()
        self._agents.refresh()
        self._extension.refresh()
        self._url.setText(f"{self.service.host.url}/v1")
        self._token.setText(mask(self.home.state.value.token))
        self._last_call.setText(editor_text(self.service))
        if self._looking:
            self._looking.cancel()
        self._looking = self.spawn(self._look())

    async def _look(self) -> None:
        found = await asyncio.to_thread(self.service.connections.statuses)
        if (shown := [(status.editor, status.state, str(status.problem)) for status in found]) != self._shown:
            self._shown = shown
            clear(self._cards)
            for status in found:
                self._cards.addWidget(self._card(status))
            if not found:
                text = tr("No VS Code was found. Start it once, or choose the folder that holds its settings.json.")
                self._cards.addWidget(frame(column(label(text), margin=12), "card"))

    def _card(self, status: Status) -> QFrame:
        connections, (name, folder) = self.service.connections, status.editor
        buttons = []
        if status.state == "foreign":
            buttons.append(button(tr("Replace…"), lambda: self.spawn(self._replace(status))))
        elif status.state != "connected":
            buttons.append(button(tr("Connect"), lambda: self._do(connections.connect, folder), "primary"))
        if status.state != "disconnected" and str(folder) in self.home.state.value.editors:
            buttons.append(button(tr("Disconnect"), lambda: self._do(connections.disconnect, folder)))
        return card(name, folder, status.state, status.problem, buttons)

    def _do(self, work: Callable[..., object], *arguments: object) -> None:
        self.spawn(asyncio.to_thread(work, *arguments)).add_done_callback(lambda _: self.context.poke())

    async def _replace(self, status: Status) -> None:
        text = tr("Replace the other installation's entry? If Settings Sync is on, that computer will get this one.")
        if await ask(self, text, tr("Replace"), risky=True):
            self._do(self.service.connections.connect, status.editor.folder, True)

    async def _choose(self) -> None:
        if folder := await pick_folder(self, tr("The folder that holds VS Code's settings.json")):
            self._do(self.service.connections.connect, folder)


def _copy(text: Callable[[], str]) -> None:
    copy_text(text())
