"""catalog update."""

import argparse
from pathlib import Path

from addi_desktop.catalog.store import SOURCE_URL
from addi_desktop.cli.console import Commands, command, finish, say, warn
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    summary = tr("manage the catalogue of public providers and models")
    group = commands.add_parser("catalog", help=summary, description=summary)
    actions = group.add_subparsers(title=tr("commands"), metavar="COMMAND", required=True)
    parser = command(actions, "update", update, tr("replace the catalogue with the one at {url}", url=SOURCE_URL))
    parser.add_argument("file", type=Path, metavar="FILE", nargs="?", help=tr("a copy of that file, to use instead"))


def update(service: Service, options: argparse.Namespace) -> None:
    catalog = finish(service, service.update_catalog(options.file))
    say(tr("The catalogue was updated."))
    say(tr("Date: {date}. Providers: {count}.", date=catalog.date, count=len(catalog.providers)))
    for problem in service.connections.problems.values():
        warn(problem)
