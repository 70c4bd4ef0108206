"""Starting Addi at login: a desktop entry, a launch agent or a registry value."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from addi_desktop import ASSETS
from addi_desktop.errors import file_errors
from addi_desktop.system.files import delete, read_file, write_atomic
from addi_desktop.system.paths import chosen_home

NAME = "addi-desktop"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def own_command() -> list[str]:
    """A login does not have this process's environment, so a chosen home folder goes along as an option."""
    options = ["--home", str(home)] if (home := chosen_home()) else []
    if getattr(sys, "frozen", False):
        windowed = Path(sys.executable).with_name(f"{NAME}.exe")
        return [str(windowed) if windowed.exists() else sys.executable, *options]
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return [str(windowless) if windowless.exists() else sys.executable, "-m", "addi_desktop", *options]


def entry(platform: str, command: list[str]) -> bytes:
    if platform == "win32":
        return subprocess.list2cmdline(command).encode()
    if platform == "darwin":
        return plistlib.dumps({"Label": NAME, "ProgramArguments": command, "RunAtLoad": True})
    # Escaped once as an argument, and once more as a value in the file.
    quoted = " ".join('"{}"'.format(re.sub(r'(["`$\\])', r"\\\1", word)) for word in command)
    line = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    icon = ASSETS / "resources/icons/addi.svg"
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Addi\nIcon={icon}\nExec={line}\n")


def entry_file(platform: str) -> Path:
    if platform == "darwin":
        return Path.home() / f"Library/LaunchAgents/{NAME}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / f"autostart/{NAME}.desktop"


def is_enabled() -> bool:
    return starts(chosen_home())


def starts(home: Path | None) -> bool:
    """There is one entry for all homes. None is the default home."""
    if not (found := stored()):
        return False
    _, option, rest = found.partition(b"--home")
    wanted = entry(sys.platform, ["--home", str(home)]).partition(b"--home")[2].splitlines()
    return rest.splitlines()[: len(wanted)] == wanted if home else not option


def set_enabled(enabled: bool) -> None:
    if enabled or is_enabled():
        _write(entry(sys.platform, own_command()) if enabled else None)


if sys.platform == "win32":
    import winreg

    def stored() -> bytes:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return str(winreg.QueryValueEx(key, NAME)[0]).encode()
        return b""

    def _write(data: bytes | None) -> None:
        with file_errors(Path(_RUN_KEY)), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if data:
                winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, data.decode())
            else:
                winreg.DeleteValue(key, NAME)

else:

    def stored() -> bytes:
        with suppress(OSError):
            return read_file(entry_file(sys.platform))
        return b""

    def _write(data: bytes | None) -> None:
        path = entry_file(sys.platform)
        if data:
            write_atomic(path, data)
        else:
            with file_errors(path):
                delete(path)
