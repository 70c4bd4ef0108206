"""Starts the tray app."""

import asyncio
import sys
from concurrent.futures import Future, ThreadPoolExecutor

import qasync
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.icons import logo
from addi_desktop.gui.input_method import reaching_fcitx
from addi_desktop.gui.tray import Tray
from addi_desktop.gui.window import Window, import_pages
from addi_desktop.service import Service
from addi_desktop.system import logs
from addi_desktop.system.signals import on_ending, wakeup_sockets

#: At login the tray may come up after Addi. If there is none by then, the window goes to the task bar.
TRAY_WAIT_MS = 5000
#: Threads start only when none is free. Each click that waits for a locked keyring holds one, so there must be plenty.
MOST_THREADS = 64


class _Door(QObject):
    """Carries the news of a second launch to the window's thread."""

    knocked = Signal()


async def _opened(window: Window, start: Future[None]) -> None:
    await asyncio.wrap_future(start)
    await asyncio.sleep(1)  # Clients that have waited for the port come first.
    await asyncio.to_thread(import_pages)
    await window.status.tools.follow()


def run(service: Service) -> int:
    with reaching_fcitx():
        app = QApplication(["addi"])
    app.setApplicationName("Addi")
    app.setQuitOnLastWindowClosed(False)
    app.setDesktopFileName("addi-desktop")
    app.setWindowIcon(logo())
    # On Windows, qasync's other loop polls every 10 ms.
    with qasync.QSelectorEventLoop(app) as loop, wakeup_sockets() as (signalled, _):
        asyncio.set_event_loop(loop)
        loop.set_default_executor(ThreadPoolExecutor(MOST_THREADS))
        context, door = GuiContext(service), _Door()
        sys.excepthook = lambda _kind, error, _traceback: context.report(error)
        logs.show_failures(context.failed.emit)
        window = Window(context)
        context.ended.connect(app.exit)
        door.knocked.connect(window.bring_up)
        service.knock_listeners.append(door.knocked.emit)
        if service.home.state.value.start_hidden:
            QTimer.singleShot(TRAY_WAIT_MS, window, lambda: None if window.isVisible() else window.put_away())
        else:
            window.show()
        context.spawn(window, _opened(window, service.begin(window=True)))
        Tray(context, window)
        on_ending(lambda: QTimer.singleShot(0, app.exit))
        loop.add_reader(signalled.fileno(), signalled.recv, 64)
        loop.run_forever()
        loop.remove_reader(signalled.fileno())
        window.hide()
        context.close()
    return 0
