"""A period's sums, as a button that chooses the period."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from addi_desktop.activity.records import Totals
from addi_desktop.activity.summary import cost_text, requests_text
from addi_desktop.gui.theme import colour
from addi_desktop.i18n import tr

_MARGIN, _LARGE = 12, 1.45


class PeriodCard(QAbstractButton):
    """Without sums it has only its title."""

    def __init__(self, title: str) -> None:
        super().__init__(text=title, checkable=True, autoExclusive=True)
        self.cost = self.requests = self.failed = ""
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_totals(self, totals: Totals) -> None:
        self.cost, self.requests = cost_text(totals) or "–", requests_text(totals.requests)
        self.failed = tr("{count} failed", count=f"{totals.failed:,}") if totals.failed else ""
        self.setAccessibleDescription(", ".join(filter(None, (self.cost, self.requests, self.failed))))
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 2 * _MARGIN + 2, round(metrics.height() * 3.6) + 16)

    def paintEvent(self, _event: QPaintEvent) -> None:
        line, width = self.fontMetrics().height(), self.width() - 2 * _MARGIN
        large = QFont(self.font())
        large.setWeight(QFont.Weight.DemiBold)
        fitting = width / (QFontMetrics(large).horizontalAdvance(self.cost) * 1.05 + 1)
        large.setPointSizeF(large.pointSizeF() * min(_LARGE, fitting))  # An amount is never cut.
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("text" if self.hasFocus() else "link" if self.isChecked() else "line"))
            painter.setBrush(colour("info_back" if self.isChecked() else "hover" if self.underMouse() else "side"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(_MARGIN, 8, width, line if self.cost else self.height() - 16), middle, self.text())
            last = QRectF(_MARGIN, self.height() - 8 - line, width, line)
            painter.drawText(last, middle, self.requests)
            painter.setPen(colour("error"))
            last.setLeft(_MARGIN + self.fontMetrics().horizontalAdvance(self.requests) + 10)
            painter.drawText(last, middle, self.failed)
            painter.setPen(colour("text"))
            painter.setFont(large)
            painter.drawText(QRectF(_MARGIN, 0, width, self.height()), middle, self.cost)
