import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import PartEnd, Text, Thinking, ToolCall, Usage
from tests.support.client import add_provider
from tests.support.filtering import filtered, however_cut
from tests.support.leaks import BARE, CALL, HERMES, MARKED, QWEN
from tests.support.upstream import Answer, chunk, ending, says

CODE = 'Split it:\n```py\ntext.split("</think>")[-1]\n```\nThat is all.'
MENTIONS = [
    CODE,
    "It ends so:\n```\n</think>\n```\nSee?",
    "It ends so:\n\n    </think>\n\nSee?",
    "It ends so:\n<pre>\n</think>\n</pre>\nSee?",
    "Use `</think>` here.",
    "The tag is </think>\n\nSee?",
    "Two tags matter.\n</think> is the second.",
    'Look for "</think>" or **</think>** or <code></think></code>.',
    "Tags:\n- </think>\n> </think>\n\n| </think> |\nSee?",
    "模型用</think>结束思考。",
    "It writes <think>reasoning</think>Answer.",
    "It writes:\n<think>\nreasoning\n</think>\nAnswer",
]
IN_CODE = [
    "Is it `Hm.</think>Yes`?",
    "```\n<think>\nHm.\n</think>\n\nYes\n```",
    "<pre>\n</think>\n\nYes</pre>",
    '```py\ns = "Hm.</think>Yes"\n' + "x = 1\n" * 100 + "```",
]
ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
REAL_CALL = ToolCall("c", "read_file", '{"path":"a.py"}')


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>a</think>\n\nb", "a", "b"),
        ("\n <thinking>a</thinking> b", "a", "b"),
        ("<think></think>b", "", "b"),
        ("<think>\n<think>\na\n</think>\n\n    b", "\na\n", "    b"),
        ("<think>a</think>\n<think>b</think>c", "ab", "c"),
        ("<think> Hm </think> Yes", " Hm ", "Yes"),
        ("<think> 用户在问好。</think>你好", " 用户在问好。", "你好"),
        ("<think> okay, a greeting.</think>Hello", " okay, a greeting.", "Hello"),
        ("<think> tagging it </think>\nDone", " tagging it ", "Done"),
        ("<think>Press the ` key.</think>Done", "Press the ` key.", "Done"),
        ("<think>Press the ` key.</think>Use `x`", "Press the ` key.", "Use `x`"),
        ("<think>\n<code>x is wrong\nFix it.\n</think>\n\nDone", "\n<code>x is wrong\nFix it.\n", "Done"),
        ("<think>```py\nx\n</think>\n\nUse:\n```py\nx\n```", "```py\nx\n", "Use:\n```py\nx\n```"),
        *((f"<think>{quoted}\n</think>\nb", f"{quoted}\n", "b") for quoted in IN_CODE),
        ("<mm:think>好</mm:think>是", "好", "是"),
        ("<think>It`s odd.</think>b", "It`s odd.", "b"),
        ("<think>1. Read\n2. Fix</think>b", "1. Read\n2. Fix", "b"),
        ("<think>```\nx\n```</think>b", "```\nx\n```", "b"),
        ("<think>They ask about </think> tags.</think>b", "They ask about </think> tags.", "b"),
        ("<think>Is it `</think>` or '</think>'?</think>b", "Is it `</think>` or '</think>'?", "b"),
        (f"<think>{CODE}\n</think>\n{CODE}", f"{CODE}\n", CODE),
        ("<think>a</think>b.\n<think>c</think>d", "a", "b.\n<think>c</think>d"),
        ("<think>a</think>", "a", ""),
        (f"{ANALYSIS}Hm{FINAL}Hi<|return|>", "Hm", "Hi"),
        (f"{ANALYSIS}Hm<|channel|>final<|message|>Hi", "Hm", "Hi"),
        (f"{ANALYSIS}Hm{FINAL}", "Hm", ""),
        (
            f"{ANALYSIS}Hm{FINAL}Use {ANALYSIS} and <|end|> or `{FINAL}`.",
            "Hm",
            f"Use {ANALYSIS} and <|end|> or `{FINAL}`.",
        ),
    ],
)
@pytest.mark.parametrize("opens_thinking", [False, True])
async def test_reasoning_that_opens_the_reply_is_thinking(text, reasoning, answer, opens_thinking):
    assert await however_cut(text, opens_thinking=opens_thinking, tools=()) == (reasoning, answer, [])
    assert (await filtered([text], opens_thinking=opens_thinking)).evidence is False


@pytest.mark.parametrize(
    "text",
    [
        *MENTIONS,
        "<thinking> tags are a prompt convention.",
        "<think> 标签以 </think> 结束。",
        "<think> is the first tag, and the last is </think>",
        "<think>, <thinking> and </think>",
        "    <think>a</think>b",
        "Use <|channel|>final<|message|> to open it. Then <|end|> closes.",
        f"It writes:\n{ANALYSIS}Hm{FINAL}Hi",
        "a <",
    ],
)
async def test_a_tag_anywhere_else_is_text(text):
    assert await however_cut(text) == ("", text, [])
    assert (await filtered([text])).evidence is False


