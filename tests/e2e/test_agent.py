import pytest

from addi_desktop.agent.chat import Chat, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.agent.preferences import ModelSettings
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from tests.support.client import add_provider

pytestmark = pytest.mark.e2e


@pytest.fixture
def smol(service, llama):
    """A model this small copes with one tool, and one call at a time."""
    add_provider(service.home, llama(), Model(id="smol", extra_body={"parallel_tool_calls": False}))
    with service.agent.preferences.edit() as preferences:
        preferences.models["smol"] = ModelSettings(temperature=0, max_tokens=100)

    def offer(*names):
        for tool in service.registry.builtins:
            service.registry.switch(tool, "agent", tool.name in names)

    return offer


def test_a_real_model_chats(smol, addi, tmp_path_factory):
    smol()
    done = addi("ask", "smol", "What is the capital of France?", "--workspace", tmp_path_factory.mktemp("empty"))
    assert done.code == 0 and "Paris" in done.out


def test_a_real_model_makes_a_real_tool_call(smol, service, tmp_path_factory):
    smol("read_file")
    (root := tmp_path_factory.mktemp("work")).joinpath("note.txt").write_text("marmalade\n")
    chat = Chat(Header(model="smol", workspace=root))
    turn = Conversation(service.agent, chat, lambda news: None).send("Call read_file with the path note.txt.")
    try:
        service.submit(turn).result()
    except AddiError as error:
        assert error.code == "no_progress"  # Given the result, it tends to repeat the call.
    assert "1\tmarmalade" in [entry.text for entry in chat.entries if entry.role == "tool"], chat.entries
