import pytest

from addi_desktop.agent.chat import Chat, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.config.types import Model
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider


class Talk:
    """A conversation with the scripted provider. `answers` are given to questions in turn, and then "no"."""

    def __init__(self, service, upstream, root):
        self.service, self.upstream, self.root = service, upstream, root
        self.news, self.asked, self.answers = [], [], []
        self.provider = add_provider(service.home, upstream.url)
        self.open(Chat(Header(model="m", workspace=root)))

    def open(self, chat, saved=True):
        async def ask(approval):
            self.asked.append(approval)
            return self.answers.pop(0) if self.answers else "no"

        self.chat, self.conversation = chat, Conversation(self.service.agent, chat, self.news.append, ask, saved)

    def reopen(self):
        chats = self.service.agent.chats
        self.open(chats.load(chats.headers()[0]))

    def use(self, **fields):
        self.service.home.save_models(self.provider.id, [Model(id="other", **fields)])
        self.chat.header.model = "other"

    def put(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def start(self, text="Go", images=()):
        return self.service.submit(self.conversation.send(text, images))

    def send(self, text="Go", images=()):
        self.start(text, images).result()
        return self.messages

    def stop(self):
        self.service.submit(self.conversation.stop()).result()

    @property
    def messages(self):
        """The last request's, checked as a strict provider would."""
        messages, waiting = self.upstream.requests[-1].body["messages"], []
        for message in messages:
            if message["role"] == "tool":
                assert message["tool_call_id"] == waiting.pop(0)
            else:
                assert not waiting and (message.get("content") or message.get("tool_calls"))
                waiting = [call["id"] for call in message.get("tool_calls", ())]
        assert not waiting and messages[-1]["role"] != "assistant"
        return messages


@pytest.fixture
def talk(upstream, tmp_path):
    service = Service(Paths.find())
    yield Talk(service, upstream, tmp_path)
    service.stop()
