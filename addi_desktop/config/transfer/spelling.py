"""Names, keywords and numbers as people retype them in a file. Free-form bodies and headers are never respelled."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

Raw = dict[str, Any]


def _folded(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).lower()


class Vocabulary:
    """Words that mean the same in any letter case or width, and with any spaces or punctuation."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {_folded(word): word for word in words}
        self._exact = set(self._words.values())

    def word(self, typed: Any) -> Any:
        """Anything else is returned as it is."""
        if not isinstance(typed, str) or typed in self._exact:
            return typed
        return self._words.get(_folded(typed), typed)

    def fields(self, record: object) -> Raw:
        """Without the nulls. Of two spellings of one name, the other keeps its own, and is reported as left over."""
        if not isinstance(record, dict):
            raise InvalidInput(Phrase("it is not a JSON object"))
        fields: Raw = {}
        for name, value in record.items():
            if value is not None:
                fields[name if (word := self.word(name)) in record or word in fields else word] = value
        return fields


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f]", " ", re.sub(r"\x1b\[[\d;]*m", "", text)).split())


def number(value: object) -> int | float | None:
    """Also one that is written as text. A whole number becomes an integer, which is all that some fields take."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(unicodedata.normalize("NFKC", value))
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if type(value) is int else None
