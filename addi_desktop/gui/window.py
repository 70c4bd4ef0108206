"""The window: a sidebar of pages, notices above them, and the status bar."""

import asyncio
from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QSystemTrayIcon, QWidget

from addi_desktop import i18n
from addi_desktop.gui import language, theme
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.icons import icon, logo
from addi_desktop.gui.notices import Notices
from addi_desktop.gui.status import StatusBar
from addi_desktop.gui.widgets import action, column, frame, row, tooltip
from addi_desktop.i18n import Phrase, tr

#: By name, which is also the icon's: the title, and the module and class. A page is imported when first shown.
PAGES = {
    "models": (Phrase("Models"), "models.page", "ModelsPage"),
    "tools": (Phrase("Tools"), "tools.page", "ToolsPage"),
    "chat": (Phrase("Chat"), "chat.page", "ChatPage"),
    "activity": (Phrase("Activity"), "activity.page", "ActivityPage"),
    "clients": (Phrase("Clients"), "clients.page", "ClientsPage"),
    "settings": (Phrase("Settings"), "settings.page", "SettingsPage"),
}


class Window(QWidget):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(windowTitle="Addi", windowIcon=logo())
        self.context = context
        self._pages: dict[str, tuple[Page, str]] = {}
        self._look: object = None
        self.sidebar = QListWidget()
        self.sidebar.setIconSize(QSize(16, 16))
        self.sidebar.setProperty("role", "navigation")
        for number, name in enumerate(PAGES, 1):
            self.sidebar.addItem(QListWidgetItem(icon(name), ""))
            action(self, "", partial(self.open, name), f"Ctrl+{number}")
        action(self, "", self.leave, "Ctrl+Q")
        action(self, "", self.put_away, "Ctrl+W")
        self._follow_settings()
        self._stack, self.notices, self.status = QStackedWidget(), Notices(context), StatusBar(context, self.leave)
        side = frame(column(self.sidebar, margin=8), "side")
        side.setFixedWidth(max(136, self.fontMetrics().horizontalAdvance("M") * 10))
        body = column(self.notices, self._stack, spacing=0)
        body.setStretch(1, 1)
        self.setLayout(column(row(side, body, spacing=0), self.status, spacing=0))
        self.setMinimumSize(880, 520)
        self.resize(QSize(1120, 740).boundedTo(self.screen().availableSize()))
        self.sidebar.setCurrentRow(0)
        self.sidebar.currentRowChanged.connect(self.refresh)
        context.changed.connect(self.refresh)
        context.opened.connect(self.open)
        context.revealed.connect(self.reveal)
        QGuiApplication.styleHints().colorSchemeChanged.connect(context.changed)

    @property
    def page(self) -> Page:
        name = list(PAGES)[self.sidebar.currentRow()]
        page, wording = self._pages.get(name, (None, ""))
        if page is None or (wording != i18n.language() and not page.is_dirty):
            if page:
                self._stack.removeWidget(page)
                page.deleteLater()
            _, module, kind = PAGES[name]
            page = getattr(import_module(f"{__package__}.{module}"), kind)(self.context)
            self._pages[name] = page, i18n.language()
            self._stack.addWidget(page)
        return page

    def open(self, name: str) -> Page:
        self.sidebar.setCurrentRow(list(PAGES).index(name))
        self.bring_up()
        return self.page

    def reveal(self, name: str, key: object) -> None:
        self.open(name).reveal(key)

    def is_showing(self, name: str) -> bool:
        return self.isActiveWindow() and list(PAGES)[self.sidebar.currentRow()] == name

    def bring_up(self) -> None:
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        self.activateWindow()

    def put_away(self) -> None:
        """With no tray to bring it back from, the window stays in the task bar."""
        self.hide() if QSystemTrayIcon.isSystemTrayAvailable() else self.showMinimized()

    def leave(self) -> None:
        self.context.spawn(self, self._leave())

    def refresh(self) -> None:
        self._follow_settings()
        for index, name in enumerate(PAGES):
            why, item = self.context.attention.get(name, ""), self.sidebar.item(index)
            item.setIcon(icon("bell-dot", "warning") if why else icon(name))
            item.setToolTip(tooltip(why))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, why)
        if self.isVisible():
            self._stack.setCurrentWidget(page := self.page)
            page.refresh()

    async def _leave(self) -> None:
        for name, (page, _) in self._pages.items():
            if page.is_dirty:
                self.open(name)
                if not await ask(self, tr("This page has unsaved or unfinished work."), tr("Quit anyway"), risky=True):
                    return
        if self.context.service.agents.connected and (names := await asyncio.to_thread(self._depending)):
            self.bring_up()
            text = tr("These will stop working until you start Addi again: {names}.", names=", ".join(names))
            if not await ask(self, text, tr("Quit")):
                return
        self.context.ended.emit()

    def _depending(self) -> list[str]:
        """VS Code keeps its other models, so it alone is no reason to ask."""
        agents = self.context.service.agents
        names = [agent.title for agent in agents.connected if agents.status(agent).model]
        return [*names, tr("Addi's models in VS Code")] if names and self.context.home.state.value.editors else names

    def _follow_settings(self) -> None:
        look = (
            self.context.home.config.value.settings.theme,
            i18n.language(),
            QGuiApplication.styleHints().colorScheme(),
        )
        if look != self._look:
            self._look = look
            theme.apply(look[0])
            language.apply()
            self.sidebar.setAccessibleName(tr("Pages"))
            for index, (title, _, _) in enumerate(PAGES.values()):
                self.sidebar.item(index).setText(str(title))

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh()
        self.notices.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Refusing a close that the system asks for would block logging out."""
        app = QGuiApplication.instance()
        if event.spontaneous() and isinstance(app, QGuiApplication) and not app.isSavingSession():
            event.ignore()
            self.put_away()
