"""models and import."""

import argparse
from pathlib import Path

from addi_desktop.cli.console import Commands, command, print_json, say, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.config.exchange import read
from addi_desktop.config.exchange.merge import merge
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    parser = command(commands, "models", models, tr("list the models"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))
    parser = command(commands, "import", import_file, tr("import providers from a file"))
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--replace", action="store_true", help=tr("remove the providers that are not in the file"))


def models(service: Service, options: argparse.Namespace) -> None:
    service.catalog.config.check()
    entries = service.catalog.describe_models()
    if options.json:
        print_json(entries)
    elif not entries:
        warn(tr("There are no models yet. Add them in the app, or with addi import."))
    else:
        width = max(len(entry["id"]) for entry in entries)
        for entry in entries:
            say("{id:{0}}  {maxInputTokens:>9,} / {maxOutputTokens:<7,}  {provider}".format(width, **entry))


def import_file(service: Service, options: argparse.Namespace) -> None:
    incoming = read.parse(read.read_file(options.file))
    unlock_key_file(service)
    merge(service.catalog, incoming, options.replace)
    count = sum(len(entry.provider.models) for entry in incoming)
    say(tr("Imported. Providers: {providers}. Models: {models}.", providers=len(incoming), models=count))
    for entry in incoming:
        for note in entry.notes:
            say(note)
        saved = service.catalog.config.value.provider(entry.provider.id)
        if saved and service.catalog.vault.lacks_key(saved):
            say(tr("{name} needs its key entered on this computer.", name=saved.name))
    for problem in service.connections.problems.values():
        warn(problem)
