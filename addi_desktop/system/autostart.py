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
from addi_desktop.system.files import write_atomic

NAME = "addi-desktop"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def own_command() -> list[str]:
    """A login does not have this process's environment, so a chosen home folder goes along as an option."""
    home = os.environ.get("ADDI_HOME", "").strip()
    options = ["--home", str(Path(home).expanduser().resolve())] if home else []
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


if sys.platform == "win32":
    import winreg

    def is_enabled() -> bool:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, NAME))
        return False

    def set_enabled(enabled: bool) -> None:
        with file_errors(Path(_RUN_KEY)), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if enabled:
                winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, entry(sys.platform, own_command()).decode())
            elif is_enabled():
                winreg.DeleteValue(key, NAME)

else:

    def is_enabled() -> bool:
        return entry_file(sys.platform).exists()

    def set_enabled(enabled: bool) -> None:
        path = entry_file(sys.platform)
        if enabled:
            write_atomic(path, entry(sys.platform, own_command()))
        else:
            with file_errors(path), suppress(FileNotFoundError):
                path.unlink()
