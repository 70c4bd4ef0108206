"""The state of serving in words, and the bar that shows it."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from addi_desktop.activity.periods import last_days
from addi_desktop.activity.summary import today_text
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.tool_count import ToolCount
from addi_desktop.gui.widgets import Elided, Handler, button, label, restyle, row
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    if minutes < 1:
        return tr("just now")
    if minutes < 60:
        return tr("{count} min ago", count=minutes)
    return (
        tr("{count} h ago", count=minutes // 60) if minutes < 48 * 60 else tr("{count} days ago", count=minutes // 1440)
    )


def serving_text(service: Service) -> str:
    if not service.host.is_serving:
        return tr("Not serving: opening the port again…") if service.host.is_lost else tr("Starting…")
    return tr("Paused") if service.host.paused else tr("Serving on {url}", url=f"127.0.0.1:{service.host.port}")


def editor_text(service: Service) -> str:
    if moment := service.host.last_editor_call:
        return tr("VS Code: last request {when}", when=ago(moment))
    return tr("VS Code: no request yet") if service.home.state.value.editors else tr("VS Code: not connected")


def clients_text(service: Service) -> str:
    if not (names := [agent.title for agent in service.agents.connected]):
        return editor_text(service)
    return ", ".join(["VS Code", *names] if service.home.state.value.editors else names)


def pause_text(service: Service) -> str:
    return tr("Resume") if service.host.paused else tr("Pause")


class StatusBar(QFrame):
    def __init__(self, context: GuiContext, leave: Handler) -> None:
        super().__init__()
        self._service = service = context.service
        self.dot, self.serving, self.editor = label("●", wrap=False), label(wrap=False), Elided("", "muted")
        self.tools = ToolCount(context)
        self.pause = button("", lambda: service.host.set_paused(not service.host.paused), "flat")
        self.quit = button("", leave, "flat")
        self.today = button("", lambda: context.revealed.emit("activity", "today"), "flat")
        layout = row(self.dot, self.serving, 16, self.editor, self.tools, self.today, self.pause, self.quit)
        layout.setStretchFactor(self.editor, 1)
        layout.setContentsMargins(14, 1, 10, 1)
        self.setLayout(layout)
        self.setProperty("role", "bar")
        self._clock = QTimer(self, interval=30_000)
        self._clock.timeout.connect(context.changed)
        self.midnight = QTimer(self, singleShot=True)  # If it fires early, it is started again for the rest.
        self.midnight.timeout.connect(context.changed)
        context.changed.connect(self.refresh)

    def refresh(self) -> None:
        host = self._service.host
        restyle(self.dot, "role", "warning" if host.paused or host.is_lost else "good" if host.is_serving else "muted")
        self.serving.setText(serving_text(self._service))
        self.editor.setText(clients_text(self._service))
        self.today.setText(today_text(self._service.journal.today))
        self.midnight.start(max(0, int((last_days(1)[0].end - time.time()) * 1000)) + 50)
        self.pause.setText(pause_text(self._service))
        self.quit.setText(tr("Quit"))

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh()
        self._clock.start()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._clock.stop()
