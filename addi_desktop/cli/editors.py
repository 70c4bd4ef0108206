"""connect, disconnect and extension."""

import argparse
from collections.abc import Callable
from pathlib import Path

from addi_desktop.cli.console import Commands, command, say, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.clients.terminal.agent import TerminalAgent
from addi_desktop.clients.terminal.connections import AGENTS
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    adding = command(commands, "connect", connect, tr("add Addi to VS Code, or to a terminal agent"))
    adding.add_argument("--replace", action="store_true", help=tr("replace another installation's Addi entry"))
    adding.add_argument(
        "--model", default="", metavar="ID", help=tr("the agent's model (default: its present one, or the first)")
    )
    for parser in (
        adding,
        command(commands, "disconnect", disconnect, tr("remove Addi from VS Code, or from a terminal agent")),
    ):
        target = parser.add_mutually_exclusive_group()
        target.add_argument("--client", type=str.lower, choices=AGENTS, help=tr("this agent, and not VS Code"))
        text = tr("the folder that holds settings.json (default: every installation found)")
        target.add_argument("--user-dir", type=Path, metavar="DIR", help=text)
    parser = command(commands, "extension", extension, tr("write the companion extension for VS Code"))
    parser.add_argument("file", type=Path, metavar="FILE.vsix")


def extension(service: Service, options: argparse.Namespace) -> None:
    service.extensions.write(file := options.file.expanduser())
    say(tr("Wrote {path}. In VS Code, run “Extensions: Install from VSIX”.", path=file))


def connect(service: Service, options: argparse.Namespace) -> int:
    def act(folder: Path) -> str:
        service.connections.problems.clear()
        service.connections.connect(folder, options.replace)
        for problem in service.connections.problems.values():
            warn(problem)
        return tr("Connected {path}. In VS Code, run Reload Window.", path=folder)

    if options.client:
        return _connect_agent(service, AGENTS[options.client], options)
    if options.model:
        raise InvalidInput(Phrase("--model needs --client. In VS Code, pick the model in Chat."))
    if not (options.user_dir or service.connections.editors()):
        raise AddiError("no_editor", Phrase("No VS Code was found. Start it once, or name its folder with --user-dir."))
    return _for_each(service, options, act)


def disconnect(service: Service, options: argparse.Namespace) -> int:
    def act(folder: Path) -> str:
        removed = service.connections.disconnect(folder)
        return tr("Disconnected {path}.", path=folder) if removed else tr("{path} was not connected.", path=folder)

    if options.client:
        return _disconnect_agent(service, AGENTS[options.client])
    return _for_each(service, options, act)


def _connect_agent(service: Service, agent: TerminalAgent, options: argparse.Namespace) -> int:
    _with_keys(service, lambda: service.agents.connect(agent, options.model.strip(), options.replace))
    model = service.agents.connected[agent].model
    say(tr("Connected {name}, with {model}. Restart it if it is running.", name=agent.title, model=model))
    if not service.instance.running():
        say(tr("It works only while Addi runs. Start Addi with addi, or addi serve."))
    return 0


def _disconnect_agent(service: Service, agent: TerminalAgent) -> int:
    if agent not in service.agents.connected:
        service.agents.store.check()
        say(tr("{path} was not connected.", path=agent.title))
        return 0
    _with_keys(service, lambda: service.agents.disconnect(agent))
    say(tr("Disconnected {path}.", path=agent.title))
    return 0


def _with_keys(service: Service, work: Callable[[], list[AddiError]]) -> None:
    """Asks for the key file's passphrase only if that turns out to be needed."""
    try:
        notes = work()
    except AddiError as error:
        if error.code != "key_file_locked":
            raise
        unlock_key_file(service)
        notes = work()
    for note in notes:
        warn(note)


def _for_each(service: Service, options: argparse.Namespace, act: Callable[[Path], str]) -> int:
    """One editor's failure does not keep the others waiting."""
    failed = False
    for folder in [options.user_dir] if options.user_dir else [e.folder for e in service.connections.editors()]:
        try:
            say(act(folder))
        except AddiError as error:
            warn(error)
            failed = True
    return failed
