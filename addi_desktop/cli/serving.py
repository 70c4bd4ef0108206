"""addi, serve, status and token."""

import argparse
import getpass
import sys
from concurrent.futures import Future
from itertools import chain
from pathlib import Path
from typing import Any

from addi_desktop.cli.console import Commands, command, print_json, say, wait_for, warn
from addi_desktop.clients.terminal.connections import AgentStatus
from addi_desktop.config.home import Home
from addi_desktop.config.types import Provider
from addi_desktop.errors import AddiError
from addi_desktop.gui import system_libraries
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.routing.condition import Condition, condition_of, trouble_text
from addi_desktop.quick_token import as_printed, print_from
from addi_desktop.service import Service
from addi_desktop.system import logs
from addi_desktop.system.files import read_file
from addi_desktop.system.signals import on_ending


def register(commands: Commands) -> None:
    parser = command(commands, "serve", serve, tr("serve without a window"))
    parser.add_argument("--port", type=port, metavar="N", help=tr("the port to use from now on"))
    text = tr("trust and serve this folder for this run")
    parser.add_argument("--workspace", type=Path, action="append", default=[], metavar="DIR", help=text)
    parser = command(commands, "status", status, tr("show whether Addi runs, and where"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))
    parser = command(commands, "token", token, tr("print the local token"))
    parser.add_argument("--headers", action="store_true", help=tr("print it as HTTP headers, in JSON"))
    parser.add_argument("--state", type=Path, metavar="DIR", help=tr("print the token that this state folder has"))


def port(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(tr("a port is a number up to 65535"))
    return int(text)


def launch(service: Service, options: argparse.Namespace) -> int | None:
    if (running := service.instance.running()) and running.window:
        service.instance.knock("window")
        return None
    if obstacle := system_libraries.obstacle():
        warn(obstacle)
        warn(tr("Addi serves without a window."))
        return serve(service, argparse.Namespace(port=None, workspace=[]))
    from addi_desktop.gui.app import run

    return run(service)


def serve(service: Service, options: argparse.Namespace) -> int | None:
    stop, home = Future[None](), service.home
    home.state.check()
    if home.config.problem and not home.config.last_good.exists():
        home.config.check()
    for folder in options.workspace:
        service.registry.workspaces.trust_for_this_run(folder)
    unlock_key_file(service)
    on_ending(lambda: None if stop.done() else stop.set_result(None))
    logs.show_failures(warn)
    service.start(options.port)
    reported: set[str] = set()

    def report() -> None:
        notices = (service.host.moved, home.config.problem, *_conflicts(home), *service.client_problems)
        for notice in {str(notice) for notice in notices if notice} - reported:
            reported.add(notice)
            warn(notice)

    service.listeners.append(report)
    report()
    say(tr("Serving on {url}", url=service.host.url))
    wait_for(stop)
    return None


def _conflicts(home: Home) -> list[str]:
    return [
        tr(
            "{field} was changed on two computers at once. Choose a value in Addi's window, or set a new one.",
            field=" › ".join(chain(*conflict.names(home.config.value))),
        )
        for conflict in home.config.conflicts()
    ]


def unlock_key_file(service: Service) -> None:
    key_file = service.home.vault.key_file
    if key_file.is_locked and sys.stdin and sys.stdin.isatty():
        key_file.unlock(getpass.getpass(tr("Passphrase of the key file: ")))


def status(service: Service, options: argparse.Namespace) -> None:
    if running := service.instance.running():
        service.instance.wait_until_started()
        service.home.refresh()
    state = service.home.state.value
    if problem := service.home.state.problem or service.home.config.problem:
        warn(problem)
    for conflict in _conflicts(service.home):
        warn(conflict)
    home = service.home
    conditions = [(p, condition_of(home, service.health, p, running)) for p in home.config.value.providers]
    agents = service.agents.statuses()
    if options.json:
        where = {"url": state.url, "port": state.port, "config": str(home.config.path), "editors": state.editors}
        providers = [_health_fields(*pair) for pair in conditions]
        clients = [_client_fields(agent) for agent in agents]
        process = {"running": bool(running), "pid": running and running.pid}
        print_json({**process, **where, "providers": providers, "clients": clients})
        return
    if running:
        say(tr("Addi is running at {url} (process {pid}).", url=state.url, pid=running.pid))
    else:
        say(tr("Addi is not running. It will serve at {url}.", url=state.url))
    for agent in agents:
        say(tr("{name}: {state}", name=agent.agent.title, state=_client_text(agent)))
    for provider, condition in conditions:
        lines = [trouble_text(rest) for rest in condition.troubles]
        text = lines.pop() if len(lines) == 1 and condition.state != "partial" else condition.text
        say("\n  ".join([tr("{name}: {state}", name=" ".join(provider.name.split()), state=text), *lines]))


def _client_text(status: AgentStatus) -> str:
    if status.state == "connected":
        return tr("Connected, with {model}", model=status.model) if status.model else tr("Connected")
    return str(status.problem or tr("Not connected"))


def _client_fields(status: AgentStatus) -> dict[str, Any]:
    fields = {"name": status.agent.name, "state": status.state, "model": status.model or None}
    return fields | {"file": str(status.file), "problem": status.problem and str(status.problem)}


def _health_fields(provider: Provider, condition: Condition) -> dict[str, Any]:
    troubles = [
        {
            "cause": rest.cause,
            "words": rest.words,
            "model": rest.model or None,
            "key": rest.key_name or None,
            "since": round(rest.since),
            "restingUntil": None if rest.is_over else round(rest.until),
        }
        for rest in condition.troubles
    ]
    return {"id": provider.id, "name": provider.name, "state": condition.state, "troubles": troubles}


def token(service: Service, options: argparse.Namespace) -> None:
    """`__main__` answers sooner, where it can."""
    if not options.state:
        service.home.state.check()
        say(as_printed(service.home.state.value.token, options.headers))
    elif not print_from(options.state, options.headers, read_file):
        raise AddiError("no_token", Phrase("{path} has no token. Start Addi, and press Connect.", path=options.state))
