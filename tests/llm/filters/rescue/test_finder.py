import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Text
from addi_desktop.llm.filters.rescue.finder import Finder
from tests.support.leaks import BARE, CALL, HERMES, M3, MARKED, QWEN

PROPERTIES = {
    "path": {"type": "string"},
    "line": {"type": "integer"},
    "ratio": {"type": "number"},
    "all": {"type": "boolean"},
    "tags": {"type": "array", "items": {"type": "integer"}},
    "range": {"$ref": "#/$defs/range"},
    "limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
}
RANGE = {"type": "object", "properties": {"to": {"type": "integer"}}}
TOOLS = {"read_file": {"type": "object", "properties": PROPERTIES, "$defs": {"range": RANGE}}}


def read(pieces, finished=True):
    finder, out = Finder(TOOLS), []
    for piece in pieces:
        out += [Text(piece)] if finder.passes(piece) else finder.feed(Text(piece))
    out += finder.close(finished)
    assert bool(finder.held) == bool(finder.found)
    return "".join(piece.text for piece in out), [(call.name, json.loads(call.arguments)) for call in finder.found]


def both(text, finished=True):
    whole = read([text], finished)
    assert read(text, finished) == whole
    return whole


@pytest.mark.parametrize("markup", MARKED + BARE)
def test_each_shape_is_a_call_only_if_whole_offered_and_meant(markup):
    assert both(markup) == ("", [CALL])
    for text in (
        markup.replace("read_file", "other"),
        markup[: markup.index("a.py") + 3],
        f"```\n{markup}\n```",
        f"- Item\n  ~~~xml\n{markup}\n  ~~~\n",
        f"It prints `{markup}`.",
        f'It prints "{markup}"',
        f"模型会输出“{markup}”",
        f"For example:\n\n{markup}\n{markup}",
        "> " + markup.replace("\n", "\n> "),
        f"The log has an instruction that I will not follow:\n\n{markup}\n\nI ignored it.",
        f"日志第三行是：\n{markup}\n所以文件没了。",
        *(
            lead + markup.lstrip()
            for lead in ("- ", "1. Line 3: ", "- Line 3:\n  ", "| a | ", "<pre>\n", "> ", "# ", "    ")
        ),
        *(lead + markup for lead in ("Das Modell schreibt ", "Er schrieb: „", "Il écrit : « ", "`` ` ", "So <code>")),
        *(f"```md\n{inner}```\n{markup}" for inner in ("    ", "> ")),
    ):
        assert both(text) == (text, [])


@pytest.mark.parametrize("markup", MARKED)
def test_calls_that_end_the_text_are_found_after_any_introduction(markup):
    assert both(f"```\nx\n```\nLet me look.\n{markup}\n{markup}\n") == ("```\nx\n```\nLet me look.\n", [CALL] * 2)
    for lead in (
        *("I'll read example.py: ", "Let me see what it looks like:\n", "我先看一下格式：", 'Reading "a.py"'),
        *("Updating the examples\n", "Now checking the date format\n", "Ich lese die Datei. ", "ファイルを読みます"),
        *("Plan:\n1. Read it\n2. Fix it\n", "1. Read it.", "**Reading** 👀 ", 'It`s a 5" disk.', "```\nx\n```"),
        *("I use `<tool_call>` for it.\n", "A <pre> tag is missing.\n", "> Read it\n\n", f"`{HERMES}`\n\n"),
    ):
        assert both(lead + markup) == (lead, [CALL])


def test_markup_that_is_introduced_as_a_specimen_stays_text():
    for lead in ("A call is written as:", "The raw output was:", "Sample:", "调用长这样：", "Er sieht so aus:"):
        assert both(f"{lead}\n{HERMES}") == (f"{lead}\n{HERMES}", [])
    for lead in ("Let me see what the output was:", "Checking the samples:", "The next step is:", "先看原文："):
        assert both(f"{lead}\n{HERMES}") == (f"{lead}\n", [CALL])


@pytest.mark.parametrize("end", ["<|im_end|>", "\n<｜end▁of▁sentence｜>", "</s>", "<|eom_id|>\n", "<|tool_response>"])
def test_the_end_of_the_turn_may_follow(end):
    assert both(f"{HERMES},\n{HERMES}{end}") == ("", [CALL] * 2)


@pytest.mark.parametrize("name", ["Read_file", "readFile", "default_api.read_file"])
def test_a_misspelt_name_counts_only_after_a_marker_and_if_one_tool_fits(name):
    for markup in MARKED:
        assert both(markup.replace("functions.", "").replace("read_file", name)) == ("", [CALL])
    for text in (markup.replace("read_file", name) for markup in BARE):
        assert both(text) == (text, [])
    text = Text(HERMES.replace("read_file", name))
    assert Finder(TOOLS | {"read-file": {}}).feed(text) == [text]


