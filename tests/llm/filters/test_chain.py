"""Text stays text, through all the filters together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Text
from tests.support.filtering import filtered
from tests.support.leaks import BARE, HERMES, MARKED

TAGS = ["<think>", "</think>", "<thinking>", "</mm:think>", "<think>\nHm.\n</think>", "<tool_call>", "[TOOL_CALLS]"]
TAGS += ["<|channel|>analysis<|message|>", "<|start|>assistant<|channel|>final<|message|>", "<|end|>", "<function="]
PLAIN = ["Plain words.", "文件没了。", "# Title", "a[0] < b[1]", "[a link](x)", "- one\n- two", "<b>Bold</b>", "---"]


def prefixed(prefix, text):
    return prefix + text.replace("\n", f"\n{prefix}")


QUOTINGS = [
    "````\n{}\n````".format,
    "~~~xml\n{}\n~~~".format,
    "<pre>\n{}\n</pre>".format,
    "Use `` {} `` here.".format,
    "The model writes {} and stops.".format,
    "模型会输出“{}”".format,
    "**{}**".format,
    "- {}".format,
    "1. Line 3: {}".format,
    "| a | b |\n|---|---|\n| 1 | {} |".format,
    "Zeile drei lautet:\n\n{}\n\nDas habe ich ignoriert.".format,
    "For example:\n{}".format,
    lambda text: prefixed("> ", text),
    lambda text: prefixed("    ", text),
    lambda text: "- Item\n" + prefixed("  ", text),
]
#: With no fence at the start of a line, which would end any inline quotation.
CALLS = [markup.replace("\n```", " ```") for markup in MARKED + BARE]
BLOCKS = st.sampled_from(PLAIN) | st.builds(
    lambda quote, text: quote(text), st.sampled_from(QUOTINGS), st.sampled_from(TAGS) | st.sampled_from(CALLS)
)
MARKDOWN = st.builds(
    lambda blocks, newline: "\n\n".join(blocks).replace("\n", newline),
    st.lists(BLOCKS, min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n"]),
)


@given(MARKDOWN, st.lists(st.integers(0, 600)))
async def test_ordinary_markdown_arrives_byte_for_byte_however_it_is_cut(text, ends):
    ends = sorted(ends)
    for pieces in ([text], text, [text[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]):
        assert (await filtered(pieces)).result == ("", text, [])


@given(MARKDOWN)
async def test_only_what_could_still_be_a_tag_or_a_final_call_is_held(text):
    """Each thing held must be the start of a tag that opens the reply, or of a call that the reply could end with."""
    text = text.replace("\r", "")
    for end, out in enumerate((await filtered(text)).so_far, 1):
        held = text[len(out) : end].strip()
        assert text.startswith(out)
        if held and (not out or out.endswith("lautet:\n\n")):
            # Here a template could have put it. One word of the next sentence, or of a link, shows that none did.
            assert any(held.startswith(form) or form.startswith(held) for form in (*TAGS, *CALLS, "[a"))
            assert "Das " not in held
        elif held:
            assert held in ("<", "[", "]")


@pytest.mark.parametrize(
    ("released", "held"),
    [
        ("", " \n<thi"),
        ("<thing", ""),
        ("<thinking> tags ", ""),
        ("<thinking>,", ""),
        ("Hi.\n<thi", ""),
        ("Hm.\n</think>", ""),
        ("Hi.\n", "<tool_c"),
        ("Hi.\n", f"{HERMES}\n\n"),
        (f"Hi.\n{HERMES}\n\nI", ""),
        ("It writes <tool_c", ""),
        (f"For example:\n{HERMES[:30]}", ""),
        ('<tool_call>{"name": "other"', ""),
        ("<function=other>", ""),
        ("```\n<", ""),
    ],
)
async def test_text_is_released_as_soon_as_it_cannot_be(released, held):
    assert (await filtered(released + held)).so_far[-1] == released


async def test_an_ordinary_piece_is_passed_on_as_it_is():
    pieces = [Text(word) for word in ("Some", " plain", " words", " and a[0] < b.")]
    assert list(map(id, (await filtered(pieces)).events[:4])) == list(map(id, pieces))
