import itertools
import json
import threading

import pytest

from addi_desktop.agent import loop
from addi_desktop.agent.chat import Chat, ChatEntry, Header
from addi_desktop.agent.chat_log import Printed
from addi_desktop.agent.preferences import ModelSettings
from addi_desktop.config.types import Capabilities
from addi_desktop.errors import AddiError
from addi_desktop.llm.events import Text, ToolCall
from tests.support.catalog import SEER, know
from tests.support.client import eventually
from tests.support.systems import IS_WINDOWS
from tests.support.upstream import Answer, calls, chunk, ending, error, says
from tests.tools.support import python, source

IMAGE = "data:image/png;base64,AAAA"


def together(*made):
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in made]
    parts = [{"index": i, "id": f"c{i}", "type": "function", "function": f} for i, f in enumerate(functions)]
    return Answer([chunk(tool_calls=parts), *ending("tool_calls")])


def offered(upstream):
    return {tool["function"]["name"] for tool in upstream.requests[-1].body.get("tools", ())}


def test_results_and_failures_go_back_until_a_plain_answer(talk, upstream):
    talk.put({"a.txt": "hello"})
    upstream.script(together(("read_file", {"path": "a.txt"}), ("read_file", {}), ("fly", {})), says("Do", "ne"))
    good, wrong, unknown = (message["content"] for message in talk.send()[-3:])
    assert good == "1\thello" and "path: Field required" in wrong and "fly is not a tool" in unknown
    assert (talk.chat.entries[-1].text, talk.chat.entries[-1].usage.output) == ("Done", 7)


def test_ask_mode_neither_offers_nor_runs_what_changes_things(talk, upstream):
    talk.chat.header.mode, talk.conversation.session.may_write = "ask", True
    upstream.script(calls("write_file", {"path": "a", "content": "x"}), says("Sorry"))
    assert "not a tool in ask mode" in talk.send()[-1]["content"]
    assert "read_file" in offered(upstream) and not offered(upstream) & {"write_file", "run_in_terminal"}
    assert not (talk.root / "a").exists()


def test_tools_follow_the_switches_the_workspace_and_the_model(talk, upstream):
    registry = talk.service.registry
    registry.switch(next(tool for tool in registry.builtins if tool.name == "git_log"), "agent", False)
    talk.send()
    assert "git_diff" in offered(upstream) and "git_log" not in offered(upstream)
    talk.chat.header.workspace = None
    talk.send()
    assert offered(upstream) == {"fetch_webpage"}
    talk.use(capabilities=Capabilities(tool_calling=False))
    talk.send()
    assert offered(upstream) == set()


@pytest.mark.parametrize(("paths", "rounds"), [(".", 3), ("ab", 6)])
def test_a_call_repeated_without_progress_ends_the_turn(talk, upstream, paths, rounds):
    cycle = itertools.cycle(paths)
    upstream.answer = lambda seen: calls("list_dir", {"path": next(cycle)})
    with pytest.raises(AddiError, match="kept repeating list_dir"):
        talk.send()
    assert len(upstream.requests) == rounds


def test_the_same_check_between_different_edits_is_progress(talk, upstream):
    talk.conversation.session.may_write = True
    steps = [(calls("write_file", {"path": "a", "content": str(n)}), calls("list_dir", {})) for n in range(4)]
    upstream.script(*itertools.chain(*steps), says("Done"))
    talk.send()
    assert talk.chat.entries[-1].text == "Done"


def test_a_turn_has_200_rounds(talk, upstream):
    talk.open(talk.chat, saved=False)
    upstream.answer = lambda seen: calls("list_dir", {"path": str(len(upstream.requests))})
    with pytest.raises(AddiError, match="200 rounds"):
        talk.send()
    assert len(upstream.requests) == loop.MAX_ROUNDS == 200


def test_stop_hangs_up_and_keeps_what_was_said(talk, upstream):
    upstream.script(Answer([chunk(content="Half"), threading.Event()]), says("Rest"))
    turn = talk.start()
    eventually(lambda: Text("Half") in talk.news)
    talk.stop()
    assert turn.result() is None and upstream.requests[0].hung_up.wait(10)
    assert [message["content"] for message in talk.send("More")[-2:]] == ["Half", "More"]


def test_stop_ends_a_running_tool_and_the_chat_can_go_on(talk, upstream):
    talk.answers = ["once"]
    upstream.script(together(("run_in_terminal", {"command": "echo up; sleep 60"}), ("list_dir", {})), says("Ok"))
    talk.start()
    eventually(lambda: any(isinstance(news, Printed) and news.text.strip() == "up" for news in talk.news))
    talk.stop()
    talk.reopen()
    assert ["stopped" in message["content"] for message in talk.send("")[-2:]] == [True, True]


def test_a_failed_request_is_kept_and_can_be_tried_again(talk, upstream):
    upstream.script(error(401, "bad key"), says("Ok"))
    with pytest.raises(AddiError):
        talk.send()
    assert talk.chat.entries[-1].is_error and "bad key" in talk.chat.entries[-1].text
    assert [message["role"] for message in talk.send("")] == ["system", "user"]


def test_how_long_approvals_last(talk, upstream):
    def is_asked(command, answer="no"):
        upstream.script(calls("run_in_terminal", {"command": command}), says("Ok"))
        talk.asked, talk.answers = [], [answer]
        talk.send()
        return bool(talk.asked)

    assert is_asked("echo 1", "once") and is_asked("echo 1", "chat") and not is_asked("echo 2")
    assert is_asked("echo 1; true") and is_asked("echo 1 > a") and is_asked("true", "always")
    talk.open(Chat(Header(model="m", workspace=talk.root)))
    assert is_asked("echo 1") and not is_asked("true 1")


