"""The error that Addi shows to people."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeGuard

from addi_desktop.i18n import Phrase


class AddiError(Exception):
    """A failure with a `code` for programs and a `phrase` that tells a person the cause and what to do."""

    def __init__(self, code: str, phrase: Phrase) -> None:
        super().__init__(code, phrase)
        self.code = code
        self.phrase = phrase

    def __str__(self) -> str:
        return str(self.phrase)


class InvalidInput(AddiError, ValueError):
    """Something typed or imported cannot be used. Being a `ValueError`, it also serves in validators."""

    def __init__(self, phrase: Phrase) -> None:
        super().__init__("invalid_input", phrase)


class LogState:
    """Kept by `system.logs`."""

    #: Why the last entry did not reach the log file.
    problem: Phrase | None = None


def unexpected(error: BaseException) -> AddiError:
    """Only its type is shown, since its message could quote anything, or else the file that the system refused."""
    if names_its_file(error):
        return AddiError("internal", cannot_use(error.filename, error))
    cause = type(error).__name__
    if problem := LogState.problem:
        phrase = Phrase(
            "Addi failed unexpectedly ({cause}), and could not log the details. {problem}", cause=cause, problem=problem
        )
    else:
        phrase = Phrase("Addi failed unexpectedly ({cause}). The log has the details.", cause=cause)
    return AddiError("internal", phrase)


def names_its_file(error: BaseException) -> TypeGuard[OSError]:
    return isinstance(error, OSError) and bool(error.filename and error.strerror)


def cannot_use(path: object, error: OSError) -> Phrase:
    return Phrase("Cannot use {path}: {cause}", path=path, cause=error.strerror or error)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turns what the system says about a file into an error that names it."""
    try:
        yield
    except OSError as error:
        raise AddiError("file_error", cannot_use(path, error)) from error
