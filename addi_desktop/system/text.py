"""Text between programs is UTF-8, also on Windows, where each would use the system's code page."""

import codecs
import io
import os
import sys
from collections.abc import Mapping

#: What programs that cannot be asked for UTF-8 write, such as `ping`.
LEGACY_ENCODING = "oem" if sys.platform == "win32" else None


def configure_output() -> None:
    """A terminal keeps its own encoding, and so does a user who has named one."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() or os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)


def asking_for_utf_8(environment: Mapping[str, str]) -> dict[str, str]:
    """Node, git, Go and Rust need no asking, and shells are asked where they are started."""
    return {name: value for name, value in environment.items() if name != "PYTHONIOENCODING"} | {"PYTHONUTF8": "1"}


class OutputDecoder:
    """Reads a child's output as UTF-8, except for a line in which no less is wrong than right with that."""

    def __init__(self) -> None:
        self._utf_8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._decoder: codecs.IncrementalDecoder = self._utf_8
        self._legacy = codecs.getincrementaldecoder(LEGACY_ENCODING)("replace") if LEGACY_ENCODING else None

    def decode(self, data: bytes, final: bool = False) -> str:
        if final or not self._legacy or (data.isascii() and self._decoder is self._utf_8):
            return self._decoder.decode(data, final)
        pieces = []
        for line in data.splitlines(keepends=True):
            waiting = self._decoder.getstate()[0]
            text = self._decoder.decode(line)
            if self._decoder is self._utf_8 and _is_mostly_wrong(text, waiting + line):
                self._utf_8.reset()
                self._decoder = self._legacy
                text = self._legacy.decode(waiting + line)
            if line.endswith((b"\n", b"\r")):
                self._decoder = self._utf_8
            pieces.append(text)
        return "".join(pieces)


def _is_mostly_wrong(text: str, data: bytes) -> bool:
    wrong = text.count("\ufffd") - data.count("\ufffd".encode())
    return wrong > 0 and 2 * wrong >= len(text) - len(text.encode("ascii", "ignore"))
