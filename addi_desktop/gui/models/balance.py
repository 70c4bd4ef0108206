"""In the provider form: what is left on each key. Opening the form is what asks for it."""

import time

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from addi_desktop.config.types import Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import button, column, label, row
from addi_desktop.i18n import tr


class BalanceView(QWidget):
    """`shown` tells whether there is anything to see."""

    shown = Signal(bool)

    def __init__(self, context: GuiContext, provider_id: str) -> None:
        super().__init__()
        self._context, self._balances, self._id = context, context.service.balances, provider_id
        self._looked_at: object = None
        self._amounts, self._time = label(), label("", "muted")
        self._refresh = button(tr("Refresh"), lambda: context.spawn(self, self._ask_again()))
        self._refresh.setAccessibleName(tr("Refresh the balance"))
        lines = column(6, self._amounts, self._time, spacing=2)
        self.setLayout(layout := row(lines, column(self._refresh, None)))
        layout.setStretch(0, 1)

    def refresh(self, is_in_view: bool) -> None:
        if not (provider := self._context.home.config.value.provider(self._id)):
            self.shown.emit(False)
            return
        # The page asks the keychain for the keys. Asking it here too could show its dialog a second time.
        has_keys = not self._context.home.vault.unconfirmed([provider])
        if is_in_view and has_keys and (edition := self._balances.edition(provider)) != self._looked_at:
            self._looked_at = edition
            self._context.spawn(self._context, self._look(provider))
        self._show(provider)

    def _show(self, provider: Provider) -> None:
        if reading := self._balances.of(provider):
            lines = [" · ".join(filter(None, (balance.text, str(balance.note)))) for balance in reading.keys]
            if lines[1:]:
                names = [k.label or f"#{n}" for n, k in enumerate(self._context.home.vault.access(provider).keys, 1)]
                lines = [tr("{name}: {state}", name=name, state=line) for name, line in zip(names, lines, strict=False)]
            self._amounts.setText("\n".join(lines))
            self._time.setText(tr("As of {time}", time=time.strftime("%m-%d %H:%M:%S", time.localtime(reading.time))))
        self.shown.emit(bool(reading))

    async def _look(self, provider: Provider, again: bool = False) -> None:
        await self._context.call(self._balances.look(provider, again))

    async def _ask_again(self) -> None:
        if provider := self._context.home.config.value.provider(self._id):
            self._refresh.setText(tr("Asking…"))
            await self._look(provider, again=True)
            self._refresh.setText(tr("Refresh"))
