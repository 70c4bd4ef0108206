"""The way from another page to Activity."""

from PySide6.QtWidgets import QWidget

from addi_desktop.activity.records import Record
from addi_desktop.gui.window import Window


def open_record(origin: QWidget, record: Record) -> None:
    """Opens Activity in the window of `origin`, with the record selected."""
    if isinstance(window := origin.window(), Window):
        window.reveal("activity", record)
