"""What the commands share."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from typing import TypeAlias

from addi_desktop.config.masking import scrub
from addi_desktop.service import Service

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler = Callable[[Service, argparse.Namespace], int | None]


def command(commands: Commands, name: str, run: Handler, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def plain(text: object) -> str:
    """Without the control characters that would let a provider's text drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", str(text))


def say(message: object) -> None:
    print(plain(message))


def warn(message: object) -> None:
    print(plain(scrub(str(message))), file=sys.stderr)


def print_json(value: object) -> None:
    """In ASCII, which is valid JSON whatever the console's encoding."""
    print(json.dumps(value, indent=2))