@pytest.mark.parametrize(
    "text", [*MENTIONS, "Hello", "<think>never closed", "<think>标签是一种约定。", f"{ANALYSIS}Hm"]
)
async def test_what_never_closes_is_the_answer_unless_it_was_cut_off(text):
    assert (await however_cut(text, opens_thinking=True))[1:] == (text, [])
    assert (await filtered([text], opens_thinking=True)).evidence is False
    for cut in (await filtered([text], "length", True), await filtered([text, Usage(1, 999)], "stop", True)):
        assert (cut.reply.text, cut.evidence) == ("", None) and text.endswith(cut.reply.reasoning)


@pytest.mark.parametrize(
    "text",
    [
        "<thinking> ist eine Konvention.",
        "<think> und </think> sind Tags.",
        "<think>They ask about </think> tags.",
        *(f"<think>{quoted}" for quoted in (CODE, *IN_CODE)),
        f"{ANALYSIS}Is it `{FINAL}Hi`?",
    ],
)
async def test_a_quoted_marker_does_not_close_reasoning_even_if_no_other_does(text):
    assert (await however_cut(text))[1] == text


async def test_a_tag_in_code_that_was_cut_off_starts_no_answer():
    for text in ('<think>```py\ntext.split("</think>")[-1]', "<think>They put </think> before the"):
        assert (await filtered([text], "length")).reply.text == ""


LEFT_OPEN = ["Draft:\n```py\nx = 1\n", "~~~\nx = 1", "Press the ` key.", "<code>x is wrong\nSo fix it.", f"{CODE} `a"]
ANSWERS = ["Done", "你好", "**Yes**", "Use `x` or `</think>`.", "Use:\n```\nx = 1\n```", CODE, "<code>x</code>"]


@pytest.mark.parametrize("thought", LEFT_OPEN)
@pytest.mark.parametrize(("opening", "closing"), [("<think>", "</think>"), ("", "</think>"), (ANALYSIS, FINAL)])
async def test_reasoning_that_leaves_code_open_still_has_its_answer(opening, thought, closing):
    start, known = opening + thought + closing, not opening
    for answer in ANSWERS:
        assert (await however_cut(start + answer, opens_thinking=known))[1:] == (answer, [])
    for call in (REAL_CALL, HERMES):
        out = await filtered([f"{start}I will read it.\n", call], opens_thinking=known)
        assert out.result[1:] == ("I will read it.\n", [CALL])
    assert (await filtered([f"{start}It is"], "length", known)).reply.text == "It is"
    assert opening or (await filtered([f"{start}Yes"], opens_thinking=True)).evidence is None


@pytest.mark.parametrize("thought", ["They greet me ", "A face :(", 'They say "hi.', "Hm.\n<think>\nAgain.\n"])
async def test_a_closing_tag_that_seemed_to_be_named_counts_if_no_other_comes(thought):
    assert (await however_cut(f"<think>{thought}</think> 你好"))[1] == "你好"


async def test_a_missed_closing_marker_before_a_call_and_a_tag_inside_one():
    assert (await however_cut(f"{ANALYSIS}```\nx<|end|>{MARKED[-4]}"))[1:] == ("", [CALL])
    out = await filtered(["<think>Hm.\n" + QWEN.replace("a.py", "a </think> b")])
    assert out.result == ("Hm.\n", "", [("read_file", {"path": "a </think> b"})])


async def test_the_answer_after_an_open_code_block_streams():
    out = await filtered(["<think>```py\nx\n</think>\n\n", "word " * 100, "more"])
    assert out.so_far[-1] == "```py\nx\n" + "word " * 100 + "more"


@pytest.mark.parametrize(("lead", "opens_thinking"), [("<think>", False), ("", True)])
async def test_a_call_is_an_answer_to_reasoning_that_never_closes(lead, opens_thinking):
    for pieces in ([f"{lead}Hm.\n", REAL_CALL], [f"{lead}Hm.\n", HERMES]):
        assert (await filtered(pieces, opens_thinking=opens_thinking)).result == ("Hm.\n", "", [CALL])
    text, asked = f"{lead}It says:\n{HERMES}", [{"role": "user", "content": HERMES}]
    assert (await however_cut(text, opens_thinking=opens_thinking, messages=asked))[1:] == (text, [])


async def test_bare_json_that_was_taken_for_reasoning_is_still_rescued():
    assert (await however_cut(BARE[0], opens_thinking=True))[1:] == ("", [CALL])


@pytest.mark.parametrize("preamble", ["", "- 先读文件"])
async def test_a_call_after_the_channels_of_gpt_oss(preamble):
    said = f"<|start|>assistant<|channel|>commentary<|message|>{preamble}<|end|>" if preamble else ""
    assert await however_cut(f"{ANALYSIS}Hm<|end|>{said}{MARKED[-4]}") == ("Hm", preamble and f"{preamble}\n", [CALL])


