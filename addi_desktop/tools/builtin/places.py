"""Which paths a tool may touch, and which of them it must ask about."""

import asyncio
import os
import re
from pathlib import Path, PurePath
from typing import Annotated

from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.types import Approval, ToolContext

Relative = Annotated[str, "Relative to the workspace."]

#: What is written here can make a program run later: git's hooks, editors' and agents' settings, a shell's start.
_GUARDED = re.compile(
    r"\.(git|addi|vscode|husky|githooks|gitconfig|pre-commit-config\.yaml|devcontainer|claude|codex|cursor|gemini"
    r"|mcp\.json|envrc|ssh|(ba|z)shrc|zshenv|(bash_|z)?profile)"
)
_DATA = r"(json|ya?ml|toml|ini|txt|xml|csv|cfg|conf|properties)"
_SECRET_PLACES = (
    r"\.(ssh|aws|gnupg|kube|azure|docker|oci|secrets|password-store|config/(gcloud|gh|rclone|sops))(/.*)?",
    r"\.config/(github-copilot/.*|hub)|\.?huggingface/(stored_)?tokens?|\.kaggle/kaggle\.json",
    rf"secrets/([^/.]+|[^/]*\.{_DATA})|\.git/(.*/)?config|\.(m2/settings\.xml|gradle/gradle\.properties)",
    r"\.?(codex|opencode|composer)/auth\.json",
)
_SECRET_NAMES = (
    r"\.env([.\-_](?!(.*\.)?(example|sample|template|dist)$)[^/]*)?|\.envrc|\.flaskenv|\.dev\.vars(\.[^/]*)?",
    r"[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|s3cfg|boto|dockercfg|terraformrc)",
    r"\.(vault[-_](token|pass\w*)(\.txt)?|\w+_history|claude\.json)|id_(rsa|dsa|ecdsa|ed25519)([-_][^/.]*)?",
    rf"\.?(credentials|secrets?|kubeconfig)|([^/]*[-_.])?(credentials|secrets?|kubeconfig)(\.\w+)?\.{_DATA}",
    r"(service[-_]?account|client_secret|[^/]*-adminsdk-)[^/]*\.json|(token|local\.settings)\.json",
    r"wp-config\.php|key(store)?\.properties|rclone\.conf|\.(sentryclirc|databrickscfg)|oauth_creds\.json",
    r"([^/]*[-_.])?(api[-_]?keys?|passwords?|token)\.txt|\.?api[-_]?keys?",
    r"[^/]*\.(env|pem|key|p8|p12|pfx|jks|keystore|keytab|ppk|kdbx|ovpn|kubeconfig|tf(vars|state)(\.json)?|tfplan)",
)
#: A copy of a secret is one too: `prod.tfstate.backup`, `server.key~`, `.env.swp`.
_COPY = r"([.\-_](backup|bak|old|orig|save|copy|tmp|sw[op]|\d+)|~| copy| \(\d+\)){0,4}"
_SAMPLE = rf".*[.\-_](example|sample|template|schema)\.{_DATA}$"
_SECRET_PLACE = re.compile(rf"/({'|'.join(_SECRET_PLACES)}){_COPY}$")
_SECRET_NAME = re.compile(rf"({'|'.join(_SECRET_NAMES)}){_COPY}")
#: `~name` alone is a file's name, as in Word's `~$notes.docx`.
_HOME = re.compile(r"(~|\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)(?=/|$)", re.IGNORECASE)
#: Routers name folders such as `$id`, so a bare name counts only in capitals.
_VARIABLE = re.compile(r"(%\w+%|\$[A-Z_][A-Z_\d]*|\$\{[\w:]+\}|\$(?i:env):\w+)(?=/)")


def expanded(path: str) -> str:
    """With slashes, and with the home folder where a shell would put it."""
    path = path.strip().replace("\\", "/")
    if home := _HOME.match(path):
        path = f"~{path[home.end() :]}"
    return os.path.expanduser(path) if path == "~" or "/" in path else path  # noqa: PTH111 - Path's can raise.


