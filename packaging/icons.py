"""Draws the app's icon in the forms that each system wants."""

import struct
import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

SOURCE = Path(__file__).parents[1] / "resources/icons/addi.svg"
ICO_SIZES = (16, 24, 32, 48, 64, 256)
ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def write(folder: Path) -> str | None:
    """Writes SIZE.png, addi.ico and addi.icns. Returns the one that this system embeds in a program."""
    folder.mkdir(parents=True, exist_ok=True)
    images = {size: _png(folder, size) for size in {*ICO_SIZES, *ICNS_SIZES.values()}}
    directory, data = struct.pack("<3H", 0, 1, len(ICO_SIZES)), b""
    for size in ICO_SIZES:
        offset = 6 + 16 * len(ICO_SIZES) + len(data)
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(images[size]), offset)
        data += images[size]
    (folder / "addi.ico").write_bytes(directory + data)
    blocks = b"".join(_block(kind, images[size]) for kind, size in ICNS_SIZES.items())
    (folder / "addi.icns").write_bytes(_block(b"icns", blocks))
    return {"win32": str(folder / "addi.ico"), "darwin": str(folder / "addi.icns")}.get(sys.platform)


def _png(folder: Path, size: int) -> bytes:
    reader, path = QImageReader(str(SOURCE)), folder / f"{size}.png"
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(str(path)):
        sys.exit(f"Cannot draw {SOURCE}: {reader.errorString()}")
    return path.read_bytes()


def _block(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack(">I", 8 + len(data)) + data
