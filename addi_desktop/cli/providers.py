"""import and export."""

import argparse
import getpass
import sys
from pathlib import Path

from addi_desktop.cli.console import Commands, command, say, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.config.secrets.crypto import new_password
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge
from addi_desktop.config.transfer.undo import undo
from addi_desktop.config.transfer.write import export
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    parser = command(commands, "import", import_file, tr("import providers from a file"))
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, metavar="FILE", nargs="?")
    source.add_argument("--undo", action="store_true", help=tr("take back the last import"))
    parser.add_argument(
        "--password-stdin", action="store_true", help=tr("read the file's password from standard input")
    )
    parser.add_argument("--replace", action="store_true", help=tr("remove the providers that are not in the file"))
    parser = command(commands, "export", export_file, tr("export the providers to a file"))
    parser.add_argument("file", type=Path, metavar="FILE")
    text = tr("include the keys, encrypted with a password read from standard input")
    parser.add_argument("--password-stdin", action="store_true", help=text)


def _password(options: argparse.Namespace, new: bool = False) -> str | None:
    """A `new` one must be what it seems: nobody finds out otherwise until the backup is needed."""
    if not options.password_stdin:
        return None
    if sys.stdin.isatty():
        typed = getpass.getpass(tr("Password: "))
        if new and new_password(typed) != getpass.getpass(tr("Once more: ")):
            raise InvalidInput(Phrase("The two entries differ."))
        return typed
    line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    if new and ("\ufffd" in line or "\0" in line):
        raise InvalidInput(Phrase("The password is not UTF-8 text. Type it in a terminal instead of piping it."))
    return line


def export_file(service: Service, options: argparse.Namespace) -> None:
    if password := _password(options, new=True):
        unlock_key_file(service)
    for note in export(service.home, options.file, password):
        warn(note)
    say(tr("Exported to {path}.", path=options.file))


def import_file(service: Service, options: argparse.Namespace) -> None:
    home, before = service.home, service.home.config.value
    incoming, settings = ([], {}) if options.undo else read.parse(read.read_file(options.file), _password(options))
    unlock_key_file(service)
    if options.undo:
        notes = undo(home)
        say(tr("The import was undone."))
    else:
        notes = merge(home, incoming, options.replace, settings)
        count = sum(len(entry.provider.models) for entry in incoming)
        say(tr("Imported. Providers: {providers}. Models: {models}.", providers=len(incoming), models=count))
    after = home.config.value
    if gone := [provider.name for provider in before.providers if not after.provider(provider.id)]:
        notes.append(Phrase("Removed providers: {names}", names=", ".join(gone)))
    if gone := [model.public_id for _, model in before.all_models() if not after.find(model.public_id)]:
        notes.append(Phrase("Removed models: {names}", names=", ".join(gone)))
    for note in (*(note for entry in incoming for note in entry.notes), *notes):
        say(note)
    if notes and not options.undo:
        say(tr("Until the next import, addi import --undo takes this back, keys included."))
    service.keyring_calls.stop_waiting()
    home.vault.look_up(after.providers)
    for provider in after.providers:
        if missing := ", ".join(home.vault.missing(provider)):
            say(tr("{name} needs its key entered on this computer ({fields}).", name=provider.name, fields=missing))
    for problem in service.connections.problems.values():
        warn(problem)