@pytest.mark.parametrize("tag", ["</think>", "</mm:think>"])
@pytest.mark.parametrize("thought", ["Let me see.\n", "我想一想", "Use `x`", 'Say "hi" ', "It`s odd.", f"{CODE}\n"])
async def test_a_lone_closing_tag_is_evidence_and_ends_the_thinking_once_that_is_learned(thought, tag):
    text = f"{thought}{tag}Yes"
    assert await however_cut(text) == ("", text, [])
    assert await however_cut(text, opens_thinking=True) == (thought, "Yes", [])
    assert [(await filtered([text], opens_thinking=known)).evidence for known in (False, True)] == [True, True]


@pytest.mark.parametrize(
    ("pieces", "asked", "evidence"),
    [
        (["It ends with this line.\n</think>\nSee?"], "What is </think>?", None),
        (["It ends with this line.\n</think>\nSee?"], '{"log": "\\u003c/think\\u003e"}', None),
        (["It ends with this line.\n</think>"], "hi", None),
        (["First <think> and then:\n</think>\nSee?"], "hi", None),
        (["Hm.\n</think>", REAL_CALL], "hi", True),
        (["Reading.", REAL_CALL], "hi", None),
        ([" "], "hi", None),
        ([Thinking("Hm"), "Hm.\n</think>\nYes"], "hi", False),
    ],
)
async def test_what_a_reply_shows(pieces, asked, evidence):
    assert (await filtered(pieces, messages=[{"role": "user", "content": asked}])).evidence is evidence


async def test_the_lesson_gives_way_to_reasoning_in_a_field_of_its_own():
    assert (await filtered([Thinking("Hm"), "Yes"], opens_thinking=True)).result == ("Hm", "Yes", [])


@pytest.mark.parametrize(("lead", "opens_thinking"), [("", False), ("", True), ("<think>Hm</think>", False)])
@pytest.mark.parametrize("value", ["a\n<think>\nplan\n</think>\nb", "a\n</think>\nb\n</think>\nc", "End.<think>z"])
async def test_tags_in_the_arguments_of_a_leaked_call_stay_there(lead, opens_thinking, value):
    out = await filtered(lead + QWEN.replace("a.py", value), opens_thinking=opens_thinking)
    assert out.result[1:] == ("", [("read_file", {"path": value})]) and not out.evidence


async def test_an_empty_piece_before_a_lone_closing_tag_changes_nothing():
    assert (await filtered(["Hm.", "", "</think>Yes"], opens_thinking=True)).result == ("Hm.", "Yes", [])


async def test_thinking_streams_at_once():
    out = await filtered(["Let", " me.", "</th", "ink>", "Yes"], opens_thinking=True)
    assert out.so_far == ["Let", "Let me.", "Let me.", "Let me.", "Let me.Yes"]


async def test_pieces_keep_the_index_of_their_part():
    end = PartEnd(Text, 3, {"id": "x"})
    out = await filtered([Text("<think>a</think>b.\n<", 3), end, Text("i>\n", 4), Text(HERMES, 5)])
    assert out.events[:5] == [Thinking("a", 3), Text("b.\n", 3), Text("<", 3), end, Text("i>\n", 4)]
    assert out.reply.parts[0] == Thinking("a", 3, {"tag": "think"}) and out.reply.calls[0].index == 5
    assert (await filtered([Text("<think>a", 1), Text("b", 2)])).events[2:4] == [Text("<think>a", 1), Text("b", 2)]


WORDS = ["<think>", "</think>", "</mm:think>", "<thinking>", "<", "</", "think>", "a", "B", "好", ".", " ", "\n", "`"]
WORDS += ["```", '"', "- ", "<function=read_file><parameter=x>", "</parameter></function>", ANALYSIS, FINAL, "<|end|>"]


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.booleans())
async def test_no_chunking_changes_the_split_and_only_a_closing_marker_leaves_no_answer(words, opens_thinking):
    text = "".join(words)
    _, answer, calls = result = await however_cut(text, opens_thinking=opens_thinking)
    assert (await filtered(words, opens_thinking=opens_thinking)).result == result
    assert answer == text or calls or "</" in text or "<|" in text


def test_a_model_that_writes_no_opening_tag_is_learned_from_its_replies(upstream, ask, acme, learned):
    upstream.script(says("Let me see.", "</th", "ink>", "Yes"))
    assert ask().text == "Let me see.</think>Yes"
    ask()
    assert ((shown := ask()).reasoning, shown.text) == ("Let me see.", "Yes")
    upstream.script(Answer([chunk(content="Let me"), *ending("length")]))
    assert ((shown := ask()).reasoning, shown.text) == ("Let me", "")
    upstream.script(says("Hello"))
    assert ask().text == "Hello" and not learned().get("opens_thinking")
    assert ((shown := ask()).reasoning, shown.text) == ("", "Hello")


@pytest.mark.parametrize("model", ["claude-sonnet-4-5-thinking", "MiniMax-M2", "deepseek-r1"])
def test_no_word_in_an_id_counts(proxy, upstream, ask, learned, model):
    add_provider(proxy.home, upstream.url, model)
    upstream.script(says(*CODE))
    assert ((shown := ask(model)).reasoning, shown.text, learned(model)) == ("", CODE, {})
