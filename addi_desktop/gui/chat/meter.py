"""How full the model's window is."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel

from addi_desktop.agent.history import DUE
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import restyle, tooltip
from addi_desktop.i18n import tr

_RING = 13


class Meter(QLabel):
    """A ring, and the figures beside it."""

    def __init__(self) -> None:
        super().__init__(indent=_RING + 8)
        self.share = 0.0

    def show_tokens(self, held: int, limit: int) -> None:
        self.share = min(held / limit, 1)
        self.setText(f"{format_tokens(held)} / {format_tokens(limit)}")
        restyle(self, "role", "warning" if self.share >= DUE else "muted")
        text = tr(
            "The chat takes about {held} of the {limit} tokens that the model can read ({share}). "
            "From {due} on, older results are shortened.",
            held=f"{held:,}",
            limit=f"{limit:,}",
            share=f"{held / limit:.0%}",
            due=f"{DUE:.0%}",
        )
        self.setToolTip(tooltip(text))
        self.setAccessibleName(text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        ring = QRectF(2, (self.height() - _RING) / 2, _RING, _RING)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for name, share in (("border", 1), ("warning" if self.share >= DUE else "link", self.share)):
                painter.setPen(QPen(colour(name), 2.5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
                painter.drawArc(ring, 90 * 16, -round(share * 360 * 16))
