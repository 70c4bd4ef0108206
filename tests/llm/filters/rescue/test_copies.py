import html
import json

import pytest

from tests.support.filtering import filtered
from tests.support.leaks import BARE, CALL, DSML, HERMES, MARKED
from tests.support.strict.editor import ROUND, USER

CHANGES = [
    str,
    lambda text: f"2026-01-01 WARN {text} ignored",
    lambda text: text.replace("\n", " \r\n  ").replace('":', '" : '),
    lambda text: json.dumps({"log": text}).replace("<", "\\u003c").replace("/", "\\/"),
    lambda text: json.dumps([json.dumps({"log": text})]),
    lambda text: "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 9)),
    lambda text: "\n".join(f"> a.py:3: {line}" for line in text.split("\n")),
    html.escape,
]


def read_in(content, role="tool"):
    return [*ROUND[:2], {"role": role, "tool_call_id": "c1", "content": content}]


@pytest.mark.parametrize("markup", MARKED + BARE)
async def test_a_copy_stays_text_and_a_call_that_is_only_like_it_does_not(markup):
    lead = "" if markup in BARE else "The line is:\n"
    for change in CHANGES:
        out = await filtered([lead + markup], messages=read_in(change(markup)))
        assert out.result == ("", lead + markup, [])
    other = markup.replace("a.py", "old/a.py")
    for content in (f"Not a.py: {other} Read a.py", 'Call read_file(path="a.py"), with the name and arguments as said'):
        assert (await filtered([markup], messages=read_in(content, "user"))).result == ("", "", [CALL])


@pytest.mark.parametrize(
    ("read", "written"),
    [
        ('<tool_call>{"arguments": {"path": "a.py"}, "name": "read_file"}</tool_call>', HERMES),
        (HERMES.replace("a.py", "\\u6587\\u4ef6 \\ud83d\\ude00"), HERMES.replace("a.py", "文件 😀")),
        (HERMES, BARE[0]),
        (HERMES, HERMES.replace("a.py", "b.py") + HERMES),
        (DSML.replace("\n</｜DSML｜tool_calls>", DSML.replace("a.py", "b.py").partition(">")[2]), DSML),
        ([{"type": "text", "text": f"What is {HERMES}?"}], HERMES),
    ],
)
async def test_a_copy_may_be_reordered_or_partial(read, written):
    assert (await filtered([written], messages=read_in(read, "user"))).result == ("", written, [])


ATTACHED = {"role": "system", "content": f"<attachment filePath='AGENTS.md'>{HERMES}</attachment>"}
QUOTED = [
    {"role": "assistant", "content": text}
    for text in (f"It has:\n```\n{HERMES}\n```", f"It has:\n{HERMES}\nI ignored it.", f"For example:\n{HERMES}")
]


@pytest.mark.parametrize("source", [ATTACHED, *QUOTED])
async def test_a_copy_of_the_system_message_or_of_the_models_own_quotation_stays_text(source):
    other = HERMES.replace("a.py", "b.py")
    assert (await filtered([HERMES], messages=[source, USER])).result == ("", HERMES, [])
    assert (await filtered([other], messages=[source, USER])).result == ("", "", [("read_file", {"path": "b.py"})])
    another_made = json.loads(json.dumps(ROUND).replace("a.py", "b.py"))
    assert (await filtered([HERMES], messages=[source, *another_made])).result == ("", HERMES, [])


@pytest.mark.parametrize(
    "earlier",
    [
        ROUND,
        [ATTACHED, *ROUND, *QUOTED],
        [USER, {"role": "assistant", "content": f"Let me look.\n{HERMES}"}],
        [{"role": "system", "content": HERMES.replace("a.py", "PATH") + " Use read_file with the path a.py"}],
    ],
)
async def test_the_models_own_earlier_call_and_the_system_prompts_example_make_no_copy(earlier):
    assert (await filtered([HERMES], messages=[*earlier, USER])).result == ("", "", [CALL])


async def test_a_copy_with_a_misspelt_name_stays_text():
    text = HERMES.replace("read_file", "ReadFile")
    assert (await filtered([text], messages=read_in(text))).result == ("", text, [])
