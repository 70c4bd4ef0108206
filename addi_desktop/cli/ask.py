"""ask."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from addi_desktop.cli.console import Commands, command, finish, plain, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service

if TYPE_CHECKING:
    from addi_desktop.agent.chat_log import News


def register(commands: Commands) -> None:
    parser = command(commands, "ask", ask, tr("run one agent turn; what needs an approval is declined"))
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("prompt", metavar="PROMPT", help=tr("the task, or - to read it from standard input"))
    text = tr("the folder to work in (default: the current one)")
    parser.add_argument("--workspace", type=Path, default=Path(), metavar="DIR", help=text)
    parser.add_argument("--allow-write", action="store_true", help=tr("let the model change files in the workspace"))


def ask(service: Service, options: argparse.Namespace) -> None:
    """The model's text goes to standard output, and its calls to standard error."""
    from addi_desktop.agent.chat import Chat, ChatEntry, Header
    from addi_desktop.agent.conversation import Conversation
    from addi_desktop.companion.relayed import RelayedWindows
    from addi_desktop.llm.events import Text, ToolCall
    from addi_desktop.tools.builtin.editor import EditorView

    def show(news: "News") -> None:
        if isinstance(news, Text):
            print(plain(news.text), end="", flush=True)
        elif isinstance(news, ToolCall):
            warn(f"> {news.name} {news.arguments[:200]}")
        elif isinstance(news, ChatEntry):
            if news.role == "assistant" and news.text and not news.text.endswith("\n"):
                print()
            elif news.role == "tool" and news.is_error:
                warn("  " + news.text.partition("\n")[0][:200])
            elif news.role == "notice" and not news.is_error:
                warn(news.text)

    prompt = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if options.prompt == "-" else options.prompt
    if not (prompt := prompt.encode(errors="replace").decode().strip()):
        raise InvalidInput(Phrase("The prompt is empty."))
    service.home.config.check()
    unlock_key_file(service)
    header = Header(model=options.model.strip(), workspace=options.workspace.expanduser().resolve())
    conversation = Conversation(service.agent, Chat(header), show, saved=False)
    conversation.session.may_write = options.allow_write
    conversation.session.editor = EditorView(RelayedWindows(service.home).ask)
    try:
        finish(service, conversation.send(prompt, focus="live"))
    finally:
        service.submit(conversation.stop()).result()