def inside(root: Path, path: str, follow: bool = True) -> Path:
    """The real path. Without `follow`, a link at its end stands for itself."""
    if "\0" in path:
        raise InvalidInput(Phrase("{path} is not a valid path.", path=repr(path)))
    root = root.resolve()
    named = root / (plain := expanded(path))
    # A URL, or a Windows path on another system, would become a folder called `file:` or `C:`.
    is_foreign = re.match(r"[A-Za-z]:/|\w+://", plain) and not Path(plain).is_absolute()
    # So would any variable other than the home folder's.
    is_variable = (variable := _VARIABLE.match(plain)) and not os.path.lexists(root / variable[0])
    # Merely resolving another drive's path would have Windows contact a network share.
    if named.drive.lower() == root.drive.lower() and not (is_foreign or is_variable):
        whole = follow or named.name == ".."
        real = Path(os.path.realpath(named)) if whole else Path(os.path.realpath(named.parent), named.name)
        # At a loop of links, `realpath` gives up and leaves the rest of the path unresolved.
        settled = real if whole else real.parent
        if real.is_relative_to(root) and Path(os.path.realpath(settled)) == settled:
            return real
    raise outside_workspace(path)


def outside_workspace(path: str) -> AddiError:
    phrase = Phrase("{path} leads outside the workspace. Give a path inside it, relative to it.", path=path)
    return AddiError("outside_workspace", phrase)


def shown(root: Path, path: Path) -> str:
    return path.relative_to(root.resolve()).as_posix()


def supplies(root: Path, program: str) -> bool:
    """Whether a program is the workspace's own, as in a virtual environment that is on PATH."""
    path, root = Path(program), root.resolve()
    return any(place.is_relative_to(root) for place in (path, path.parent.resolve(), path.resolve()))


def is_secret(path: str) -> bool:
    path = f"/{path.lower()}"
    name = path.rpartition("/")[2]
    return bool(_SECRET_NAME.fullmatch(name) or _SECRET_PLACE.search(path)) and not re.match(_SAMPLE, name)


def own_folders() -> tuple[Path, Path]:
    """Addi's token and approvals are here, which matters when the workspace is the home folder."""
    paths = Paths.find()
    return paths.state.resolve(), paths.config.resolve()


def holds_secrets(real: Path) -> bool:
    return is_secret("/".join(_names(real))) or any(map(real.is_relative_to, own_folders()))


def looks_secret(real: Path, path: str) -> bool:
    """By its real path, or by the one that led to it."""
    return holds_secrets(real) or is_secret("/".join(_names(PurePath(path))))


async def allow_secret(context: ToolContext, real: Path) -> None:
    question = Phrase("Let the model use this file? It may hold secrets.")
    await context.require(Approval("secret", question, shown(context.folder, real), (str(real),)))


async def readable(context: ToolContext, path: str, follow: bool = True) -> Path:
    real = await asyncio.to_thread(inside, context.folder, path, follow)
    if looks_secret(real, path):
        await allow_secret(context, real)
    return real


async def writable(context: ToolContext, path: str, follow: bool = True) -> Path:
    allowed = session_in(context.session).may_write
    if allowed is False or context.mode == "ask":
        phrase = Phrase("Writing is off, so nothing was changed. The user can turn on the write switch.")
        raise AddiError("writing_off", phrase)
    real = await asyncio.to_thread(inside, context.folder, path, follow)
    name = shown(context.folder, real)
    names = {*_names(PurePath(name)), *_names(PurePath(path)), *_names(context.folder)[-1:]}
    if any(map(_GUARDED.fullmatch, names)) or any(map(real.is_relative_to, own_folders())):
        question = Phrase("Let the model change this? Settings and scripts here can run programs.")
        await context.require(Approval("guarded", question, name, (str(real),)))
    elif allowed is None:
        await context.require(Approval("write", Phrase("Let the model change this file?"), str(real)))
    return real


def _names(path: PurePath) -> list[str]:
    """As the most lenient file system reads them: `.GIT. ` and `.git::$DATA` are `.git` on Windows."""
    return [part.partition(":")[0].rstrip(". ").lower() for part in path.parts]
