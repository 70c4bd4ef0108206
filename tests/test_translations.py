import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import addi_desktop
from addi_desktop import i18n
from translations.update import compile_catalogue, source_strings

CHINESE = i18n.read_catalogue(i18n.CATALOGUE)


def test_every_string_is_translated_and_none_is_left_over():
    assert source_strings() == set(CHINESE), "run `python run.py translate` and fill in the gaps"


def test_translations_keep_their_placeholders():
    def fields(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    assert [source for source, text in CHINESE.items() if fields(source) != fields(text)] == []


def test_sentences_are_translated_into_chinese():
    sentences = (source for source in CHINESE if len(re.findall(r"(?<![{\w])[a-z]{2,}", source)) > 2)
    assert [source for source in sentences if not re.search("[\u4e00-\u9fff]", CHINESE[source])] == []


def test_every_call_gives_the_values_that_its_sentence_needs():
    wrong = []
    for path in Path(addi_desktop.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id="tr" | "Phrase"), args=[ast.Constant(value=text)], keywords=keywords):
                    given = {keyword.arg for keyword in keywords}
                    needed = {name for _, name, _, _ in Formatter().parse(text) if name}
                    if None not in given and given != needed:
                        wrong.append(f"{path.name}:{node.lineno}")
    assert wrong == []


def test_the_compiled_catalogue_is_current(tmp_path):
    compile_catalogue(tmp_path / "fresh.qm")
    assert (tmp_path / "fresh.qm").read_bytes() == i18n.CATALOGUE.with_suffix(".qm").read_bytes()


def test_a_phrase_follows_a_change_of_language_and_keeps_values_as_text():
    phrase = i18n.Phrase("Cannot use {path}: {cause}", path="{cause}", cause=i18n.Phrase("it is not UTF-8 text"))
    assert str(phrase) == "Cannot use {cause}: it is not UTF-8 text"
    i18n.set_language("zh_CN")
    assert str(phrase) == "无法使用 {cause}：不是 UTF-8 文本"


@pytest.mark.parametrize(
    ("environ", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh_CN"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "en_US.UTF-8"}, "en"),
        ({"LANGUAGE": "zh_CN:en", "LANG": "C"}, "zh_CN"),
        ({"LANGUAGE": "", "LANG": "de_DE"}, "en"),
    ],
)
def test_system_language(environ, expected):
    assert i18n.system_language(environ) == expected
