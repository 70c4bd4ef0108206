"""Bars by hour or by day. What cannot share a scale, such as two currencies, gets a lane each."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from addi_desktop.activity.database import Sums
from addi_desktop.activity.records import Totals
from addi_desktop.activity.summary import cost_text, in_all, requests_text, tokens_text
from addi_desktop.config.money import SIGNS, number_text
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import Currency
from addi_desktop.gui.theme import colour
from addi_desktop.i18n import tr

Align = Qt.AlignmentFlag
_WIDEST_BAR = 28


class Lane(NamedTuple):
    """`top` is the text at the top of its scale. A bar's `failed` share is red."""

    top: str
    most: float
    values: list[float]
    failed: list[int]


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Sequence[Sums] = ()
        self.lanes: list[Lane] = []
        self._names, self._pointed = list[str](), -1
        self.setMinimumHeight(96)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Chart"))

    def show_bars(self, bars: Sequence[Sums], measure: str, by_hour: bool) -> None:
        """`measure` is cost, requests or tokens."""
        self.bars, self.lanes = bars, _lanes(bars, measure)
        self._names = [time.strftime("%H:%M" if by_hour else "%m-%d", time.localtime(bar.span.begin)) for bar in bars]
        used = [index for index, bar in enumerate(bars) if bar.totals.requests]
        self.setAccessibleDescription("\n".join(map(self._describe, used[-31:])))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot = self._plot()
        self._pointed = index = math.floor((event.position().x() - plot.left()) * len(self.bars) / plot.width())
        text = self._describe(index) if 0 <= index < len(self.bars) else ""
        QToolTip.showText(event.globalPosition().toPoint(), text, self)
        self.update()

    def leaveEvent(self, _event: QEvent) -> None:
        self._pointed = -1
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self.bars:
            return
        plot, line = self._plot(), self.fontMetrics().height()
        step, gap = plot.width() / len(self.bars), line
        height = (plot.height() + gap) / len(self.lanes) - gap
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            if 0 <= self._pointed < len(self.bars):
                pointed = QRectF(plot.left() + step * self._pointed, plot.top(), step, plot.height())
                painter.fillRect(pointed, colour("hover"))
            for number, lane in enumerate(self.lanes):
                self._paint_lane(painter, lane, QRectF(plot.left(), plot.top() + number * (height + gap), step, height))
            room = self.fontMetrics().horizontalAdvance("00:00") + 16
            every = next((n for n in (1, 2, 3, 4, 6, 7) if n * step >= room), math.ceil(room / step))
            # Hours are counted from midnight, and days back from today.
            for index in range(0 if ":" in self._names[0] else (len(self.bars) - 1) % every, len(self.bars), every):
                left = min(plot.left() + step * (index + 0.5) - room / 2, self.width() - room + 8)
                painter.drawText(QRectF(left, plot.bottom() + 3, room, line), Align.AlignHCenter, self._names[index])

    def _paint_lane(self, painter: QPainter, lane: Lane, first: QRectF) -> None:
        """`first` is the room of its first bar."""
        line, step = self.fontMetrics().height(), first.width()
        for y, tint in ((first.top(), "line"), (first.bottom(), "border")):
            painter.fillRect(QRectF(first.left(), y, step * len(lane.values), 1), colour(tint))
        painter.drawText(QRectF(0, first.top() - line / 2, first.left() - 6, line), Align.AlignRight, lane.top)
        width = max(1, min(step * 0.7, _WIDEST_BAR))
        for values, fill in ((lane.values, colour("accent")), (lane.failed, colour("error"))):
            for index, value in enumerate(values):
                if value:
                    height, left = max(1, first.height() * value / lane.most), first.center().x() + step * index
                    painter.fillRect(QRectF(left - width / 2, first.bottom() - height, width, height), fill)

    def _plot(self) -> QRectF:
        metrics = self.fontMetrics()
        left, line = max((metrics.horizontalAdvance(lane.top) for lane in self.lanes), default=0) + 8, metrics.height()
        return QRectF(left, line / 2, self.width() - left, self.height() - 1.5 * line - 4)

    def _describe(self, index: int) -> str:
        t = self.bars[index].totals
        failed = tr("{count} failed", count=f"{t.failed:,}") if t.failed else ""
        tokens = tr(
            "Tokens: {input} in, {output} out", input=tokens_text(t, t.all_input), output=tokens_text(t, t.all_output)
        )
        return " · ".join(filter(None, (self._names[index], cost_text(t), requests_text(t.requests), failed, tokens)))


def _lanes(bars: Sequence[Sums], measure: str) -> list[Lane]:
    def lane(read: Callable[[Totals], float], text: Callable[[float], str]) -> Lane:
        values = [read(bar.totals) for bar in bars]
        most = _round_up(max(values, default=0) or 1)
        return Lane(text(most), most, values, [bar.totals.failed for bar in bars if measure == "requests"])

    if measure == "tokens":
        return [
            lane(lambda t: t.all_input, lambda most: f"{tr('Input')} {_count(most)}"),
            lane(lambda t: t.all_output, lambda most: f"{tr('Output')} {_count(most)}"),
        ]
    if measure == "requests":
        return [lane(lambda t: t.requests, _count)]
    return [lane(partial(_amount, code), partial(_money, code)) for code in in_all(bars).amounts or {"USD": 0}]


def _round_up(value: float) -> float:
    unit = 10 ** math.floor(math.log10(value))
    return float(f"{next(n for n in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if n * unit >= value * 0.999999) * unit:.2g}")


def _count(count: float) -> str:
    return format_tokens(int(count))


def _amount(currency: Currency, totals: Totals) -> float:
    return totals.amounts.get(currency, 0)


def _money(currency: Currency, amount: float) -> str:
    return SIGNS[currency] + number_text(amount)
