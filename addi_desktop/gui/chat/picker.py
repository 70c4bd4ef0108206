"""The pop-up in which a model is chosen by typing."""

import asyncio

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from addi_desktop.config.home import Home
from addi_desktop.gui.chat.lines import LineFilter, LineList, ListLine
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import column, label
from addi_desktop.i18n import tr

WIDTH, HEIGHT = 440, 320


class ModelPicker(QFrame):
    """Opens at `anchor`, emits `picked` with a public id, and is gone once it closes."""

    picked = Signal(str)

    def __init__(self, context: GuiContext, owner: QWidget, anchor: QWidget, current: str) -> None:
        super().__init__(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._all: list[ListLine] | None = None
        self._current = current
        self.list = LineList(tr("Models"), stacked=False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._filter, self._none = LineFilter(tr("Search models"), self.list), label(tr("No model matches."), "muted")
        self._none.hide()
        self.setLayout(column(self._filter, self._none, self.list, margin=6, spacing=6))
        self._filter.textChanged.connect(self._narrow)
        self.list.chosen.connect(self._pick)
        screen, top = anchor.screen().availableGeometry(), anchor.mapToGlobal(QPoint())
        right = min(screen.right(), anchor.window().geometry().right())
        place = QRect(min(top.x(), right - WIDTH), top.y() + anchor.height(), WIDTH, HEIGHT)
        if place.bottom() > screen.bottom():
            place.moveTop(max(screen.top(), top.y() - HEIGHT))
        self.setGeometry(place)
        self.show()
        self._filter.setFocus()
        context.spawn(self, self._load(context.home))

    async def _load(self, home: Home) -> None:
        self._all = await asyncio.to_thread(
            lambda: [
                ListLine(
                    home.knowledge.facts(provider, model).name.value, provider.name, model.public_id, model.public_id
                )
                for provider, model in home.config.value.offered_models()
            ]
        )
        self._narrow()

    def _narrow(self) -> None:
        if self._all is not None:
            lines, words = self._all, self._filter.text().casefold().split()
            for word in words:
                lines = [line for line in lines if word in f"{line.title} {line.detail} {line.key}".casefold()]
            current = next((row for row, line in enumerate(lines) if line.key == self._current and not words), 0)
            self.list.show_lines(lines, current)
            self._none.setVisible(not lines)

    def _pick(self, public_id: str) -> None:
        self.close()
        self.picked.emit(public_id)
