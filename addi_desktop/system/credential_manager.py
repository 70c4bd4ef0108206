"""Values of any size in Windows' Credential Manager.

The keyring library cannot be used for this: it keeps a copy of a value that it replaces, and Windows refuses a
credential of over 2,560 bytes. Here a value is a head, and as many further pieces as it needs. The pieces of a new
value are written beside the old one's, and then the head names them, so that a crash leaves one or the other.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from typing import Any

#: In one credential, which holds UTF-16.
MOST_CHARACTERS = 1280
_SIDES, _DIGEST_LENGTH, _NOT_FOUND = "ab", 16, 1168


class CredentialManager:
    """Calls block, and raise the system's errors as they are."""

    def __init__(self, persist: int) -> None:
        from win32ctypes.pywin32 import pywintypes, win32cred

        self._system, self._error, self._persist = win32cred, pywintypes.error, persist

    def get(self, service: str, name: str) -> str | None:
        target, earlier = _target(service, name), None
        while (head := self._text(target)) and head != earlier:  # Another process may be replacing it.
            side, digest, start = head.split(" ", 2)
            if _digest(value := start + "".join(self._pieces(target, side))) == digest:
                return value
            earlier = head
        return None if head else self._get_by_keyring(service, name)

    def put(self, service: str, name: str, value: str | None) -> None:
        target, side = _target(service, name), ""
        if value is not None:
            side = _SIDES[(self._text(target) or "").startswith(_SIDES[0])]
            self._delete_pieces(target, side)
            text, size = f"{side} {_digest(value)} {value}", MOST_CHARACTERS // (1 if value.isascii() else 2)
            for number, at in enumerate(range(size, len(text), size), 1):
                self._write(f"{target} {side}{number}", name, text[at : at + size])
            self._write(target, name, text[:size])
        for old in reversed(self._by_keyring(service, name)):
            self._delete(old)
        if value is None and self._read(target):
            self._delete(target)
        for other in _SIDES.replace(side, ""):
            self._delete_pieces(target, other)

    def _get_by_keyring(self, service: str, name: str) -> str | None:
        """A replaced value that the library kept goes now, since its successor may never be saved again."""
        targets = self._by_keyring(service, name)
        value = self._text(targets[0]) if targets else None
        with suppress(self._error):
            if targets[1:] and self._text(targets[1]) != value:
                self._delete(targets[1])
        return value

    def _by_keyring(self, service: str, name: str) -> list[str]:
        """Where the keyring library put it for 0.1.0. If it is in both places, the second has a replaced value."""
        targets = (service, f"{name}@{service}")
        return [target for target in targets if (self._read(target) or {}).get("UserName") == name]

    def _pieces(self, target: str, side: str) -> Iterator[str]:
        return takewhile(bool, (self._text(f"{target} {side}{number}") or "" for number in count(1)))

    def _delete_pieces(self, target: str, side: str) -> None:
        """From the last, so that those which a crash leaves can be found."""
        for number in range(len(list(self._pieces(target, side))), 0, -1):
            self._delete(f"{target} {side}{number}")

    def _text(self, target: str) -> str | None:
        found = self._read(target)
        return str(found["CredentialBlob"], "utf-16-le") if found else None

    def _read(self, target: str) -> dict[str, Any] | None:
        try:
            return dict(self._system.CredRead(TargetName=target, Type=self._system.CRED_TYPE_GENERIC))
        except self._error as error:
            if error.winerror != _NOT_FOUND:
                raise
        return None

    def _write(self, target: str, name: str, text: str) -> None:
        kind = {"Type": self._system.CRED_TYPE_GENERIC, "Persist": self._persist}
        self._system.CredWrite(kind | {"TargetName": target, "UserName": name[:200], "CredentialBlob": text}, 0)

    def _delete(self, target: str) -> None:
        try:
            self._system.CredDelete(TargetName=target, Type=self._system.CRED_TYPE_GENERIC)
        except self._error as error:
            if error.winerror != _NOT_FOUND:
                raise


def _target(service: str, name: str) -> str:
    """Targets ignore case, and names do not."""
    return f"{service}/{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]
