"""The window reads Chinese from the compiled catalogue, and has Qt's own dialogs follow."""

from functools import cache, partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from addi_desktop import i18n


@cache
def _translator(path: str) -> QTranslator:
    translator = QTranslator()
    translator.load(path)
    return translator


def apply() -> None:
    i18n.read_chinese_with(partial(_translator(str(i18n.CATALOGUE.with_suffix(".qm"))).translate, "Addi"))
    own = _translator(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)}/qtbase_zh_CN.qm")
    if i18n.language() == "zh_CN":
        QCoreApplication.installTranslator(own)
    else:
        QCoreApplication.removeTranslator(own)
