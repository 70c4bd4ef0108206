import pytest

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Provider
from tests.support.client import add_provider, listed_models
from tests.support.upstream import calls, says

pytestmark = pytest.mark.e2e


def test_vs_code_gets_an_answer_from_a_real_model(service, vscode, llama):
    provider = Provider(name="llama.cpp", api_endpoint=llama())
    service.home.save_provider(provider, Access())
    service.home.save_models(provider.id, listed_models(service, provider))
    service.connections.connect(vscode.user_dir)
    reply = vscode.ask("smol", "What is the capital of France?", plain=True)
    assert reply.error is None
    assert "Paris" in reply.text


def test_vs_code_completes_an_agent_turn(service, vscode, upstream):
    def answer(seen):
        last = seen.body["messages"][-1]
        if last["role"] == "tool":
            return says("The file says: ", str(last["content"]))
        return calls("read_file", {"filePath": str(note), "startLine": 1, "endLine": 1})

    note = vscode.workspace / "note.txt"
    note.write_text("marmalade\n")
    upstream.answer = answer
    add_provider(service.home, upstream.url)
    service.connections.connect(vscode.user_dir)
    reply = vscode.ask("m", "What does note.txt say?")
    assert reply.error is None
    assert "The file says" in reply.text and "marmalade" in reply.text
    assert service.host.last_editor_call


def test_vs_code_takes_the_catalogues_facts_and_lowers_no_effort(service, vscode, upstream):
    sent = {"gemini-3.1-pro-preview": None, "claude-opus-4-8": None, "gpt-5.1": "medium"}
    upstream.answer = lambda seen: says("Fine.")
    add_provider(service.home, upstream.url, *sent)
    service.connections.connect(vscode.user_dir)
    for model, effort in sent.items():
        assert vscode.ask(model, "Hello").error is None
        body = next(seen.body for seen in upstream.requests if seen.body["model"] == model and "tools" in seen.body)
        limit = service.home.knowledge.limits(*service.home.find(model)).output
        assert (body.get("reasoning_effort"), body["max_tokens"]) == (effort, limit)
