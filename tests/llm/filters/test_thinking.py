import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Finish, Reply, Text
from addi_desktop.llm.filters.stops import _cut
from addi_desktop.llm.filters.thinking import ThinkSplitter
from tests.support.client import add_provider
from tests.support.strict.editor import TOOL
from tests.support.upstream import Answer, chunk, ending, says

WORDS = ["<think>", "</think>", "</mm:think>", "<thinking>", "<", "</", "think>", "a", "好", ".", " ", "\n", "`", "```"]
WORDS += ["<function=f><parameter=x>", "</parameter></function>"]


def split(pieces, hold=False):
    splitter, reply = ThinkSplitter(hold, tools={"f": {}}), Reply()
    for event in (*(event for piece in pieces for event in splitter.feed(piece)), *splitter.close()):
        reply.add(event)
    return reply.reasoning, reply.text


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>a</think>\n\nb", "a", "b"),
        ("\n <thinking>a</thinking>b", "a", "b"),
        ("<think>a</think>b.\n<think>c</think>d", "ac", "b.\nd"),
        ("<think>the tag `</think>` ends `it`</think>b", "the tag `</think>` ends `it`", "b"),
        ("<function=f></function>\n</think>b", "<function=f></function>\n", "b"),
        ("<think>never closed", "never closed", ""),
        ("no opening tag.</mm:think>b", "no opening tag.", "b"),
        *(
            (text, "", text)
            for text in ("Use `<think>` or a <think> tag </think>", "```\n<think>a</think>\n```", "a <")
        ),
    ],
)
def test_think_blocks_are_reasoning_and_mentions_are_not(text, reasoning, answer):
    assert split([text], hold=True) == (reasoning, answer)


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.booleans())
def test_no_chunking_changes_the_split(words, hold):
    text = "".join(words)
    assert split(words, hold) == split(text, hold) == split([text], hold)


@given(st.lists(st.text("abc", max_size=3), max_size=8), st.lists(st.text("abc", min_size=1, max_size=3), min_size=1))
async def test_no_chunking_changes_where_a_stop_sequence_cuts(pieces, stops):
    async def events():
        for event in (*map(Text, pieces), Finish("stop")):
            yield event

    text = "".join(pieces)
    hits = sorted((text.index(stop) + len(stop), text.index(stop)) for stop in stops if stop in text)
    kept = [event.text async for event in _cut(events(), stops) if isinstance(event, Text)]
    assert "".join(kept) == (text[: hits[0][1]] if hits else text)


def test_a_model_that_writes_no_opening_tag_is_known_after_two_replies(upstream, ask, acme):
    upstream.script(says("Let me see.", "</th", "ink>", "Yes"))
    assert "think>" not in ask().text + ask().text
    assert ((shown := ask()).reasoning, shown.text) == ("Let me see.", "Yes")
    upstream.script(Answer([chunk(content="Let me"), *ending("length")]))
    assert ((shown := ask()).reasoning, shown.text) == ("Let me", "")


@pytest.mark.parametrize("thought", ["我想一想", "Use `x`", 'Say "hi" ', "It`s odd.", "```py\nx\n"])
def test_an_expected_closing_tag_counts_wherever_it_stands(proxy, upstream, ask, thought):
    add_provider(proxy.home, upstream.url, "deepseek-r1")
    upstream.script(says(thought, "</think>", "Yes"))
    assert ((shown := ask("deepseek-r1")).reasoning, shown.text) == (thought, "Yes")


@pytest.mark.parametrize("lead", ["", "<think>Hm</think>"])
@pytest.mark.parametrize("value", ["a\n<think>\nplan\n</think>\nb", "f(x)</think>y", "End.<think>z"])
def test_tags_in_the_arguments_of_a_leaked_call_stay_there(upstream, ask, acme, learned, lead, value):
    upstream.script(says(*f"{lead}<function=read_file><parameter=path>{value}</parameter></function>"))
    assert (ask(tools=[TOOL]).functions, learned()) == ([("read_file", {"path": value})], {})


def test_the_channels_of_gpt_oss_are_read_without_tools_too(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, "gpt-oss:20b")
    upstream.script(says(*"<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Hi"))
    assert ((shown := ask("gpt-oss:20b")).reasoning, shown.text) == ("Hm", "Hi")
