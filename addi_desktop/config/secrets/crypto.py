"""Encryption under a passphrase: scrypt, then AES-256-GCM."""

import base64
import hashlib
import os
import unicodedata
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase

#: The prefix names the whole scheme, costs included, so that a file cannot ask for more memory.
PREFIX = b"addi1:"
MIN_PASSWORD = 8


def new_password(typed: str) -> str:
    if len(unicodedata.normalize("NFC", typed)) < MIN_PASSWORD:
        raise InvalidInput(Phrase("The password is too short. Use at least {count} characters.", count=MIN_PASSWORD))
    return typed


def encrypt(data: bytes, passphrase: str, like: bytes | None = None) -> bytes:
    """`like` is an earlier result whose salt is used again, which saves deriving the key anew."""
    salt = base64.b64decode(like.removeprefix(PREFIX))[:16] if like else os.urandom(16)
    nonce = os.urandom(12)
    return PREFIX + base64.b64encode(salt + nonce + _cipher(passphrase, salt).encrypt(nonce, data, PREFIX)) + b"\n"


def decrypt(sealed: bytes, passphrase: str) -> bytes:
    try:
        raw = base64.b64decode(sealed.removeprefix(PREFIX))
        return _cipher(passphrase, raw[:16]).decrypt(raw[16:28], raw[28:], PREFIX)
    except (InvalidTag, ValueError):
        raise wrong_password() from None


def decrypt_extension(salt: bytes, nonce: bytes, data: bytes, password: str, digest: str) -> bytes:
    """The Addi extension's scheme: PBKDF2, then AES-256-GCM. `data` ends with the tag."""
    try:
        return AESGCM(hashlib.pbkdf2_hmac(digest, password.encode(), salt, 100_000, 32)).decrypt(nonce, data, None)
    except (InvalidTag, ValueError):
        raise wrong_password() from None


def wrong_password() -> AddiError:
    return AddiError("wrong_password", Phrase("The password is wrong, or the file is damaged."))


@lru_cache(maxsize=2)
def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    return AESGCM(Scrypt(salt, 32, n=2**17, r=8, p=1).derive(unicodedata.normalize("NFC", passphrase).encode()))
