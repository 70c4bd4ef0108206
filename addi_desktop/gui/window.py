"""The window: a sidebar of pages, notices above them, and the status bar."""

import asyncio
from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QSystemTrayIcon, QWidget

from addi_desktop import i18n
from addi_desktop.gui import language, theme
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.icons import icon, logo
from addi_desktop.gui.input_method import CandidateGuard
from addi_desktop.gui.notices import Notices
from addi_desktop.gui.status import StatusBar, pause_text
from addi_desktop.gui.widgets import button, column, fit_to_screen, frame, row, shortcut, tooltip
from addi_desktop.i18n import Phrase, tr

#: By name, which is also the icon's: the title, and the module and class. A page is imported when first needed.
PAGES = {
    "models": (Phrase("Models"), "models.page", "ModelsPage"),
    "tools": (Phrase("Tools"), "tools.page", "ToolsPage"),
    "chat": (Phrase("Chat"), "chat.page", "ChatPage"),
    "activity": (Phrase("Activity"), "activity.page", "ActivityPage"),
    "clients": (Phrase("Clients"), "clients.page", "ClientsPage"),
    "settings": (Phrase("Settings"), "settings.page", "SettingsPage"),
}
#: What a screen of 960×540 leaves beside its task bar and the title bar.
SMALLEST = QSize(880, 440)


def _page_class(name: str) -> type[Page]:
    _, module, kind = PAGES[name]
    found: type[Page] = getattr(import_module(f"{__package__}.{module}"), kind)
    return found


def import_pages() -> None:
    """Ahead of the first click, for which that is too slow. This blocks."""
    for module in ("models.model_form", "models.fetch", *(module for _, module, _ in PAGES.values())):
        import_module(f"{__package__}.{module}")


class Window(QWidget):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(windowTitle="Addi", windowIcon=logo())
        self.context = context
        self._pages: dict[str, tuple[Page, str]] = {}
        self._look: object = None
        CandidateGuard(self)
        self.sidebar = QListWidget()
        self.sidebar.setIconSize(QSize(16, 16))
        self.sidebar.setProperty("role", "navigation")
        self.sidebar.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, typing is meant for the page.
        for number, name in enumerate(PAGES, 1):
            self.sidebar.addItem(QListWidgetItem(icon(name), ""))
            shortcut(self, "", partial(self.open, name), f"Ctrl+{number}")
        shortcut(self, "", partial(self.open, "settings"), "Ctrl+,")
        shortcut(self, "", self.find_anything, "Ctrl+P")
        shortcut(self, "", partial(self.find_anything, ">"), "Ctrl+Shift+P", "F1")
        shortcut(self, "", self.leave, "Ctrl+Q")
        shortcut(self, "", self.put_away, "Ctrl+W")
        self._finder = button("", self.find_anything, "finder")
        self._finder.setIcon(icon("search", "muted"))
        self._finder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._follow_settings()
        self._stack, self.notices, self.status = QStackedWidget(), Notices(context), StatusBar(context, self.leave)
        side = frame(column(self._finder, self.sidebar, margin=8), "side")
        side.setFixedWidth(max(136, self.fontMetrics().horizontalAdvance("M") * 10))
        body = column(self.notices, self._stack, spacing=0)
        body.setStretch(1, 1)
        self.setLayout(column(row(side, body, spacing=0), self.status, spacing=0))
        self.setMinimumSize(SMALLEST)
        self.resize(1120, 740)
        fit_to_screen(self)
        self.sidebar.setCurrentRow(0)
        self.sidebar.currentRowChanged.connect(self.refresh)
        context.changed.connect(self.refresh)
        context.opened.connect(self.open)
        context.summoned.connect(self.bring_up)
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
            page = _page_class(name)(self.context)
            self._pages[name] = page, i18n.language()
            self._stack.addWidget(page)
        return page

    def open(self, name: str) -> Page:
        self.sidebar.setCurrentRow(list(PAGES).index(name))
        self.bring_up()
        return self.page

    def reveal(self, name: str, key: object) -> None:
        self.open(name).reveal(key)

    def find_anything(self, typed: str = "") -> None:
        from addi_desktop.gui.palette import Palette

        for earlier in self.findChildren(Palette):
            earlier.dismiss()
        service = self.context.service
        commands = [
            Offer(str(title), partial(self.open, name), icon=name, keys=f"Ctrl+{number}")
            for number, (name, (title, _, _)) in enumerate(PAGES.items(), 1)
        ]
        commands += [
            Offer(pause_text(service), partial(service.host.set_paused, not service.host.paused)),
            Offer(tr("Quit"), self.leave, keys="Ctrl+Q"),
        ]
        pages = {name: (str(title), partial(_page_class, name)) for name, (title, _, _) in PAGES.items()}
        Palette(self, self.context, commands, pages, typed)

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
            before, page = self._stack.currentWidget(), self.page
            if before is not page:
                # Qt would pass the focus to the page's first button, where Space could press it by accident.
                focus = self.sidebar if self.sidebar.hasFocus() else page.focusWidget() or page
                self._stack.setCurrentWidget(page)
                focus.setFocus()
            page.refresh()

    async def _leave(self) -> None:
        for name, (page, _) in list(self._pages.items()):
            if page.is_dirty:
                self.open(name)
                if not await page.may_quit():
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
            self._finder.setText(QKeySequence("Ctrl+P").toString(QKeySequence.SequenceFormat.NativeText))
            self._finder.setToolTip(tr("Search models, providers, tools, chats and commands"))
            self._finder.setAccessibleName(self._finder.toolTip())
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
