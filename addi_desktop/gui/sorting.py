"""The order of names."""

from functools import lru_cache

from PySide6.QtCore import QCollator, QCollatorSortKey, QLocale, Qt

#: In English too: it orders Latin letters as English does.
_COLLATOR = QCollator(QLocale("zh_CN"))
_COLLATOR.setNumericMode(True)
_COLLATOR.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)


@lru_cache(maxsize=8192)
def name_order(name: str) -> QCollatorSortKey:
    """A key for `sorted`: Chinese by pinyin, letters whatever their case, and gpt-5 before gpt-10."""
    return _COLLATOR.sortKey(name)
