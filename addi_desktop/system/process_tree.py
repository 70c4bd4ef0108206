"""Ends a process that Addi started, with all that it started in turn: a job on Windows, a session elsewhere.

If Addi is killed, Windows ends the job. Elsewhere a shell that waits on a pipe from Addi ends the process group.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

SPAWN_OPTIONS: dict[str, Any]


if sys.platform == "win32":
    import ctypes
    import struct
    from ctypes import wintypes

    _CREATE_SUSPENDED, _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 0x4, 9, 0x2000
    #: It starts suspended, so that nothing which it starts can escape the job.
    SPAWN_OPTIONS = {"creationflags": subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED}
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class Tree:
        def __init__(self, child: "subprocess.Popen[bytes]") -> None:
            self._child = child
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = struct.pack("16xI124x", _KILL_ON_JOB_CLOSE)  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits.
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, len(limits))
            process = wintypes.HANDLE(int(vars(child)["_handle"]))
            _kernel.AssignProcessToJobObject(self._job, process)
            ctypes.WinDLL("ntdll").NtResumeProcess(process)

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
            self._guard: subprocess.Popen[bytes] | None = None
            with suppress(OSError):
                command = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{child.pid} 2>&-"]
                self._guard = subprocess.Popen(command, stdin=subprocess.PIPE, cwd="/", env={}, **SPAWN_OPTIONS)

        def end(self) -> None:
            self._kill()
            if self._guard:
                with self._guard:
                    self._guard.kill()

        def _kill(self) -> None:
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
