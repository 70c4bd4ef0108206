"""verify."""

import argparse

from addi_desktop.cli.console import Commands, command, finish, print_json, say, warn
from addi_desktop.cli.serving import unlock_key_file
from addi_desktop.i18n import tr
from addi_desktop.service import Service
from addi_desktop.verify.report import FIGURES, SOURCES, TITLES, Report

_MARKS = {"yes": "+", "no": "-", "undecided": "?", "failed": "!"}


def register(commands: Commands) -> None:
    parser = command(commands, "verify", verify, tr("test a model, and measure its limits and capabilities"))
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))
    parser.add_argument("--save", action="store_true", help=tr("save what is found, also in place of typed limits"))
    parser.add_argument("--keep-typed", action="store_true", help=tr("with --save, leave typed limits as they are"))


def verify(service: Service, options: argparse.Namespace) -> int:
    provider, model = service.home.find(options.model)
    unlock_key_file(service)
    report = finish(service, service.verify(provider, model, None, _quiet if options.json else _say_step))
    if options.json:
        print_json({"model": model.public_id, **report.as_json()})
    elif report.reachable:
        for name, title in FIGURES.items():
            if found := report.findings.get(name):
                say(f"{title}: {found.value:,} ({SOURCES[found.source]})  {found.evidence}")
        say(report.cost)
    failed = [step.detail for step in report.steps.values() if step.status == "failed"]
    for message in (*failed, *report.notes):
        warn(message)
    if options.save and report.reachable:
        _save(service, options, report)
    return int(bool(failed))


def _save(service: Service, options: argparse.Namespace, report: Report) -> None:
    """Into the model as it is now, which the app may have changed during the run."""
    service.home.refresh()
    provider, model = service.home.find(options.model)
    service.home.save_models(provider.id, [report.applied(model, replace_typed=not options.keep_typed)])
    for name, typed, found in report.conflicts(model):
        values = {"limit": FIGURES[name], "typed": typed, "found": found}
        if options.keep_typed:
            warn(tr("{limit}: kept the typed {typed:,}, though {found:,} was found.", **values))
        else:
            warn(tr("{limit}: replaced the typed {typed:,} with {found:,}.", **values))
    if not options.json:
        say(tr("Saved."))


def _say_step(report: Report) -> None:
    step = list(report.steps.values())[-1]
    if step.status != "running":
        say(f"{_MARKS[step.status]} {TITLES[step.name]}" + ("" if step.status == "failed" else f": {step.detail}"))


def _quiet(report: Report) -> None:
    pass