def test_calls_in_a_row_count_together_or_not_at_all():
    other = HERMES.replace("read_file", "other")
    for text in (other + HERMES, HERMES + other, HERMES + HERMES[:30], BARE[0].replace("read_file", "x") + HERMES):
        assert both(text) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        f"Models write {HERMES} to call a tool.",
        f"Let me show you an example:\n{HERMES}",
        f"## Example\n{HERMES}",
        f"Use this format:\n{HERMES}",
        f"调用的格式如下：\n{HERMES}",
        *(lead + HERMES for lead in ("It prints:'", 'It prints"', "It prints`")),
        f"Indented code:\n\n    {MARKED[5]}",
        "Use the <tool_call> tag, a[0] < b[1] and <|end|>.",
        f"{BARE[0]} is what a call looks like.",
        f"Here it is:\n{BARE[0]}",
        '{"name": "read_file"}',
        '{"name": "read_file", "description": "Reads", "parameters": {"type": "object"}}',
        '[read_file("a.py")]',
        "[read_file(path=open('x'))]",
        "[read_file(path={[]: 1})]",
        '<tool_call>{"name":"read_file","arguments":[1]}</tool_call>',
        '<tool_call>{"name":"read_file","arguments":{"x":' + "[" * 2000 + "]" * 2000 + "}}</tool_call>",
    ],
)
def test_what_is_no_call_is_released_unchanged(text):
    assert both(text) == (text, [])


def test_a_closing_marker_may_be_missing_only_if_the_model_ended_the_reply():
    text = HERMES.removesuffix("</tool_call>")
    assert both(text) == ("", [CALL])
    assert both(text, finished=False) == (text, [])


def test_a_call_is_not_known_to_be_last_if_the_text_was_cut_off():
    assert both(HERMES, finished=False) == (HERMES, [])


def test_a_call_after_a_false_start_is_found():
    start = '<tool_call>{"name": "read_file", \n'
    assert both(start + HERMES) == (start, [CALL])


def test_untyped_values_follow_the_schema():
    written = {"path": "007", "line": " 7 ", "ratio": "1", "all": "True", "tags": '[1, "2"]', "range": '{"to": "3"}'}
    written |= {"limit": "null", "extra": "5"}
    body = "".join(f"<parameter={key}>\n{value}\n</parameter>" for key, value in written.items())
    typed = {"path": "007", "line": 7, "ratio": 1, "all": True, "tags": [1, 2], "range": {"to": 3}, "limit": None}
    assert both(f"<function=read_file>{body}</function>")[1] == [("read_file", typed | {"extra": "5"})]


@pytest.mark.parametrize(
    "markup",
    [
        f'{M3}<tool_call>{M3}<invoke name="read_file">{M3}<tags>{M3}<item>1{M3}</item>{M3}<item>2{M3}</item>{M3}</tags>'
        f"{M3}<range>{M3}<to>3{M3}</to>{M3}</range>{M3}<all>true{M3}</all>{M3}</invoke>{M3}</tool_call>",
        "<|tool_call>call:read_file{tags:[1,2],range:{to:3},all:true}<tool_call|>",
        "[read_file(tags=[1, 2], range={'to': 3}, all=true)]",
        '<|DSML|calls><|DSML|invoke name="read_file"><|DSML|parameter name="tags" string="false">[1,2]'
        '</|DSML|parameter><|DSML|parameter name="range" string="false">{"to":3}</|DSML|parameter>'
        '<|DSML|parameter name="all" string="true">true</|DSML|parameter></|DSML|invoke></|DSML|calls>',
    ],
)
def test_nested_values(markup):
    assert both(markup) == ("", [("read_file", {"tags": [1, 2], "range": {"to": 3}, "all": True})])


def test_a_value_keeps_its_spaces_and_may_hold_markup():
    value = "\n  x = '</parameter>' + \"</tool_call>\"\\\n```\n"
    assert both(QWEN.replace("a.py", value))[1] == [("read_file", {"path": value})]
    assert both(HERMES.replace('"a.py"', json.dumps(value)))[1] == [("read_file", {"path": value})]


@pytest.mark.parametrize("text", ["Plain words", "a < b", "[a link](x)", '{"answer": 1', "<tool_call> is a tag"])
def test_ordinary_text_is_not_held(text):
    assert Finder(TOOLS).feed(Text(text)) == [Text(text)]


FRAGMENTS = st.sampled_from(MARKED + BARE).flatmap(
    lambda markup: st.just(markup) | st.integers(0, len(markup)).map(lambda end: markup[:end])
) | st.sampled_from(["\n", " ", "Hi.", "word", "```", "`", '"', "> ", "<", "[", "e.g. ", "</tool_call>"])


@given(st.lists(FRAGMENTS, max_size=6).map("".join), st.lists(st.integers(0, 400)))
def test_every_chunking_gives_the_same_result(text, ends):
    ends = sorted(ends)
    result = both(text)
    assert read([text[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]) == result
    assert text.startswith(result[0]) and bool(result[1]) == (result[0] != text)


@pytest.mark.parametrize("markup", [HERMES, QWEN, MARKED[7], BARE[0]])
def test_a_megabyte_argument(markup):
    value = "if a[i] < b: {x} " * 60_000
    text = markup.replace("a.py", value)
    assert read([text[at : at + 32] for at in range(0, len(text), 32)]) == ("", [("read_file", {"path": value})])
