"""The `addi` command. Each module adds its commands with `register`. Only plain `addi` loads Qt."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from addi_desktop import __version__, i18n
from addi_desktop.cli import ask, catalog, editors, models, providers, serving, tools, usage, verify
from addi_desktop.cli.console import warn
from addi_desktop.config.secrets.waiting import NO_ANSWER
from addi_desktop.errors import AddiError, unexpected
from addi_desktop.i18n import tr
from addi_desktop.service import Service
from addi_desktop.system import logs
from addi_desktop.system.paths import Paths
from addi_desktop.system.text import configure_output

log = logging.getLogger(__name__)


def _home_parser() -> argparse.ArgumentParser:
    """Read first, because the home folder has the language that the other options are described in."""
    home = argparse.ArgumentParser("addi", add_help=False, allow_abbrev=False)
    home.add_argument("--home", metavar="DIR", help=tr("keep everything in this folder, as ADDI_HOME does"))
    return home


def parser() -> argparse.ArgumentParser:
    description = tr("Any model from any provider in VS Code's Copilot Chat. With no command, opens the app.")
    root = argparse.ArgumentParser("addi", description=description, parents=[_home_parser()])
    root.add_argument("--version", action="version", version=__version__, help=tr("print the version"))
    root.set_defaults(run=serving.launch)
    commands = root.add_subparsers(title=tr("commands"), metavar="COMMAND")
    for module in (serving, models, providers, catalog, verify, editors, tools, ask, usage):
        module.register(commands)
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    configure_output()
    i18n.set_language("system")
    if home := _home_parser().parse_known_args(arguments)[0].home:
        os.environ["ADDI_HOME"] = home
    try:
        paths = Paths.find()
        logs.start_logging(paths.log_file)
        service = Service(paths)
        service.keyring_calls.listeners.append(lambda: warn(NO_ANSWER) if service.keyring_calls.is_blocked else None)
        try:
            options = parser().parse_args(arguments)
            return int(options.run(service, options) or 0)
        finally:
            service.stop()
    except AddiError as error:
        warn(error)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None
    except Exception as error:
        log.exception("A command failed unexpectedly")
        warn(unexpected(error))
    return 1
