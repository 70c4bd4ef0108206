"""The licence texts of everything in the bundle."""

import re
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

from addi_desktop import ASSETS
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.store import SHIPPED

TEXTS = Path(__file__).with_name("licenses")
#: Their wheels have no licence text, so the texts are in TEXTS.
QT = {"pyside6-essentials", "shiboken6"}
BUILD_TOOLS = {"altgraph", "macholib", "pefile", "pip", "setuptools"}


def metadata_of(name: str) -> list[tuple[str, str]]:
    """Libraries read their own version from it. A local install's record of where it came from stays out."""
    folders = copy_metadata(name, recursive=True)
    return [(str(Path(source, "METADATA")), target) for source, target in folders]


def licence_files(work: Path) -> list[tuple[str, str, str]]:
    """PyInstaller's entries for the folder `licenses`. A library without a licence text stops the build."""
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    python = (Path(folder, name) for folder in folders for name in ("LICENSE.txt", "LICENSE_PYTHON.txt"))
    files = {"python/LICENSE.txt": next(filter(Path.exists, python))} | {f"qt/{p.name}": p for p in TEXTS.iterdir()}
    files["models.dev/LICENSE"] = SHIPPED.with_name("LICENSE")
    files["codicons/LICENSE"] = ASSETS / "resources/codicons/LICENSE"
    index = [f"python {sys.version.split()[0]}", f"models.dev {Catalog(SHIPPED.read_bytes()).date}"]
    for library in distributions():
        if (name := library.name.lower().replace("_", "-")) in BUILD_TOOLS:
            continue
        own = [file for file in library.files or () if file.parts[0].endswith(".dist-info")]
        texts = [file for file in own if re.search(r"(?i)licen[cs]e|copying|notice|\.spdx$", str(file))]
        if not texts:
            sys.exit(f"{name} comes without a licence text.")
        folder = "qt" if name in QT else name
        files |= {"/".join((folder, *file.parts[1:])): Path(file.locate()) for file in texts}
        index.append(f"{name} {library.version}")
    files["VERSIONS.txt"] = work / "VERSIONS.txt"
    files["VERSIONS.txt"].write_text("\n".join(sorted(index)) + "\n", "utf-8")
    return [(str(Path("licenses", name)), str(source), "DATA") for name, source in files.items()]
