"""What expressions can learn about the machine and the workspace."""

import hashlib
import platform
import re
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.system.files import open_file
from addi_desktop.tools.actions.expressions.values import to_text
from addi_desktop.tools.process import run

_ARCHITECTURES = {"x86_64": "X64", "amd64": "X64", "aarch64": "ARM64", "i386": "X86", "i686": "X86", "armv7l": "ARM"}


def runner_values(temp: Path) -> dict[str, str]:
    machine = platform.machine()
    return {
        "os": {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, "Linux"),
        "arch": _ARCHITECTURES.get(machine.lower(), machine.upper()),
        "temp": str(temp),
        "name": "Addi",
    }


async def git_values(workspace: Path, environment: Mapping[str, str]) -> dict[str, str]:
    async def git(*arguments: str) -> str:
        with suppress(AddiError):
            done = await run(["git", *arguments], workspace, environment)
            return "" if done.code else done.output.strip()
        return ""

    ref, remote = await git("symbolic-ref", "-q", "HEAD"), await git("config", "remote.origin.url")
    named = re.search(r"([^/:@]+)/([^/]+?)(\.git)?/?$", remote)
    return {
        "sha": await git("rev-parse", "HEAD"),
        "ref": ref,
        "ref_name": ref.removeprefix("refs/heads/"),
        "repository": f"{named[1]}/{named[2]}" if named else "",
        "repository_owner": named[1] if named else "",
    }


def hash_files(workspace: Path, cancelled: threading.Event, *patterns: object) -> str:
    """The SHA-256 of the SHA-256 of each matching file in the workspace. A pattern with `!` leaves files out."""
    files: set[Path] = set()
    with file_errors(workspace):
        for line in (line.strip() for pattern in patterns for line in to_text(pattern).splitlines()):
            pattern = Path(line.removeprefix("!"))
            pattern = pattern.relative_to(workspace) if pattern.is_relative_to(workspace) else pattern
            if not line or pattern.anchor or ".." in pattern.parts:
                continue
            glob = re.sub(r"(?<=[^/])\*\*|\*\*(?=[^/])", "*", pattern.as_posix())
            found = {
                p
                for start in (workspace.glob(glob) if pattern.parts else [workspace])
                for p in (start, *start.rglob("*"))
            }
            files = files - found if line.startswith("!") else files | found
        digests = []
        for path in sorted(files):
            if path.is_file() and path.resolve().is_relative_to(workspace) and not cancelled.is_set():
                with open_file(path) as file:
                    digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(digests)).hexdigest() if digests else ""
