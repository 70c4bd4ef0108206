from pathlib import Path

import pytest

from addi_desktop.system import text
from addi_desktop.tools.actions.command_files import CommandFiles


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig"])
def test_an_output_is_read_as_utf_8_or_in_the_systems_code_page(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "LEGACY_ENCODING", "gbk")
    files = CommandFiles(tmp_path / "step", ())
    Path(files.variables["GITHUB_OUTPUT"]).write_bytes("a=你好\nb=世界".encode(encoding))
    assert files.entries("OUTPUT") == {"a": "你好", "b": "世界"}
