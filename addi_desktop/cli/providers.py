"""models, import and export."""

import argparse
import getpass
import sys
from pathlib import Path

from addi_desktop.cli.console import Commands, command, print_json, say, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge, undo
from addi_desktop.config.transfer.write import export
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    parser = command(commands, "models", models, tr("list the models"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))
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


def _password(options: argparse.Namespace) -> str | None:
    if not options.password_stdin:
        return None
    if sys.stdin.isatty():
        return getpass.getpass(tr("Password: "))
    return sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")


def export_file(service: Service, options: argparse.Namespace) -> None:
    if password := _password(options):
        unlock_key_file(service)
    for note in export(service.home, options.file, password):
        warn(note)
    say(tr("Exported to {path}.", path=options.file))


def models(service: Service, options: argparse.Namespace) -> None:
    service.home.config.check()
    entries = service.home.describe_models()
    if options.json:
        print_json(entries)
    elif not entries:
        warn(tr("There are no models yet. Add them in the app, or with addi import."))
    else:
        width = max(len(entry["id"]) for entry in entries)
        for entry in entries:
            say("{id:{0}}  {maxInputTokens:>9,} / {maxOutputTokens:<7,}  {provider}".format(width, **entry))


def import_file(service: Service, options: argparse.Namespace) -> None:
    home, before = service.home, service.home.config.value
    incoming = [] if options.undo else read.parse(read.read_file(options.file), _password(options))
    unlock_key_file(service)
    if options.undo:
        undo(home)
        say(tr("The import was undone."))
    else:
        merge(home, incoming, options.replace)
        count = sum(len(entry.provider.models) for entry in incoming)
        say(tr("Imported. Providers: {providers}. Models: {models}.", providers=len(incoming), models=count))
    if options.replace:
        home.purge()
    for note in (note for entry in incoming for note in entry.notes):
        say(note)
    if gone := [model.public_id for _, model in before.all_models() if not home.config.value.find(model.public_id)]:
        say(tr("Removed models: {names}", names=", ".join(gone)))
    for provider in filter(home.vault.lacks_key, home.config.value.providers):
        say(tr("{name} needs its key entered on this computer.", name=provider.name))
    for problem in service.connections.problems.values():
        warn(problem)
