"""What the commands share."""

import argparse
import json
import re
import signal
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from addi_desktop.masking import scrub
from addi_desktop.service import Service
from addi_desktop.system.signals import ending_signals, wakeup_sockets

T = TypeVar("T")
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler = Callable[[Service, argparse.Namespace], int | None]


def command(commands: Commands, name: str, run: Handler, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def finish(service: Service, work: Coroutine[Any, Any, T]) -> T:
    """Runs work on the service's loop. Being told to end does as Ctrl+C does, so that the service can clean up."""
    previous = {number: signal.signal(number, signal.default_int_handler) for number in ending_signals()}
    try:
        return wait_for(service.submit(work))
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def wait_for(future: Future[T]) -> T:
    """Unlike `future.result`, it lets signals through."""

    def wake(_future: object) -> None:
        with suppress(OSError):
            writer.send(b"\0")

    with wakeup_sockets() as (reader, writer):
        future.add_done_callback(wake)
        while not future.done():
            reader.recv(64)
    return future.result()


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
