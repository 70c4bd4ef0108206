"""Asks for one of many providers or models."""

import re
from collections.abc import Mapping

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import QListView, QWidget

from addi_desktop.config.home import Ref
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.widgets import action, label, search_box
from addi_desktop.i18n import tr


async def pick(parent: QWidget, title: str, text: str, confirm: str, options: Mapping[Ref, str]) -> Ref | None:
    dialog, search, view = Dialog(parent, title, confirm), search_box(tr("Search")), QListView(uniformItemSizes=True)
    found = QSortFilterProxyModel(dialog, filterCaseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
    found.setSourceModel(QStringListModel(list(options.values()), dialog))
    view.setModel(found)
    view.setAccessibleName(title)
    view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def go_to(row: int) -> None:
        view.setCurrentIndex(found.index(max(0, min(row, found.rowCount() - 1)), 0))
        dialog.confirm.setEnabled(found.rowCount() > 0)

    def narrow(typed: str) -> None:
        found.setFilterRegularExpression("^" + "".join(f"(?=.*{re.escape(word)})" for word in typed.split()))
        go_to(0)

    search.textChanged.connect(narrow)
    action(search, "", lambda: go_to(view.currentIndex().row() + 1), "Down")
    action(search, "", lambda: go_to(view.currentIndex().row() - 1), "Up")
    view.doubleClicked.connect(dialog.accept)
    dialog.arrange(label(text), search, view)
    dialog.resize(520, 420)
    go_to(0)
    search.setFocus()
    is_chosen = await shown(dialog) and view.currentIndex().isValid()
    return list(options)[found.mapToSource(view.currentIndex()).row()] if is_chosen else None
