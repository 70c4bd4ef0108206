"""The saved chats, beside the open one."""

from PySide6.QtCore import QDateTime, QLocale, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from addi_desktop.agent.chats import Header
from addi_desktop.gui.widgets import action, button, column, icon_button, row, tooltip
from addi_desktop.i18n import tr

WIDTH = 190


class ChatList(QFrame):
    """Signals: `new_wanted`, and `chosen` and `delete_wanted` with a header."""

    new_wanted = Signal()
    chosen = Signal(object)
    delete_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "chats")
        self.setFixedWidth(WIDTH)
        self.headers: list[Header] = []
        self.list = QListWidget()
        self.list.setProperty("role", "flat")
        self.list.setAccessibleName(tr("Saved chats"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        action(self.list, tr("Delete chat"), self._delete, QKeySequence.StandardKey.Delete)
        self._bin = icon_button("delete", tr("Delete chat"), self._delete)
        self.list.currentRowChanged.connect(lambda index: self._bin.setEnabled(index >= 0))
        top = row(button(tr("New chat"), self.new_wanted.emit), self._bin, spacing=4)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.list, margin=8))

    def show_chats(self, headers: list[Header], current: Header) -> None:
        self.headers = headers
        self.list.clear()
        self._bin.setEnabled(False)
        for header in headers:
            self.list.addItem(item := QListWidgetItem(header.title or tr("Untitled")))
            when = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(header.updated)), QLocale.FormatType.ShortFormat)
            item.setToolTip(tooltip("\n".join(map(str, filter(None, (header.title, header.workspace, when))))))
            if header.id == current.id:
                self.list.setCurrentItem(item)

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self.headers[self.list.row(item)])

    def _delete(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            self.delete_wanted.emit(self.headers[index])
