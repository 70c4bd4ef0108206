from itertools import pairwise

import pytest

from addi_desktop.llm.body import estimate_prompt
from tests.support.upstream import Answer, calls, ending, error, says


def outline(body):
    return [(message["role"], message.get("tool_call_id")) for message in body["messages"]]


def counted(answer, seen, factor):
    """As a provider whose tokens are `factor` times as many as our estimate."""
    return Answer([*answer.parts[:-3], *ending("tool_calls", prompt=int(estimate_prompt(seen.body) * factor))])


@pytest.mark.parametrize(("work", "factor"), [("read", 1), ("read", 1.5), ("write", 1)])
def test_the_prefix_is_unchanged_between_rare_slimming_steps(talk, upstream, work, factor):
    def answer(seen):
        if (number := len(upstream.requests)) > rounds:
            return says("Done")
        if work == "read":
            return counted(calls("read_file", {"path": f"{number}.txt"}), seen, factor)
        return calls("write_file", {"path": f"{number}.txt", "content": "new " * 1200})

    rounds, limit = 50, 30_000
    talk.put({f"{number}.txt": f"line of file {number}\n" * 220 for number in range(rounds + 1)})
    talk.use(max_input_tokens=limit)
    talk.conversation.session.may_write, upstream.answer = True, answer
    talk.send("Read them all")
    bodies, steps = [seen.body for seen in upstream.requests], 0
    for old, new in pairwise(bodies):
        assert {**old, "messages": 0} == {**new, "messages": 0}
        assert outline(new)[:-2] == outline(old)
        if new["messages"][:-2] != old["messages"]:
            steps += 1
            assert estimate_prompt(new) < 0.75 * estimate_prompt(old)
            assert new["messages"][0] == old["messages"][0] and new["messages"][1]["content"].endswith("Read them all")
        assert "removed to save room" not in str(new["messages"][-2:])
        assert estimate_prompt(new) * factor <= limit
    assert 2 <= steps <= rounds // 6
    assert steps == sum(entry.role == "notice" for entry in talk.chat.entries)
    talk.reopen()
    talk.conversation.session.may_write = True
    assert talk.send()[:-2] == bodies[-1]["messages"]


def test_one_result_cannot_overflow_a_small_model(talk, upstream):
    talk.put({"big": "0123456789\n" * 9000})
    talk.use(max_input_tokens=6000)
    upstream.script(calls("read_file", {"path": "big"}), says("Done"))
    assert "Go on with start_line=" in talk.send()[-1]["content"]
    assert estimate_prompt(upstream.requests[-1].body) < 6000


def test_an_overflow_that_the_provider_reports_forces_a_step(talk, upstream):
    talk.put(dict.fromkeys("ab", "0123456789\n" * 900))
    reads = (calls("read_file", {"path": path}) for path in "ab")
    upstream.script(*reads, error(413, "too large"), says("Done"))
    first, second = (message["content"] for message in talk.send() if message["role"] == "tool")
    assert len(first) < 300 < len(second) and talk.chat.entries[-1].text == "Done"
