import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.system import text


def decoded(pieces, legacy="cp936"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "LEGACY_ENCODING", legacy)
        decoder = text.OutputDecoder()
    return "".join(map(decoder.decode, pieces)) + decoder.decode(b"", final=True)


@given(st.text() | st.text("a\n\ufffd中é"), st.integers(1, 9))
def test_utf_8_arrives_as_it_is_however_it_is_cut(written, size):
    data = written.encode()
    assert decoded(data[at : at + size] for at in range(0, len(data), size)) == written


@pytest.mark.parametrize(
    ("legacy", "line"), [("cp936", "正在 Ping 主机，请求超时。\r\n"), ("cp850", "Zeitüberschreitung\r\n")]
)
def test_a_line_in_the_systems_code_page_is_read_as_such_and_the_next_is_not(legacy, line):
    data = line.encode(legacy)
    for at in range(len(data)):
        assert decoded(["前\n".encode() + data[:at], data[at:] + "后\n".encode()], legacy) == f"前\n{line}后\n"


def test_utf_8_with_one_broken_character_stays_utf_8():
    assert decoded(["你好世界".encode()[:-1] + b"\n"]) == "你好世\ufffd\n"
