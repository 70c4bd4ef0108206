"""A model's fallbacks, in its form."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QMenu, QWidget

from addi_desktop.config.home import Home, Ref
from addi_desktop.config.links import Link, link_to
from addi_desktop.config.types import Model, Provider
from addi_desktop.gui.widgets import action, button, column, icon_button, row
from addi_desktop.i18n import tr

MOST_ROWS = 5


class FallbackList(QWidget):
    """`raw` has each one's name and link, in order. `subject` gives the provider and the typed upstream id."""

    edited = Signal()

    def __init__(self, home: Home, ref: Ref, subject: Callable[[], tuple[Provider, str]]) -> None:
        super().__init__()
        self._home, self._own, self._subject = home, link_to(ref[0], ref[1] or ""), subject
        self._chosen: list[tuple[str, Link]] = []
        self.list, self.menu = QListWidget(), QMenu(self)
        self.list.setAccessibleName(tr("Fallbacks"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._enable)
        self.menu.aboutToShow.connect(self._offer)
        self._add = button(tr("Add fallback"))
        self._add.setMenu(self.menu)
        self._buttons = []
        for name, text, handler, keys in (
            ("up", tr("Move up"), partial(self._move, -1), "Alt+Up"),
            ("down", tr("Move down"), partial(self._move, 1), "Alt+Down"),
            ("delete", tr("Remove fallback"), self._remove, "Del"),
        ):
            action(self.list, text, handler, keys)
            self._buttons.append(made := icon_button(name, text, handler))
            made.setToolTip(f"{text} ({QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)})")
        self.setLayout(column(self.list, row(self._add, *self._buttons, None, spacing=4), spacing=4))
        self.refresh()

    @property
    def raw(self) -> list[tuple[str, Link]]:
        return list(self._chosen)

    @raw.setter
    def raw(self, chosen: list[tuple[str, Link]]) -> None:
        self._change(list(chosen), 0)

    def fill(self, model: Model) -> None:
        self.raw = [(name, model.links.get(name, "")) for name in model.fallbacks]

    def applied(self, model: Model) -> Model:
        model = model.model_copy()
        model.point_at(dict(self._chosen))
        return model

    def refresh(self) -> None:
        models = self._models() if self._chosen else {}
        texts = [
            f"{number}. {_title(*models[link]) if link in models else tr('{name} (no such model)', name=name)}"
            for number, (name, link) in enumerate(self._chosen, 1)
        ]
        if texts != [self.list.item(at).text() for at in range(self.list.count())]:
            current = self.list.currentRow()
            self.list.clear()
            self.list.addItems(texts)
            self.list.setCurrentRow(min(current, len(texts) - 1))
        self.list.ensurePolished()
        heights = map(self.list.sizeHintForRow, range(min(len(texts), MOST_ROWS)))
        self.list.setFixedHeight(sum(heights) + 2 * self.list.frameWidth())
        for widget in (self.list, *self._buttons):
            widget.setVisible(bool(texts))
        self._enable()

    def _models(self) -> dict[Link, tuple[Provider, Model]]:
        return {link_to(p.id, m.sid): (p, m) for p, m in self._home.config.value.all_models()}

    def _offer(self) -> None:
        self.menu.clear()
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        taken = {self._own, *(link for _, link in self._chosen)}
        free = {link: pair for link, pair in self._models().items() if link not in taken and pair[0].enabled}
        if same := [
            pair
            for pair in self._home.knowledge.same_elsewhere(*self._subject())
            if link_to(pair[0].id, pair[1].sid) in free
        ]:
            self.menu.addAction(tr("The same model elsewhere")).setEnabled(False)
            for provider, model in same:
                self._add_choice(self.menu, _title(provider, model), provider, model)
            self.menu.addSeparator()
        for _, group in groupby(free.values(), lambda pair: pair[0].id):
            pairs = list(group)
            menu = self.menu.addMenu(pairs[0][0].name.replace("&", "&&"))
            menu.aboutToShow.connect(partial(self._fill, menu, pairs))
        if not free:
            self.menu.addAction(tr("Add another model first")).setEnabled(False)

    def _fill(self, menu: QMenu, pairs: list[tuple[Provider, Model]]) -> None:
        """Only when it opens: thousands of entries are slow to make and to delete."""
        for provider, model in pairs if menu.isEmpty() else ():
            self._add_choice(menu, model.public_id, provider, model)

    def _add_choice(self, menu: QMenu, text: str, provider: Provider, model: Model) -> None:
        entry = model.public_id, link_to(provider.id, model.sid)
        menu.addAction(text.replace("&", "&&"), lambda: self._change([*self._chosen, entry], len(self._chosen)))

    def _move(self, by: int) -> None:
        chosen, at = self.raw, self.list.currentRow()
        if at >= 0 and 0 <= at + by < len(chosen):
            chosen.insert(at + by, chosen.pop(at))
            self.list.setFocus()  # The button may be about to be disabled.
            self._change(chosen, at + by)

    def _remove(self) -> None:
        chosen, at = self.raw, self.list.currentRow()
        if at >= 0:
            del chosen[at]
            (self.list if chosen else self._add).setFocus()
            self._change(chosen, min(at, len(chosen) - 1))

    def _change(self, chosen: list[tuple[str, Link]], current: int) -> None:
        self._chosen = chosen
        self.refresh()
        self.list.setCurrentRow(current)
        self.edited.emit()

    def _enable(self) -> None:
        at = self.list.currentRow()
        for made, is_possible in zip(self._buttons, (at > 0, 0 <= at < self.list.count() - 1, at >= 0), strict=True):
            made.setEnabled(is_possible)


def _title(provider: Provider, model: Model) -> str:
    return " · ".join([model.public_id, provider.name, *([] if provider.enabled else [tr("switched off")])])
