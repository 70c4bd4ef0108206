"""Opens an exported file."""

import json
from pathlib import Path

from addi_desktop.config.exchange.extension import Incoming, convert
from addi_desktop.config.store import describe
from addi_desktop.errors import InvalidInput, file_errors
from addi_desktop.i18n import Phrase

MAX_BYTES = 16 * 1024 * 1024


def read_file(path: Path) -> bytes:
    with file_errors(path), path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def parse(data: bytes) -> list[Incoming]:
    if len(data) > MAX_BYTES:
        raise InvalidInput(Phrase("The file is larger than {size} MB.", size=MAX_BYTES >> 20))
    try:
        records = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(Phrase("The file cannot be imported: {cause}.", cause=describe(error))) from None
    if not isinstance(records, list):
        raise InvalidInput(Phrase("The file holds no list of providers."))
    return convert(records)
