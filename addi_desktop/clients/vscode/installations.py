"""Where VS Code and its relatives keep their users' files."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from addi_desktop.system.files import read_file

_PRODUCTS = {
    "Code": "VS Code",
    "Code - Insiders": "VS Code Insiders",
    "VSCodium": "VSCodium",
    "Code - OSS": "Code - OSS",
}
_SCHEMES = {"Code": "vscode", "Code - Insiders": "vscode-insiders", "VSCodium": "vscodium", "Code - OSS": "code-oss"}
_FLATPAKS = {"com.visualstudio.code": "Code", "com.vscodium.codium": "VSCodium"}


class Editor(NamedTuple):
    """`folder` holds `settings.json`."""

    name: str
    folder: Path

    @property
    def scheme(self) -> str:
        """Of the links that it opens. Empty for one that runs in a browser, or is unknown."""
        return next((_SCHEMES[part] for part in reversed(self.folder.parts) if part in _SCHEMES), "")


def find_editors(platform: str, environ: Mapping[str, str], home: Path) -> list[Editor]:
    def folder(variable: str, default: str) -> Path:
        return Path(environ.get(variable) or home / default)

    if platform == "win32":
        base, data = folder("APPDATA", "AppData/Roaming"), folder("LOCALAPPDATA", "AppData/Local") / "code-server/Data"
    else:
        base = home / "Library/Application Support" if platform == "darwin" else folder("XDG_CONFIG_HOME", ".config")
        data = folder("XDG_DATA_HOME", ".local/share") / "code-server"
    candidates = [
        *(Editor(name, base / product / "User") for product, name in _PRODUCTS.items()),
        *(
            Editor(f"{_PRODUCTS[product]} (Flatpak)", home / ".var/app" / app / "config" / product / "User")
            for app, product in _FLATPAKS.items()
        ),
        Editor("code-server", data / "User"),
    ]
    return [found for editor in candidates if editor.folder.is_dir() for found in (editor, *_profiles(editor))]


def _profiles(editor: Editor) -> Iterator[Editor]:
    """Those with models of their own; the others read the default profile's file."""
    try:
        profiles = json.loads(read_file(editor.folder / "globalStorage/storage.json"))["userDataProfiles"]
        for profile in profiles:
            folder = editor.folder / "profiles" / str(profile["location"])
            if folder.is_dir() and not (profile.get("useDefaultFlags") or {}).get("languageModels"):
                yield Editor(f"{editor.name} · {profile['name']}", folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return
