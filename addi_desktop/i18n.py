"""Wording in the user's language, without Qt.

Text is written in English as the first argument of `Phrase` or `tr`, with `{name}` placeholders.
`translations/addi_zh_CN.ts` holds the Chinese.
"""

import os
import plistlib
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from addi_desktop import ASSETS

Language = Literal["en", "zh_CN"]
CATALOGUE = ASSETS / "translations" / "addi_zh_CN.ts"

_language: Language = "en"
_lookup: Callable[[str], str | None] | None = None


class Phrase:
    """A sentence and its values. It is worded when shown, so it follows a change of language."""

    def __init__(self, source: str, /, **values: object) -> None:
        self.source = source
        self.values = values

    def __str__(self) -> str:
        template = in_chinese(self.source) if _language == "zh_CN" else self.source
        return template.format_map(self.values)

    def __repr__(self) -> str:
        return f"Phrase({str(self)!r})"


def tr(source: str, /, **values: object) -> str:
    return str(Phrase(source, **values))


def in_chinese(source: str) -> str:
    return (_lookup or _chinese().get)(source) or source


def language() -> Language:
    return _language


def set_language(choice: Language | Literal["system"]) -> None:
    global _language
    _language = system_language(os.environ) if choice == "system" else choice


def read_chinese_with(lookup: Callable[[str], str | None]) -> None:
    """Lets the window supply the compiled catalogue, which needs no parsing."""
    global _lookup
    _lookup = lookup


def system_language(environ: Mapping[str, str]) -> Language:
    named = next(filter(None, map(environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), None)
    return "zh_CN" if (named or _desktop_locale()).lower().startswith("zh") else "en"


@cache
def _desktop_locale() -> str:
    """Windows and macOS keep the display language outside the environment."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    try:
        preferences = plistlib.loads((Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes())
        return str(preferences["AppleLanguages"][0])
    except (OSError, LookupError, ValueError):
        return ""


def read_catalogue(path: Path) -> dict[str, str]:
    messages = ElementTree.parse(path).iter("message")
    return {m.findtext("source", ""): text for m in messages if (text := m.findtext("translation"))}


@cache
def _chinese() -> dict[str, str]:
    return read_catalogue(CATALOGUE)
