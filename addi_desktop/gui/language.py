"""The window reads Chinese from the compiled catalogue, and has Qt's own dialogs follow."""

from functools import cache, partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from addi_desktop import i18n


@cache
def _translator(path: str) -> QTranslator:
    translator = QTranslator()
    translator.load(path)
    return translator


def apply() -> None:
    """Addi's catalogue also fills the gaps in Qt's."""
    ours, is_chinese = _translator(str(i18n.CATALOGUE.with_suffix(".qm"))), i18n.language() == "zh_CN"
    i18n.read_chinese_with(partial(ours.translate, "Addi"))
    qts = _translator(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)}/qtbase_zh_CN.qm")
    for translator in (qts, ours):
        QCoreApplication.installTranslator(translator) if is_chinese else QCoreApplication.removeTranslator(translator)
    system = QLocale.system()
    QLocale.setDefault(system if system.name().startswith(i18n.language()) else QLocale(i18n.language()))