def test_a_yaml_tool_asks_and_is_absent_from_ask_mode(talk, upstream):
    talk.put({".addi/public/greet.yml": source(python("print('hello')"))})
    talk.service.registry.workspaces.set_trusted(talk.root, True)
    for answer, result in (("no", "not given"), ("once", "hello")):
        upstream.script(calls("greet", {}), says("Ok"))
        talk.answers = [answer]
        assert result in talk.send()[-1]["content"]
    talk.chat.header.mode = "ask"
    talk.send()
    assert "greet" not in offered(upstream)


def test_the_system_prompt_and_the_first_message(talk, upstream):
    skill = "---\nname: ship\ndescription: >\n  Cuts a\n  release\n---\nSECRET STEPS"
    talk.put({"AGENTS.md": "\ufeffUse tabs.", ".agents/skills/s/SKILL.md": skill, ".gitignore": "out", "out/a": ""})
    with talk.service.agent.preferences.edit() as preferences:
        preferences.models["m"] = ModelSettings(system_prompt="Be terse.", temperature=0, max_tokens=50)
    talk.chat.header.pinned = talk.root / "AGENTS.md"
    system, first = (message["content"] for message in talk.send())
    for part in ("You are m,", "Agent mode", "Writing is off", ">\nUse tabs.", "- ship: Cuts a release", "Be terse."):
        assert part in system
    assert "SECRET" not in system and "\nAGENTS.md\n" in first and "out/" not in first and "pinned file is AGE" in first
    body = upstream.requests[0].body
    assert (body["temperature"], body["max_tokens"], "top_p" in body) == (0, 50, False)
    talk.conversation.session.may_write, talk.chat.header.pinned = True, None
    messages = talk.send("Again")
    assert "Writing is on" in messages[0]["content"] and messages[-1]["content"] == "Again"


def test_instructions_cannot_be_a_link_to_a_secret_or_to_the_outside(talk, upstream, tmp_path_factory):
    talk.put({".env": "hunter2"})
    (outside := tmp_path_factory.mktemp("outside") / "SKILL.md").write_text("hunter2")
    (talk.root / "AGENTS.md").symlink_to(".env")
    (talk.root / "skills").mkdir()
    (talk.root / "skills/s").symlink_to(outside.parent)
    talk.send(f"See @{outside} and @.env")
    assert b"hunter2" not in upstream.requests[0].raw
    assert [entry.role for entry in talk.chat.entries].count("notice") == 2


@pytest.mark.parametrize(
    ("prompt", "inserted"),
    [
        ("See @a.py.", "1\tone\n2\ttwo\n3\tsix"),
        ("(@a.py:2-3)", "2\ttwo\n3\tsix"),
        ("看看@a.py：2里面", "2\ttwo"),
        ('@"d/b c.txt":1 please', "1\tspace"),
        ("@d/", "b c.txt"),
        ("me@a.py @a.pyc @decorator @d.x @" + "x" * 300, None),
    ],
)
def test_mentions_insert_files(talk, prompt, inserted):
    talk.put({"a.py": "one\ntwo\nsix\n", "d/b c.txt": "space"})
    sent = talk.send(prompt)[-1]["content"]
    assert sent.endswith(prompt) and sent.count("<file") == bool(inserted)
    assert not inserted or f'">\n{inserted}\n</file>' in sent


def test_images_go_only_to_models_that_take_them(talk):
    with pytest.raises(AddiError, match="images"):
        talk.send("Look", [IMAGE])
    assert talk.chat.entries == []
    talk.use(capabilities=Capabilities(image_input=True))
    assert talk.send("Look", [IMAGE])[-1]["content"][1]["image_url"] == {"url": IMAGE}
    talk.chat.header.model = "m"
    assert "image is left out" in talk.send()[1]["content"]


def test_a_saved_chat_resumes_with_undo_and_the_model_hears_of_it(talk, upstream):
    talk.put({"a": "\ufeffold\r\n"})
    talk.conversation.session.may_write = True
    upstream.script(calls("write_file", {"path": "a", "content": "new\n"}), says("Done"))
    before, entries = talk.send("Change it"), talk.chat.entries
    talk.reopen()
    assert (talk.chat.entries, talk.chat.header.title) == (entries, "Change it")
    assert talk.conversation.session.may_write is False
    talk.service.submit(talk.conversation.undo(0)).result()
    assert (talk.root / "a").read_bytes() == "\ufeffold\r\n".encode()
    after = talk.send()
    assert after[1 : len(before)] == before[1:] and "undid your changes to: a" in after[-1]["content"]


def test_chats_are_private_survive_a_crash_and_are_deleted_whole(talk):
    chats, folder = talk.service.agent.chats, talk.service.paths.state / "chats"
    talk.send()
    chats.append(talk.chat.header, ChatEntry(role="assistant", calls=[ToolCall("lost", "list_dir", "{}")]))
    with next(folder.glob("*.jsonl")).open("a") as log:
        log.write('\n{"role": "tool", "te')
    talk.reopen()
    talk.send("After")
    talk.reopen()
    assert [message["role"] for message in talk.send()[-4:]] == ["tool", "user", "assistant", "user"]
    assert IS_WINDOWS or [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0, 0]
    chats.delete(talk.chat.header)
    assert list(folder.iterdir()) == []


def test_the_agent_goes_by_the_catalogues_facts(talk, upstream):
    know(talk.service.home, fields=SEER | {"tool_call": False})
    upstream.script(says("A cat"))
    system, user = talk.send("What is this?", [IMAGE])
    assert system["content"].startswith("You are Seer,") and IMAGE in json.dumps(user) and not offered(upstream)
