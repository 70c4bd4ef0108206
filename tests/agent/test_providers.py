import pytest

from addi_desktop.agent.chat import Chat, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support import strict


@pytest.mark.parametrize("kind", strict.ALL)
def test_strict_providers_take_the_tools_and_a_chat_resumed_mid_turn_and_slimmed(home, upstream, tmp_path, kind):
    def turn(chat, text):
        service = Service(Paths.find())  # Anew, so that the pipeline remembers no reasoning.
        try:
            service.submit(Conversation(service.agent, chat, lambda news: None, saved=False).send(text)).result()
        finally:
            service.stop()
        return chat.entries[-1].text

    (tmp_path / "a.py").write_text("marmalade\n" * 100)
    mock = kind([("read_file", {"path": "a.py"}), ("git_status", {})]).install(home, upstream)
    chat = Chat(Header(model=mock.model, workspace=tmp_path))
    assert "100\tmarmalade" in turn(chat, "Read it")
    chat = Chat(chat.header, chat.log[:-2])  # As if Addi had ended during the second call.
    chat.header.slimmed = chat.header.trimmed = len(chat.entries)
    answer = turn(chat, "")
    assert "removed to save room" in answer and "stopped before it finished" in answer
