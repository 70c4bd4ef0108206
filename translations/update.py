"""Brings addi_zh_CN.ts in line with the source code and compiles it. Run it as `python run.py translate`."""

import ast
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import PySide6

import addi_desktop
from addi_desktop.i18n import CATALOGUE, read_catalogue


def source_strings() -> set[str]:
    """The literal first argument of every `tr` and `Phrase` call."""
    found = set()
    for path in Path(addi_desktop.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id="tr" | "Phrase"), args=[ast.Constant(value=str(text)), *_]):
                    found.add(text)
    return found


def write_catalogue(translations: dict[str, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language="zh_CN")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "Addi"
    for source, text in sorted(translations.items()):
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = source
        ElementTree.SubElement(message, "translation", {} if text else {"type": "unfinished"}).text = text
    ElementTree.indent(root)
    header = '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n'
    CATALOGUE.write_bytes(f"{header}{ElementTree.tostring(root, 'unicode')}\n".encode())


def compile_catalogue(target: Path) -> None:
    lrelease = Path(PySide6.__file__).with_name("lrelease")
    subprocess.run([lrelease, "-silent", CATALOGUE, CATALOGUE.with_name("qt_zh_CN.ts"), "-qm", target], check=True)


def main() -> int:
    known = read_catalogue(CATALOGUE)
    translations = {source: known.get(source, "") for source in source_strings()}
    write_catalogue(translations)
    compile_catalogue(CATALOGUE.with_suffix(".qm"))
    missing = sorted(source for source, text in translations.items() if not text)
    for source in missing:
        print(f"untranslated: {source!r}")
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main())
