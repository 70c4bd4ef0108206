"""Another program that has a file open and shares it with nobody. Other systems than Windows only act it."""

import builtins
import errno
import io
import os
import sys
from pathlib import Path

from addi_desktop.system import files


class Holder:
    def __init__(self, monkeypatch):
        self.waits, self._held, self._patch = 0, {}, monkeypatch
        monkeypatch.setattr(files, "PATIENCE_SECONDS", 3, raising=False)
        if sys.platform != "win32":
            for module, name in ((io, "open"), (builtins, "open"), *((os, n) for n in ("replace", "rename", "unlink"))):
                monkeypatch.setattr(module, name, self._refusing(getattr(module, name)))

    def for_a_moment(self, path):
        """It lets go once Addi waits."""
        self._hold(path)
        self._patch.setattr(files, "sleep", lambda _: self._waited() or self.let_go(), raising=False)

    def for_long(self, path):
        self._hold(path)
        self._patch.setattr(files, "PATIENCE_SECONDS", 0.05, raising=False)
        self._patch.setattr(files, "sleep", lambda _: self._waited(), raising=False)

    def let_go(self):
        while self._held:
            if handle := self._held.popitem()[1]:
                sys.modules["_winapi"].CloseHandle(handle)

    def _waited(self):
        self.waits += 1

    def _hold(self, path):
        handle = None
        if sys.platform == "win32":
            import _winapi

            handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
        self._held[path] = handle

    def _refusing(self, real):
        def call(*arguments, **options):
            for path in (Path(each) for each in arguments[:2] if isinstance(each, str | Path)):
                if path in self._held or (options.get("dir_fd") and any(path.name == p.name for p in self._held)):
                    raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return real(*arguments, **options)

        return call
