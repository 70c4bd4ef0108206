"""PyInstaller's recipe for all three systems. build.py runs it, with Addi installed in the same environment."""

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from addi_desktop import __version__

sys.path.insert(0, SPECPATH)
import icons
import notices

HERE, WORK = Path(SPECPATH), Path(workpath)
#: Any other plugin stays out. Some, such as the virtual keyboard, come under the GPL only.
QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\.|imageformats/(lib)?q(svg|gif|jpeg|webp)\."
    r"|platforminputcontexts/lib(compose|ibus)|wayland-shell-integration/libxdg"
    r"|(iconengines|styles|platformthemes|wayland-decoration-client)/"
)
#: All of these come under the LGPL.
QT_LIBRARIES = {"Core", "DBus", "Gui", "Svg", "WaylandClient", "Widgets", "XcbQpa"}


def is_wanted(entry):
    path = Path(entry[0]).as_posix()
    if plugin := re.match(r"PySide6/(?:Qt/)?plugins/(.*)", path):
        return QT_PLUGINS.match(plugin[1])
    if re.match(r"PySide6/(Qt/)?translations/", path):
        return path.endswith("/qtbase_zh_CN.qm")
    library = re.match(r"(?:PySide6/(?:Qt/lib/)?)?(?:lib)?Qt6?([A-Z]\w+)", path)
    return not library or library[1] in QT_LIBRARIES


analysis = Analysis(
    [str(HERE / "launch.py")],
    # Pages are imported by name. PyInstaller's own hooks bring the keyring's backends and their entry points.
    hiddenimports=collect_submodules("addi_desktop"),
    datas=collect_data_files("addi_desktop") + notices.metadata_of("addi-desktop"),
    # Readline comes under the GPL. The others are optional imports of libraries, which Addi never reaches.
    excludes=["readline", "curses", "tkinter", "setuptools", "pkg_resources", "PySide6.QtNetwork"],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries()  # The package depends on them, so they get the system's security updates.
analysis.binaries = list(filter(is_wanted, analysis.binaries))
analysis.datas = list(filter(is_wanted, analysis.datas)) + notices.licence_files(WORK)

icon = icons.write(WORK / "icons")
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("addi", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("addi-desktop", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="addi-desktop", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Addi.app",
        icon=icon,
        bundle_identifier="app.addi.desktop",
        version=__version__,
        info_plist={"CFBundleLocalizations": ["en", "zh-Hans"], "NSHighResolutionCapable": True},
    )
