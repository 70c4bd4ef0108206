"""models."""

import argparse
from typing import Any

from addi_desktop.cli.console import Commands, command, print_json, say, warn
from addi_desktop.config.home import Home
from addi_desktop.config.types import INPUT, OUTPUT, THINKING, TOOLS, VISION
from addi_desktop.config.unticked import Unticked, answer, unticked
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service
from addi_desktop.verify.report import SOURCES

_ABILITIES = {TOOLS: Phrase("Tools"), VISION: Phrase("Vision"), THINKING: Phrase("Thinking")}


def register(commands: Commands) -> None:
    choice = command(commands, "models", models, tr("list the models")).add_mutually_exclusive_group()
    choice.add_argument("--json", action="store_true", help=tr("print JSON"))
    text = tr("tick what the catalogue offers, for all models or only these")
    choice.add_argument("--accept", nargs="*", metavar="MODEL", help=text)
    choice.add_argument("--decline", action="store_true", help=tr("tick nothing that the catalogue offers"))


def models(service: Service, options: argparse.Namespace) -> None:
    home = service.home
    home.config.check()
    if options.decline or options.accept is not None:
        _answer(home, options)
        for problem in service.connections.problems.values():
            warn(problem)
        return
    service.keyring_calls.stop_waiting()  # A list is not worth waiting for a password.
    home.vault.look_up(home.config.value.providers)
    entries = home.knowledge.describe_models()
    for entry, (provider, model) in zip(entries, home.config.value.offered_models(), strict=True):
        entry["needsKey"] = bool(home.vault.missing(provider, model))
    if off := [provider.name for provider in home.config.value.providers if not provider.enabled]:
        warn(tr("Switched off, and not listed: {names}", names=", ".join(off)))
    if options.json:
        print_json(entries)
    elif not (entries or off):
        warn(tr("There are no models yet. Add them in the app, or with addi import."))
    else:
        width = max(len(entry["id"]) for entry in entries) if entries else 0
        for entry in entries:
            line = "{id:{0}}  {maxInputTokens:>9,} / {maxOutputTokens:<7,}  {provider}".format(width, **entry)
            line += f"  ({tr('needs key')})" if entry["needsKey"] else ""
            say(f"{line}  {_sources(entry)}")
        if offered := unticked(home):
            warn(tr("The catalogue knows of vision or thinking in models where it is not ticked."))
            for box in offered:
                warn(f"  {_named(box)}")
            warn(tr("Answer with addi models --accept [MODEL…] or addi models --decline."))


def _sources(entry: dict[str, Any]) -> str:
    """The limits' sources, then each ability with its own."""
    sources = {name: str(SOURCES[source]) for name, source in entry["sources"].items()}
    limits = " / ".join(dict.fromkeys((sources[INPUT], sources[OUTPUT])))
    abilities = (f"{title}: {sources[name]}" for name, title in _ABILITIES.items() if entry[name])
    return f"[{', '.join((tr('Limits') + f': {limits}', *abilities))}]"


def _answer(home: Home, options: argparse.Namespace) -> None:
    offered, named = unticked(home), {home.find(name)[1].public_id for name in options.accept or ()}
    accepted = {box for box in offered if not options.decline and (not named or box.public_id in named)}
    if not offered:
        say(tr("The catalogue has nothing to offer for these models."))
        return
    answer(home, offered, accepted)
    for box in offered:
        say(tr("Ticked: {box}", box=_named(box)) if box in accepted else tr("Left unticked: {box}", box=_named(box)))


def _named(box: Unticked) -> str:
    return f"{box.public_id} · {_ABILITIES[box.tick]}"
