"""Narrows the tree to the models that have every chosen trait."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFrame, QMenu

from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.icons import icon
from addi_desktop.gui.models.rows import ABILITIES, STATES, ModelRow
from addi_desktop.gui.widgets import icon_button, label, row, search_box
from addi_desktop.i18n import tr

WINDOWS = (128_000, 200_000, 1_000_000)


class Sieve(NamedTuple):
    words: tuple[str, ...] = ()
    wanted: frozenset[str] = frozenset()
    unwanted: frozenset[str] = frozenset()
    window: int = 0

    def admits(self, provider: ModelRow, model: ModelRow | None) -> bool:
        """A word may be in the model's name or id, or its provider's. Only words can admit a provider by itself."""
        text = f"{provider.title} {provider.names} {f'{model.title} {model.names}' if model else ''}".casefold()
        if not all(word in text for word in self.words):
            return False
        if not model:
            return self == Sieve(self.words)
        return self.wanted <= model.traits and not self.unwanted & model.traits and model.window >= self.window


class Filters(QFrame):
    """The line that says what is in force. `search` and `button` go above it."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.search, self.menu = search_box(tr("Search")), QMenu(self)
        self.button, self._text = icon_button("filter", tr("Filter"), self.menu), label("", "muted")
        self._choices: dict[QAction, Sieve] = {}
        for trait, word in ABILITIES.items():
            self._add(str(word), Sieve(wanted=frozenset([trait])))
        self.menu.addSeparator()
        windows = self._group()
        for least in WINDOWS:
            windows.addAction(self._add(tr("Window of {size} or more", size=format_tokens(least)), Sieve(window=least)))
        opposites = {"hidden": tr("Not hidden"), "unverified": tr("Verified"), "failing": tr("Not failing")}
        for trait, word in STATES.items():
            self.menu.addSeparator()
            pair = self._group()
            pair.addAction(self._add(str(word), Sieve(wanted=frozenset([trait]))))
            pair.addAction(self._add(opposites[trait], Sieve(unwanted=frozenset([trait]))))
        layout = row(self._text, icon_button("close", tr("Show all models"), self.show_only), spacing=2)
        layout.setContentsMargins(12, 0, 8, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.search.textChanged.connect(self._change)
        self.hide()

    @property
    def sieve(self) -> Sieve:
        chosen = [part for choice, part in self._choices.items() if choice.isChecked()]
        return Sieve(
            tuple(self.search.text().casefold().split()),
            frozenset(trait for part in chosen for trait in part.wanted),
            frozenset(trait for part in chosen for trait in part.unwanted),
            max((part.window for part in chosen), default=0),
        )

    def show_only(self, trait: str = "") -> None:
        """Without a trait, every model."""
        for choice, part in self._choices.items():
            choice.setChecked(trait in part.wanted)
        with QSignalBlocker(self):
            self.search.clear()
        self._change()

    def show_count(self, shown: int, every: int) -> None:
        chosen = [choice.text() for choice in self._choices if choice.isChecked()]
        count = tr("{shown:,} of {every:,} models", shown=shown, every=every) if shown else tr("No model matches")
        self._text.setText(" · ".join([count, *chosen]))
        self.button.setIcon(icon("filter-filled", "link") if chosen else icon("filter"))
        self.setVisible(self.sieve != Sieve())

    def _group(self) -> QActionGroup:
        return QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)

    def _add(self, text: str, part: Sieve) -> QAction:
        choice = self.menu.addAction(text, self._change)
        choice.setCheckable(True)
        self._choices[choice] = part
        return choice

    def _change(self) -> None:
        self.changed.emit(self.sieve)
