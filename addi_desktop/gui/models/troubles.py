"""Above a provider's or a model's form: what is failing there, and a way to end its rest."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from addi_desktop.config.home import Ref
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import Banner, button, clear, column, tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.errors import KINDS
from addi_desktop.llm.routing.condition import condition_of, trouble_text
from addi_desktop.llm.routing.health import Rest

MOST_LINES = 4


class Troubles(QWidget):
    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._home, self._health, self._layout = context.home, context.service.health, column(spacing=0)
        self._shown: object = None
        self.setLayout(self._layout)
        # The end of a rest is the one change of which the service has no news.
        self._rest_ends = QTimer(self, singleShot=True)  # If it fires early, it is started again for the rest.
        self._rest_ends.timeout.connect(context.changed)

    def show_for(self, ref: Ref | None) -> None:
        if ends := [rest.until for rest, is_over in self._health.snapshot if not is_over]:
            self._rest_ends.start(max(0, int((min(ends) - time.time()) * 1000)) + 50)
        provider = self._home.config.value.provider(ref[0]) if ref else None
        rests = list(condition_of(self._home, self._health, provider).troubles) if provider else []
        if provider and ref and ref[1]:
            ids = {"", *(model.id for model in provider.models if model.sid == ref[1])}
            rests = [rest for rest in rests if rest.model in ids]
        lines = [line for rest in rests for line in _in_full(rest)]
        if (shown := (lines, provider) if lines else ()) != self._shown:
            self._shown = shown
            clear(self._layout)
            self.setVisible(bool(lines))
            if provider and lines:
                wake = button(tr("Try now"), lambda: self._health.wake(provider))
                wake.setToolTip(tr("Ends the rest, so that the next request goes to this provider."))
                banner = Banner("\n".join(_in_brief(rests) if rests[1:] else lines), "warning", wake)
                banner.message.setToolTip(tooltip("\n".join(lines)) if rests[1:] else "")
                self._layout.addWidget(banner)


def _in_full(rest: Rest) -> list[str]:
    return [trouble_text(rest), *([str(KINDS[rest.cause][1])] if rest.cause in KINDS else [])]


def _in_brief(rests: list[Rest]) -> list[str]:
    """Several in full would leave a small window no room for the form."""
    return [f"• {trouble_text(rest, 0)}" for rest in rests[:MOST_LINES]] + ["…"] * (len(rests) > MOST_LINES)
