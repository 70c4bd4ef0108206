"""Ends a process that Addi started, with all that it started in turn: a job on Windows, a session elsewhere."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

SPAWN_OPTIONS: dict[str, Any]


def ending_signals() -> list[signal.Signals]:
    """Those that tell Addi to end, and never reach the trees. Under nohup, a closed terminal does not."""
    numbers = (number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP"))
    return [number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN]


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    SPAWN_OPTIONS = {"creationflags": subprocess.CREATE_NO_WINDOW}
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class Tree:
        def __init__(self, child: "subprocess.Popen[bytes]") -> None:
            self._child = child
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            _kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(int(vars(child)["_handle"])))

        def end(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            with suppress(OSError):
                self._child.kill()

else:
    SPAWN_OPTIONS = {"start_new_session": True}

    class Tree:
        def __init__(self, child: "subprocess.Popen[bytes]") -> None:
            self._child = child

        def end(self) -> None:
            import psutil

            pid, descendants = self._child.pid, []
            if self._child.returncode is None:
                with suppress(OSError, psutil.Error):
                    os.killpg(pid, signal.SIGSTOP)  # So that nothing new starts while the tree is listed.
                    descendants = psutil.Process(pid).children(recursive=True)
                for descendant in descendants:  # Some have left the session, as `setsid` does.
                    with suppress(psutil.Error):
                        descendant.kill()
            elif _exists(pid):
                return  # The number has passed to a stranger, so our group is gone.
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            for other in psutil.pids():  # `timeout` and job control make groups of their own, which outlive a parent.
                with suppress(OSError):
                    if os.getsid(other) == pid:
                        os.killpg(os.getpgid(other), signal.SIGKILL)

    def _exists(pid: int) -> bool:
        try:
            os.getpgid(pid)
        except ProcessLookupError:
            return False
        return True
