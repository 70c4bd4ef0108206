"""tools and mcp."""

import argparse
import sys
from pathlib import Path

from addi_desktop.cli.console import Commands, command, finish, plain, say, warn
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    summary = tr("list, check and run YAML tools, with the current folder as workspace")
    group = commands.add_parser("tools", help=summary, description=summary)
    actions = group.add_subparsers(title=tr("commands"), metavar="COMMAND", required=True)
    command(actions, "list", list_tools, tr("list the tools, and why any is not served"))
    checking = command(actions, "check", check, tr("show a tool file's errors and warnings"))
    running = command(actions, "run", run, tr("run a tool file and print its output"))
    approving = command(actions, "approve", approve, tr("confirm that a read-only tool may run without asking"))
    for parser in (checking, running, approving):
        parser.add_argument("file", type=Path, metavar="FILE", help=tr("the tool's YAML file"))
    running.add_argument(
        "--input", type=pair, action="append", default=[], metavar="NAME=VALUE", help=tr("an input's value")
    )
    trusting = command(actions, "trust", trust, tr("let a workspace's tools be served"))
    trusting.add_argument(
        "folder", type=Path, nargs="?", default=Path(), metavar="DIR", help=tr("default: the current folder")
    )
    for parser in (approving, trusting):
        parser.add_argument("--revoke", action="store_true", help=tr("take it back"))
    parser = command(commands, "mcp", mcp, tr("serve MCP on standard input and output"))
    parser.add_argument("--workspace", type=Path, metavar="DIR", help=tr("trust and serve this folder for this run"))


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(tr("write it as NAME=VALUE"))
    return name, value


def list_tools(service: Service, _options: argparse.Namespace) -> None:
    from addi_desktop.tools.discovery import Source

    registry = service.registry
    if registry.state.problem:
        warn(registry.state.problem)
    listings = registry.listings([Path.cwd().resolve()])
    for item in listings:
        file = item.file
        summary = file.action.description.partition("\n")[0] if file.action else ""
        is_off = file.action and not registry.is_on(registry.tool_of(file), "mcp")
        notes = (summary, item.obstacle, tr("Switched off for MCP.") if is_off else "")
        say("\n    ".join([f"{file.name}  {file.path}", *filter(None, notes)]))
    if not all(item.trusted for item in listings):
        say(tr("To serve this folder's tools, read them and then run: addi tools trust"))
    if not listings:
        say(
            tr(
                "There are no tools yet. Put a YAML file in {path}, or in .addi/public here.",
                path=Source("global").folder,
            )
        )


def check(_service: Service, options: argparse.Namespace) -> int:
    from addi_desktop.tools.actions import checker
    from addi_desktop.tools.actions.document import read_bytes

    problems = checker.check(read_bytes(options.file), Path.cwd())
    for problem in problems:
        (warn if problem.is_error else say)(f"{options.file}: {problem}")
    if not (failed := any(problem.is_error for problem in problems)):
        path = options.file
        say(tr("{path} can be run, with these warnings.", path=path) if problems else tr("{path} is valid.", path=path))
    return failed


def run(service: Service, options: argparse.Namespace) -> int:
    """Naming a file is consent to run it, so the folder needs no lasting trust."""
    from addi_desktop.tools.discovery import Source, ToolFile
    from addi_desktop.tools.types import ToolContext

    registry = service.registry
    tool = registry.tool_of(ToolFile.read(options.file.resolve(), Source("global")))
    context = ToolContext(registry.workspaces.trust_for_this_run(Path.cwd()))
    result = finish(service, registry.call(tool, dict(options.input), context))
    stream = sys.stderr if result.is_error else sys.stdout
    text = result.text.removesuffix("\n")
    if stream.isatty():
        print(plain(text), file=stream)
    else:  # Another program gets it as the tool wrote it, whatever the locale.
        stream.buffer.write(f"{text}\n".encode(errors="replace"))
    return result.is_error


def trust(service: Service, options: argparse.Namespace) -> None:
    folder = service.registry.workspaces.set_trusted(options.folder.resolve(), not options.revoke)
    say(tr("{path} is no longer trusted.", path=folder) if options.revoke else tr("{path} is trusted.", path=folder))


def approve(service: Service, options: argparse.Namespace) -> None:
    from addi_desktop.tools.discovery import Source, ToolFile

    file = ToolFile.read(options.file.resolve(), Source("global"))
    if not (options.revoke or file.require().read_only):
        unclaimed = Phrase("{path} does not say read-only: true.", path=options.file)
        raise AddiError("not_read_only", file.require().objection or unclaimed)
    service.registry.approve_read_only(file, not options.revoke)
    if options.revoke:
        say(tr("{name} asks before it runs.", name=file.name))
    else:
        say(tr("{name} may run without asking, until its file changes.", name=file.name))


def mcp(service: Service, options: argparse.Namespace) -> None:
    from addi_desktop.server.mcp.transports import serve_stdio

    workspace = options.workspace and service.registry.workspaces.trust_for_this_run(options.workspace)
    finish(service, serve_stdio(service.registry, workspace))
