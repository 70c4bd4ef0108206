"""Opens an export: ours, those of every version of the Addi extension, and VS Code's own list of models."""

import base64
import binascii
import json
from pathlib import Path
from typing import Any, NamedTuple

from addi_desktop.config import jsonc
from addi_desktop.config.parsing import storable
from addi_desktop.config.secrets import crypto
from addi_desktop.config.store import describe
from addi_desktop.config.transfer import vscode
from addi_desktop.config.transfer.extension import Incoming, convert
from addi_desktop.config.transfer.settings import imported_settings
from addi_desktop.config.transfer.spelling import Vocabulary, number
from addi_desktop.errors import AddiError, InvalidInput, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import open_file

MAX_BYTES = 16 * 1024 * 1024
MAX_COMMENTED = 1024 * 1024
_ENVELOPE = Vocabulary(("providers", "version", "encryptionApiKey", "settings"))


class Contents(NamedTuple):
    providers: list[Incoming]
    #: By their attributes in `Settings`.
    settings: dict[str, Any]


def read_file(path: Path) -> bytes:
    with file_errors(path), open_file(path) as file:
        return file.read(MAX_BYTES + 1)


def parse(data: bytes, password: str | None = None) -> Contents:
    """Raises `password_needed` if there is none. An empty one leaves out the keys of a 1.x export."""
    if len(data) > MAX_BYTES:
        raise InvalidInput(Phrase("The file is larger than {size} MB.", size=MAX_BYTES >> 20))
    try:
        value = storable(_unwrap(data.decode(json.detect_encoding(data)).strip(), password))
        records = _records(value, password)
        settings = imported_settings(_ENVELOPE.fields(value).get("settings", {})) if isinstance(value, dict) else {}
    except binascii.Error:
        raise InvalidInput(Phrase("The file is damaged or cut short.")) from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(Phrase("The file cannot be imported: {cause}.", cause=describe(error))) from None
    return Contents(vscode.convert_groups(records) if vscode.has_groups(records) else convert(records), settings)


def is_encrypted(data: bytes) -> bool:
    """Whether all of it or its keys are, even if it is damaged or too large."""
    try:
        parse(data[:MAX_BYTES])
    except AddiError as error:
        return error.code == "password_needed"
    return False


def _unwrap(text: str, password: str | None) -> Any:
    if text.startswith("```"):  # Copied from a chat or a wiki.
        text = text.partition("\n")[2].removesuffix("```").strip()
    if not text:
        raise InvalidInput(Phrase("it is empty"))
    if text.startswith(crypto.PREFIX.decode()):
        return json.loads(crypto.decrypt(text.encode(), _given(password)))
    if text.startswith("aes:"):
        password = _given(password)
        try:
            envelope = json.loads(base64.b64decode(text[4:]))
            salt, nonce, data, tag = (base64.b64decode(envelope[name]) for name in ("salt", "iv", "data", "tag"))
        except (ValueError, LookupError, TypeError):
            raise crypto.wrong_password() from None
        return json.loads(crypto.decrypt_extension(salt, nonce, data + tag, password, "sha256"))
    try:
        return json.loads(base64.b64decode(text[4:]) if text.startswith("b64:") else text)
    except json.JSONDecodeError:
        # VS Code's file may have comments. That parser is far slower, so it only gets a file of a likely size.
        if len(text) > MAX_COMMENTED or not (root := jsonc.parse(text)):
            raise
        return root.value


def _records(value: Any, password: str | None) -> list[Any]:
    if isinstance(value, list):
        return value
    value = _ENVELOPE.fields(value) if isinstance(value, dict) else {}
    if not isinstance(records := value.get("providers"), list):
        raise InvalidInput(Phrase("it holds no list of providers"))
    if number(value.get("version", 1)) != 1:
        raise InvalidInput(Phrase("it is from a newer Addi"))
    if (sealed := value.get("encryptionApiKey")) and password != "":
        raw = base64.b64decode(str(sealed))
        keys = json.loads(crypto.decrypt_extension(raw[:16], raw[16:28], raw[28:], _given(password), "sha512"))
        for record in records if isinstance(keys, dict) else ():
            if isinstance(record, dict) and (key := keys.get(str(record.get("id")))):
                record["apiKey"] = key
    return records


def _given(password: str | None) -> str:
    if password is None:
        raise AddiError("password_needed", Phrase("The file is encrypted. Give its password with --password-stdin."))
    return password
