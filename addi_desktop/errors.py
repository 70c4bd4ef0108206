"""The error that Addi shows to people."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def unexpected(error: BaseException) -> AddiError:
    """Only its type is shown: its message could quote anything."""
    phrase = Phrase("Addi failed unexpectedly ({cause}). The log has the details.", cause=type(error).__name__)
    return AddiError("internal", phrase)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turns what the system says about a file into an error that names it."""
    try:
        yield
    except OSError as error:
        phrase = Phrase("Cannot use {path}: {cause}", path=path, cause=error.strerror or error)
        raise AddiError("file_error", phrase) from error
