import json

from tests.released.v0_1_0 import window, world
from tests.server.mcp.support import OLD, over_http
from tests.support.upstream import calls, says

EDITING, PICTURE = "把发布改到周五", "这是什么颜色？"


def files_in(folder):
    paths = (path for path in folder.rglob("*") if ".addi" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes().decode() for path in paths}


def test_the_chats_are_listed_and_shown(service, user):
    assert window.chats(service) == [
        (PICTURE, "relay-writer", "ask", None, None),
        (EDITING, "shendu-pro", "agent", user / "项目", user / "项目/说明.md"),
    ]
    chat = window.OpenChat(service, EDITING)
    assert chat.texts("user") == [EDITING, "What has changed?", "Add coffee"]
    assert chat.texts("assistant") == ["改好了。", "Three files.", "Added."]
    assert chat.undone() == ["Add coffee"]
    diffs = chat.diffs(EDITING)
    assert list(diffs) == ["说明.md", "notes/new.txt", "old.txt"] and "-周一发布\n+周五发布" in diffs["说明.md"]
    (notice,) = window.OpenChat(service, PICTURE).texts("notice")
    assert "Insufficient balance" in notice


def test_a_turn_can_still_be_undone(service, user):
    window.OpenChat(service, EDITING).undo(EDITING)
    assert files_in(user / "项目") == {
        "说明.md": "# 计划\r\n\r\n周一发布\r\n",
        "old.txt": "obsolete\n",
        "todo.txt": "tea\n",
    }
    assert window.OpenChat(service, EDITING).undone() == ["Add coffee", EDITING]


def test_a_chat_goes_on_with_its_history_and_the_model_s_preferences(service, upstream):
    window.OpenChat(service, EDITING).send("Thanks")
    body = upstream.requests[-1].body
    system, *history, prompt = body["messages"]
    assert "请用中文回答。" in system["content"] and (body["temperature"], body["max_tokens"]) == (0.2, 3000)
    assert "todo.txt" in prompt["content"] and prompt["content"].endswith("Thanks")  # It is told of the undo.
    assert "old.txt" in history[0]["content"] and history[0]["content"].endswith(EDITING)
    assert history[1]["reasoning_content"] == "先读文件。"
    results = {message["tool_call_id"]: message["content"] for message in history if message["role"] == "tool"}
    made = {call["id"]: call["function"] for message in history for call in message.get("tool_calls", ())}
    assert list(results) == list(made) == [f"call_{number}" for number in range(1, 9)]
    assert (made["call_1"]["name"], json.loads(made["call_1"]["arguments"])) == ("read_file", {"path": "说明.md"})
    assert results["call_1"] == "1\t# 计划\n2\t\n3\t周一发布"
    assert window.OpenChat(service, EDITING).texts("assistant") == ["改好了。", "Three files.", "Added.", "Hello"]


def test_a_chat_s_picture_goes_out_again(service, upstream):
    window.OpenChat(service, PICTURE).send("Again")
    (image,) = (part for part in upstream.requests[-1].body["messages"][0]["content"] if part["type"] == "image")
    assert image["source"]["data"] == world.PIXEL


def test_lasting_approvals_hold_and_cover_nothing_else(service, upstream):
    commands = (calls("run_in_terminal", {"command": line}, line[:3]) for line in ("git status --short", "whoami"))
    world.serve(upstream, *commands, calls("everywhere", {}), says("Done"))
    chat = window.OpenChat(service, EDITING)
    chat.send("Look again")
    assert chat.asked == ["whoami"]
    assert "everywhere" in chat.texts("tool")[-1].splitlines()


async def test_trust_switches_and_read_only_approvals_hold(addi, user, client):
    async def tools_in(folder):
        url, token = str(client.base_url).rstrip("/"), addi("token").out.strip()
        async with over_http(url, token, OLD, user / folder) as mcp:
            tools = (tool for tool in (await mcp.list_tools()).tools if tool.name in concerned)
            return {tool.name: bool(tool.annotations and tool.annotations.read_only_hint) for tool in tools}

    concerned = {"everywhere", "approved", "unapproved", "switched_off", "stranger", "read_file"}
    assert await tools_in("项目") == {"everywhere": False, "approved": True, "unapproved": False, "read_file": True}
    assert "stranger" not in await tools_in("cloned")
