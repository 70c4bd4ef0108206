import json

import pytest

from addi_desktop.config.types import Capabilities, Model, ScrubSettings
from tests.support.client import add_provider
from tests.support.upstream import says

pytestmark = pytest.mark.e2e


@pytest.mark.parametrize("window", [2048, 6144])
def test_verify_measures_a_real_server(home, llama, addi, window):
    wrong = Capabilities(image_input=True, tool_calling=False)
    add_provider(home, llama(window), Model(id="smol", capabilities=wrong), key="")
    result = addi("verify", "smol", "--json", "--save")
    print(result.out)
    found = json.loads(result.out)
    assert (result.code, found["contextWindow"], found["imageInput"], found["toolCalling"]) == (0, window, False, True)
    assert found["maxInputTokens"] + found["maxOutputTokens"] == window
    assert found["usage"]["tokens"] <= 1000 and "agent prompt" in result.err
    home.refresh()
    saved = home.find("smol")[1].capabilities
    assert (saved.image_input, saved.tool_calling) == (False, True)


def test_a_leaked_call_runs_as_a_real_tool_and_the_guard_stops_a_reply(service, vscode, upstream):
    def answer(seen):
        last = seen.body["messages"][-1]
        if last["role"] == "tool":
            return says(*f"The file says: {last['content']}")
        arguments = {"filePath": note, "startLine": 1, "endLine": 1}
        values = "".join(f"<parameter={name}>\n{value}\n</parameter>\n" for name, value in arguments.items())
        return says(*f"Let me look.\n<tool_call>\n<function=read_file>\n{values}</function>\n</tool_call>")

    note = vscode.workspace / "note.txt"
    note.write_text("marmalade\n")
    upstream.answer = answer
    guard = Capabilities(scrub_settings=ScrubSettings(enabled=True, patterns=["marm\\w+"], strategy="stop"))
    add_provider(service.home, upstream.url, "m", Model(id="guarded", capabilities=guard))
    service.connections.connect(vscode.user_dir)
    reply = vscode.ask("m", "What does note.txt say?")
    assert reply.error is None
    assert "The file says" in reply.text and "marmalade" in reply.text and "<function" not in reply.text
    reply = vscode.ask("guarded", "What does note.txt say?")
    assert reply.error is None
    assert "output guard stopped this reply" in reply.text and "marm" not in reply.text
