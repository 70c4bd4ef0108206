"""What Qt needs from a Linux system. Qt aborts without it, so this is checked first, without loading Qt.

Run as a module, it installs what is missing where that needs no password.
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from addi_desktop import i18n
from addi_desktop.i18n import Phrase

_INSTALL = {
    "apt-get": ["install", "-y"],
    "dnf": ["install", "-y"],
    "zypper": ["install", "-y"],
    "pacman": ["-S", "--needed", "--noconfirm"],
}
#: Debian's and Arch's packages for a library, where the name does not follow from the library's.
_DEBIAN = {"glib-2.0": "libglib2.0-0", "gthread-2.0": "libglib2.0-0", "z": "zlib1g", "xcb-util": "libxcb-util1"}
_ARCH = {
    "xcb-cursor": "xcb-util-cursor",
    "xcb-icccm": "xcb-util-wm",
    "xcb-image": "xcb-util-image",
    "xcb-keysyms": "xcb-util-keysyms",
    "xcb-render-util": "xcb-util-renderutil",
    "xcb-util": "xcb-util",
    "x11-xcb": "libx11",
    "dbus-1": "dbus",
    "fontconfig": "fontconfig",
    "freetype": "freetype2",
    **dict.fromkeys(("egl", "gl", "opengl"), "libglvnd"),
    **dict.fromkeys(("glib-2.0", "gthread-2.0"), "glib2"),
}


def missing_libraries(plugin: str = "libqxcb.so") -> list[str]:
    spec = importlib.util.find_spec("PySide6")
    if sys.platform != "linux" or not spec or not spec.origin or not shutil.which("ldd"):
        return []
    qt = Path(spec.origin).parent / "Qt"
    command = ["ldd", f"{qt}/lib/libQt6Widgets.so.6", f"{qt}/plugins/platforms/{plugin}"]
    report = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout
    return sorted(set(re.findall(r"(\S+) => not found", report)))


def install_command(libraries: Collection[str], exists: Callable[[str], object] = shutil.which) -> list[str]:
    """Empty if the package manager is unknown."""
    manager = next(filter(exists, _INSTALL), None)
    packages = set()
    for library in libraries:
        name, _, version = library.lower().removeprefix("lib").partition(".so.")
        if manager == "apt-get":
            packages.add(_DEBIAN.get(name, f"lib{name}{'-' if name[-1].isdigit() else ''}{version}"))
        elif manager == "pacman":
            packages.add(_ARCH.get(name, "libxcb" if name.startswith("xcb") else f"lib{name}"))
        else:
            packages.add(f"{library}()(64bit)")
    return [manager, *_INSTALL[manager], *sorted(packages)] if manager else []


def advice(libraries: Collection[str]) -> Phrase:
    if command := install_command(libraries):
        return Phrase(
            "The window needs system libraries. Install them with: sudo {command}", command=shlex.join(command)
        )
    return Phrase("The window needs these system libraries: {names}", names=", ".join(libraries))


def obstacle() -> Phrase | None:
    """Why no window can open, if none can."""
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or chosen.startswith(("offscreen", "minimal", "vnc")):
        return None
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return Phrase("There is no display.")
    missing = missing_libraries("libqwayland.so" if os.environ.get("WAYLAND_DISPLAY") else "libqxcb.so")
    return advice(missing) if missing else None


def main() -> None:
    i18n.set_language("system")
    if command := install_command(missing) if (missing := missing_libraries()) else []:
        sudo = [] if sys.platform != "win32" and os.geteuid() == 0 else ["sudo", "--non-interactive"]
        if not sudo or shutil.which("sudo"):
            for step in (["apt-get", "update"], command) if command[0] == "apt-get" else (command,):
                subprocess.run([*sudo, *step], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        missing = missing_libraries()
    if missing:
        print(advice(missing), file=sys.stderr)


if __name__ == "__main__":
    main()
