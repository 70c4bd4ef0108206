"""The tray icon. A dot on it tells that Addi is paused (amber) or needs attention (red)."""

import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from addi_desktop.activity.summary import today_text
from addi_desktop.config.secrets.waiting import NO_ANSWER
from addi_desktop.gui.clients.menus import ModelMenus
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.icons import logo
from addi_desktop.gui.status import editor_text, pause_text, serving_text
from addi_desktop.gui.widgets import menu_text
from addi_desktop.gui.window import Window
from addi_desktop.i18n import language, tr
from addi_desktop.llm.routing.condition import condition_of, trouble_text
from addi_desktop.llm.routing.health import NEEDS_USER

_DOTS = {"paused": "#f5a800", "problem": "#e5372f"}
#: A notification takes the place of the one before it, so it repeats those of so many seconds.
_SHOWN_SECONDS, _MOST_SHOWN = 10, 3
_INDENT = "\N{EM SPACE}"


class Tray(QSystemTrayIcon):
    _alerted = Signal(str)

    def __init__(self, context: GuiContext, window: Window) -> None:
        super().__init__(window)
        self._service, self._window, self.state = context.service, window, ""
        self._is_blocked, self._shown = False, list[tuple[float, str]]()
        self._attention, self._about = context.attention, "activity"
        host, self.menu = context.service.host, QMenu()
        self._serving, self._editor = lines = [self.menu.addAction("") for _ in range(2)]
        for line in lines:
            line.setEnabled(False)
        self._today = self.menu.addAction("", lambda: window.reveal("activity", "today"))
        self.waiting = self.menu.addAction("", lambda: window.open(next(iter(self._attention), self._about)))
        self.providers = self.menu.addMenu("")
        self._source: object = None
        self._failing, self._needs_user = 0, False
        self._models = ModelMenus(context, self.menu, self.menu.addSeparator())
        self._open = self.menu.addAction("", window.bring_up)
        self._log = self.menu.addAction("", lambda: window.reveal("activity", "log"))
        self._pause = self.menu.addAction("", lambda: host.set_paused(not host.paused))
        self.menu.addSeparator()
        self._quit = self.menu.addAction("", window.leave)
        self.menu.aboutToShow.connect(self.refresh)
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(lambda: window.open(self._about))
        context.called.connect(self._called)
        self._alerted.connect(self._alert)
        context.service.health.alert_listeners.append(self._alerted.emit)
        context.changed.connect(self.refresh)
        self.refresh()
        self.show()

    def refresh(self) -> None:
        service, home = self._service, self._service.home
        self._serving.setText(serving_text(service))
        self._editor.setText(editor_text(service))
        self._open.setText(tr("Open Addi"))
        self._pause.setText(pause_text(service))
        self._quit.setText(tr("Quit"))
        self._log.setText(tr("Show log"))
        self._today.setText(today_text(service.journal.today))
        self.waiting.setText(menu_text(next(iter(self._attention.values()), ""))[:80])
        self.waiting.setVisible(bool(self._attention))
        self._list_providers()
        self._models.refresh()
        failing = f"\n{self.providers.title()}" if self._failing else ""
        self.setToolTip(f"Addi · {serving_text(service)}\n{self._today.text()}{failing}")
        was_blocked, self._is_blocked = self._is_blocked, service.keyring_calls.is_blocked
        if self._is_blocked and not was_blocked and not self._window.isActiveWindow():
            self._alert(str(NO_ANSWER))
        troubled = home.config.problem or service.client_problems or home.vault.key_file.is_locked
        troubled = troubled or self._is_blocked or self._needs_user or bool(self._attention)
        state = "paused" if service.host.paused else "problem" if troubled else "serving"
        if state != self.state:
            self.state = state
            self.setIcon(_with_dot(_DOTS[state]) if state in _DOTS else logo())

    def _list_providers(self) -> None:
        home, health = self._service.home, self._service.health
        source = (home.config.value, home.state.value, home.grants.answers, health.snapshot, language())
        if source == self._source:
            return
        self._source, self._failing, self._needs_user = source, 0, False
        self.providers.clear()
        for provider in home.config.value.providers:
            condition = condition_of(home, health, provider)
            line = tr("{name}: {state}", name=provider.name, state=condition.text)
            self.providers.addAction(menu_text(line), lambda: self._window.open("models"))
            if rests := condition.troubles:
                self._failing += 1
                self._needs_user |= any(rest.cause in NEEDS_USER for rest in rests)
                for rest in rests[:4]:
                    if more := trouble_text(rest, 50).removeprefix(condition.text).removeprefix(" — "):
                        self.providers.addAction(_INDENT + menu_text(more)).setEnabled(False)
                self.providers.addAction(_INDENT + tr("Try now"), partial(health.wake, provider))
        count = self._failing
        self.providers.setTitle(tr("Providers: {count} failing", count=count) if count else tr("Providers"))
        self.providers.menuAction().setVisible(bool(home.config.value.providers))

    def _called(self, page: str, why: str) -> None:
        if not self._window.is_showing(page):
            self._alert(why, page)

    def _alert(self, message: str, about: str = "activity") -> None:
        """Some desktops read a notification as markup, and the provider wrote part of this one."""
        now, self._about = time.monotonic(), about
        self._shown = [*(old for old in self._shown if now - old[0] < _SHOWN_SECONDS), (now, message)][-_MOST_SHOWN:]
        text = "\n".join(text for _, text in self._shown).translate(str.maketrans("<>&", "‹›＆"))
        self.showMessage("Addi", text, QSystemTrayIcon.MessageIcon.Warning)

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.bring_up()


def _with_dot(colour: str) -> QIcon:
    pixmap = logo().pixmap(64, 64)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for fill, size in (("white", 36), (colour, 28)):
            painter.setBrush(QColor(fill))
            painter.drawEllipse(46 - size // 2, 46 - size // 2, size, size)
    return QIcon(pixmap)
