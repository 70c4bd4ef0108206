"""Tokens by day, as stacked bars."""

from datetime import date, timedelta

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from addi_desktop.activity.database import Day
from addi_desktop.activity.records import Totals
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.theme import colour
from addi_desktop.i18n import tr

AXIS = 48
Align = Qt.AlignmentFlag


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, Totals]] = []
        self.setFixedHeight(150)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Tokens by day"))

    def show_days(self, days: list[Day], first: date) -> None:
        sums = {str(first + timedelta(n)): Totals() for n in range((date.today() - first).days + 1)}
        for day in days:
            sums[day.day] = sums.get(day.day, Totals()).plus(day.totals)
        self.bars = list(sums.items())
        self.setAccessibleDescription("\n".join(_describe(*bar) for bar in self.bars if bar[1].requests))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = int((event.position().x() - AXIS) * len(self.bars) // (self.width() - AXIS))
        self.setToolTip(_describe(*self.bars[index]) if 0 <= index < len(self.bars) else "")

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self.bars:
            return
        line = self.fontMetrics().height()
        plot = QRectF(AXIS, line + 8, self.width() - AXIS, self.height() - 2 * line - 12)
        most, step = max(t.all_input + t.all_output for _, t in self.bars), plot.width() / len(self.bars)
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            painter.drawText(QRectF(0, 0, self.width(), line), Align.AlignLeft, tr("Tokens by day"))
            right = plot.right()
            for name, fill in ((tr("Output"), "good"), (tr("Input"), "link")):
                right -= self.fontMetrics().horizontalAdvance(name)
                painter.drawText(QRectF(right, 0, 200, line), Align.AlignLeft, name)
                painter.fillRect(QRectF(right - 13, line / 2 - 4, 8, 8), colour(fill))
                right -= 28
            for y, count in ((plot.top(), most), (plot.bottom(), 0)):
                painter.fillRect(QRectF(AXIS, y, plot.width(), 1), colour("line"))
                painter.drawText(QRectF(0, y - line / 2, AXIS - 6, line), Align.AlignRight, format_tokens(count))
            dates = QRectF(AXIS, plot.bottom() + 4, plot.width(), line)
            painter.drawText(dates, Align.AlignLeft, self.bars[0][0])
            painter.drawText(dates, Align.AlignRight, self.bars[-1][0])
            for index, (_, totals) in enumerate(self.bars):
                top = plot.bottom()
                for count, fill in ((totals.all_input, "link"), (totals.all_output, "good")):
                    height = plot.height() * count / (most or 1)
                    top -= height
                    painter.fillRect(
                        QRectF(AXIS + step * (index + 0.15), top, max(1, step * 0.7), height), colour(fill)
                    )


def _describe(day: str, totals: Totals) -> str:
    values = {"requests": f"{totals.requests:,}", "input": f"{totals.all_input:,}", "output": f"{totals.all_output:,}"}
    return tr("{day}. Requests: {requests}. Tokens: {input} in, {output} out.", day=day, **values)
