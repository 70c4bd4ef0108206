import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Text, Thinking
from addi_desktop.llm.filters.rescue.finder import Finder, Found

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
CALL = ("read_file", {"path": "a.py"})
M3 = "]<]minimax[>["
HERMES = '<tool_call>\n{"name":"read_file","arguments":{"path":"a.py"}}\n</tool_call>'
QWEN = "<tool_call>\n<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>\n</tool_call>"
DSML = (
    '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="read_file">\n<｜DSML｜parameter name="path" string="true">a.py'
    "</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
)
MARKED = [
    HERMES,
    QWEN,
    QWEN.removeprefix("<tool_call>\n"),
    QWEN.replace("\n", "\r\n"),
    "<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n</tool_call>",
    "<tool_call>read_file<arg_key>path</arg_key><arg_value>a.py</arg_value></tool_call>",
    '<minimax:tool_call><invoke name="read_file"><parameter name="path">a.py</parameter></invoke></minimax:tool_call>',
    f'{M3}<tool_call>\n{M3}<invoke name="read_file">{M3}<path>a.py{M3}</path>{M3}</invoke>\n{M3}</tool_call>',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\n{"path":"a.py"}\n```'
    "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a.py"}'
    "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    DSML,
    DSML.replace("tool_calls", "function_calls"),
    DSML.replace("tool_calls", "calls").replace("DSML｜", "DSML｜ "),
    *(DSML.replace("｜", bar) for bar in ("｜｜", "|", "‖")),
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>"
    '{"path":"a.py"}<|tool_call_end|><|tool_calls_section_end|>',
    '<|open|>tools<|sep|><|open|>call tool="read_file" index="1"<|sep|><|open|>argument key="path" type="string"'
    "<|sep|>a.py<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>",
    '[TOOL_CALLS] [{"name":"read_file","arguments":{"path":"a.py"}}]',
    '[TOOL_CALLS]read_file[ARGS]{"path":"a.py"}',
    '<|python_tag|>{"name":"read_file","parameters":{"path":"a.py"}}',
    '<function=read_file>{"path":"a.py"}</function>',
    "<|start|>assistant<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>"
    '{"path":"a.py"}<|call|>',
    '<|channel|>commentary to=functions.read_file<|constrain|>json<|message|>{"path":"a.py"}<|call|>',
    '<|start|>assistant to=functions.read_file<|channel|>commentary json<|message|>{"path":"a.py"}<|call|>',
    '<|tool_call>call:read_file{path:<|"|>a.py<|"|>}<tool_call|>',
]
BARE = [
    '{"name":"read_file","arguments":{"path":"a.py"}}',
    '\n{\n  "name": "read_file",\n  "parameters": {"path": "a.py"}\n}\n',
    '[{"type": "function", "function": {"name": "read_file", "arguments": "{\\"path\\": \\"a.py\\"}"}}]',
    '[read_file(path="a.py")]',
]


def read(pieces, finished=True):
    finder = Finder(TOOLS)
    out = [part for piece in pieces for part in finder.feed(piece)] + finder.close(finished)
    calls = [(c.name, json.loads(c.arguments)) for part in out if isinstance(part, Found) for c in part.calls]
    text = "".join(f"({p.text})" if isinstance(p, Thinking) else p.text for p in out if not isinstance(p, Found))
    return text.replace(")(", ""), calls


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
    ):
        assert both(text) == (text, [])


@pytest.mark.parametrize("markup", MARKED)
def test_prose_around_calls_is_kept(markup):
    assert both(f"```\nx\n```\nLet me look.\n{markup}\n{markup}\nDone.") == (
        "```\nx\n```\nLet me look.\n\nDone.",
        [CALL] * 2,
    )
    for lead in ("I'll read example.py: ", "Let me see what it looks like:\n", "我先看一下格式：", 'Reading "a.py"'):
        assert both(lead + markup) == (lead, [CALL])
    for lead in ("Updating the examples\n", "Now checking the date format\n"):
        assert both(lead + markup) == (lead, [CALL])


@pytest.mark.parametrize(
    "text",
    [
        f"Models write {HERMES} to call a tool.",
        f"Let me show you an example:\n{HERMES}",
        f"## Example\n{HERMES}",
        f"Use this format:\n{HERMES}",
        f"调用的格式如下：\n{HERMES}",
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


def test_harmony_channels():
    thought = "<|channel|>analysis<|message|>Think.<|end|>"
    assert both(thought + MARKED[-4].removesuffix("<|call|>")) == ("(Think.)", [CALL])
    assert both(thought + "<|start|>assistant<|channel|>final<|message|>Hi<|return|>") == ("(Think.)Hi", [])


@pytest.mark.parametrize("text", ["Plain words", "a < b", "[a link](x)", '{"answer": 1', "<tool_call> is a tag"])
def test_ordinary_text_is_not_held(text):
    assert Finder(TOOLS).feed(text) == [Text(text)]


FRAGMENTS = st.sampled_from(MARKED + BARE).flatmap(
    lambda markup: st.just(markup) | st.integers(0, len(markup)).map(lambda end: markup[:end])
) | st.sampled_from(["\n", " ", "Hi.", "word", "```", "`", '"', "> ", "<", "[", "e.g. ", "</tool_call>"])


@given(st.lists(FRAGMENTS, max_size=6).map("".join), st.lists(st.integers(0, 400)))
def test_every_chunking_gives_the_same_result(text, ends):
    ends = sorted(ends)
    result = both(text)
    assert read([text[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]) == result
    assert result[1] or result[0] == text.replace(")(", "") or "<|message|>" in text


@pytest.mark.parametrize("markup", [HERMES, QWEN, MARKED[7], BARE[0]])
def test_a_megabyte_argument(markup):
    value = "if a[i] < b: {x} " * 60_000
    text = markup.replace("a.py", value)
    assert read([text[at : at + 32] for at in range(0, len(text), 32)]) == ("", [("read_file", {"path": value})])
