"""connect and disconnect."""

import argparse
from collections.abc import Callable
from pathlib import Path

from addi_desktop.cli.console import Commands, command, say, warn
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    adding = command(commands, "connect", connect, tr("add Addi to VS Code"))
    adding.add_argument("--replace", action="store_true", help=tr("replace another installation's Addi entry"))
    for parser in (adding, command(commands, "disconnect", disconnect, tr("remove Addi from VS Code"))):
        text = tr("the folder that holds settings.json (default: every installation found)")
        parser.add_argument("--user-dir", type=Path, metavar="DIR", help=text)


def connect(service: Service, options: argparse.Namespace) -> int:
    def act(folder: Path) -> str:
        service.connections.problems.clear()
        service.connections.connect(folder, options.replace)
        for problem in service.connections.problems.values():
            warn(problem)
        return tr("Connected {path}. In VS Code, run Reload Window.", path=folder)

    if not (options.user_dir or service.connections.editors()):
        raise AddiError("no_editor", Phrase("No VS Code was found. Start it once, or name its folder with --user-dir."))
    return _for_each(service, options, act)


def disconnect(service: Service, options: argparse.Namespace) -> int:
    def act(folder: Path) -> str:
        removed = service.connections.disconnect(folder)
        return tr("Disconnected {path}.", path=folder) if removed else tr("{path} was not connected.", path=folder)

    return _for_each(service, options, act)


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
