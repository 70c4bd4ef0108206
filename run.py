"""Sets up this checkout and runs it. To start Addi, it needs nothing but Python 3.11 or newer.

python run.py              start Addi
python run.py serve ...    any other `addi` command
python run.py test ...     run the tests, with any pytest options
python run.py e2e ...      install real clients and a real model, and run the tests that use them (Linux)
python run.py windows ...  set up Wine and Windows Python, and run the tests there (Linux)
python run.py check        lint, type-check for each platform, check the layering and the extension (needs npm)
python run.py translate    update and compile the Chinese catalogue
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
MEMORY = Path("/dev/shm")
CHECKS = [
    "ruff check",
    "ruff format --check",
    *(f"mypy --platform {name} --cache-dir .mypy_cache/{name}" for name in ("linux", "darwin", "win32")),
]


def call(*command: str, cwd: Path = ROOT) -> None:
    if code := subprocess.call(command, cwd=cwd):
        sys.exit(code)


def install(requirement: str) -> None:
    """Creates the environment, and installs again whenever the dependencies have changed."""
    pins = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(requirement.encode() + pins).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Setting up / 正在安装依赖…", file=sys.stderr)
    call(sys.executable, "-m", "venv", str(VENV))
    call(PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", requirement)
    stamp.touch()


def limit(seconds: int, has_signals: bool = os.name != "nt") -> list[str]:
    """Options that end a test after so long. One that cannot be interrupted ends its process, with every stack."""
    hard = [f"faulthandler_timeout={seconds * 2}", "faulthandler_exit_on_timeout=true"]
    # Without signals, pytest-timeout would end a worker and print nothing.
    return [f"--timeout={seconds if has_signals else 0}", *(f"--override-ini={option}" for option in hard)]


def test(options: list[str]) -> None:
    """Tests start many programs, which should not each compile the source, and save many files, which a disk slows."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if sys.platform == "linux" and MEMORY.is_dir():
        memory = os.statvfs(MEMORY)
        if memory.f_bavail * memory.f_frsize > 2**31 and not memory.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("TMPDIR", str(MEMORY))
    workers = min((os.cpu_count() or 1) + 1, 6)  # One more than there are cores, since tests also wait.
    call(PYTHON, "-m", "pytest", *limit(60), *(options or ["--numprocesses", str(workers), "--dist", "worksteal"]))


def check_extension() -> None:
    """Type-checks the companion extension's JavaScript against VS Code's API."""
    if not (npm := shutil.which("npm")):
        sys.exit("Checking the companion extension needs Node.js 20 or newer, with npm.")
    folder = ROOT / "tests/companion"
    stamp = folder / f"node_modules/installed-{hashlib.sha256((folder / 'package.json').read_bytes()).hexdigest()[:16]}"
    if not stamp.exists():
        call(npm, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
        stamp.touch()
    call("node", "node_modules/typescript/bin/tsc", cwd=folder)


def main(arguments: list[str]) -> None:
    command = arguments[0] if arguments else ""
    if command == "windows":
        wine = os.environ.get("ADDI_WINE_DIR") or str(ROOT / ".wine")
        call("bash", "tests/wine/install.sh", wine)
        call("bash", "tests/wine/python.sh", wine, "-m", "pytest", *limit(150, has_signals=False), *arguments[1:])
        return
    install(".[dev]" if command in ("test", "e2e", "check", "translate") else ".")
    if command in ("", "test"):
        call(PYTHON, "-m", "addi_desktop.gui.system_libraries")
    if command == "test":
        test(arguments[1:])
    elif command == "e2e":
        call("bash", "tests/e2e/rig/install.sh", os.environ.get("ADDI_E2E_DIR", str(ROOT / ".e2e")))
        loopback_only = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        call(*loopback_only, PYTHON, "-m", "pytest", "-m", "e2e", *arguments[1:])
    elif command == "check":
        for check in CHECKS:
            call(PYTHON, "-m", *check.split())
        call(str(Path(PYTHON).with_name("lint-imports")))
        check_extension()
    elif command == "translate":
        call(PYTHON, "translations/update.py")
    elif os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)  # Addi gets Ctrl+C too, and needs a moment to clean up.
        sys.exit(subprocess.call([PYTHON, "-m", "addi_desktop", *arguments]))
    else:
        os.execv(PYTHON, [PYTHON, "-m", "addi_desktop", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an old Python runs first.
        sys.exit("Addi needs Python 3.11 or newer. / Addi 需要 Python 3.11 或更高版本。")
    main(sys.argv[1:])
