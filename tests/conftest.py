import asyncio
import gc
import io
import itertools
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import keyring
import pytest
from hypothesis import settings

import addi_desktop.server.mcp  # noqa: F401 - before any test imports the SDK, so that it is loaded as in the app.
from addi_desktop import cli, i18n, masking
from addi_desktop.config.home import Home
from addi_desktop.config.secrets import waiting
from addi_desktop.llm.balance.balances import Balances
from addi_desktop.llm.routing import retry
from addi_desktop.service import Service
from addi_desktop.system import autostart, background, garbage
from addi_desktop.system.paths import Paths
from tests.support.editor import code_command, open_window  # noqa: F401 - fixtures
from tests.support.holding import Holder
from tests.support.keyrings import FileKeyring
from tests.support.systems import IS_WINE, SLOWDOWN, skip_now, wine_lacks
from tests.support.upstream import Upstream

os.environ["POWERSHELL_TELEMETRY_OPTOUT"] = "1"
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # There, that platform finds no fonts by itself.
    os.environ["QT_QPA_FONTDIR"] = "Z:/usr/share/fonts/truetype/dejavu" if IS_WINE else f"{os.environ['WINDIR']}/Fonts"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
_numbers = itertools.count()


def pytest_collection_finish():
    """As in the app, only the main thread frees garbage: any test may follow one that left Qt's objects behind."""
    gc.disable()
    gc.freeze()


def pytest_runtest_logfinish():
    if (generation := garbage.due_generation()) is not None:
        gc.collect(generation)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Every test has its own home folder and keyring, speaks English, and uses no proxy."""
    number = next(_numbers)  # pytest's own numbering reads the whole folder each time.
    home, entries = (tmp_path_factory.mktemp(f"{name}{number}", numbered=False) for name in ("user", "keyring"))
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(
            ("XDG_", "ADDI_", "OPENAI_", "LC_", "COPILOT_", "CLAUDE_", "CODEX_", "OPENCODE_")
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("ADDI_HOME", str(home / "addi"))
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.setenv("TEST_KEYRING", str(entries / "entries.json"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.keyrings.FileKeyring")
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(masking, "_masks", {})
    keyring.set_keyring(FileKeyring())
    i18n.set_language("en")


if sys.platform == "win32":

    def pytest_asyncio_loop_factories(item):
        """The loop that Addi uses there. Under Wine, asyncio's own now and then sleeps through a thread's call."""
        needs_asyncio = "over_stdio" in item.name  # The MCP SDK's client cannot start a program on any other.
        return {"loop": asyncio.new_event_loop if needs_asyncio else background.new_event_loop}

    @pytest.fixture(autouse=True)
    def own_login_entry(monkeypatch):
        """Elsewhere it is in the test's home folder."""
        import winreg

        monkeypatch.setattr(autostart, "_RUN_KEY", key := rf"Software\addi-desktop-test-{os.getpid()}")
        yield
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


if IS_WINE:

    @pytest.fixture(autouse=True)
    def wine_gaps(monkeypatch):
        """Wine 8 only pretends to make a link, and crashes on the call that `shutil.copy2` prefers."""

        def link(path, *_, **__):
            if not path.name.endswith("current"):  # pytest's own, beside each temporary folder.
                skip_now(wine_lacks("symbolic links"))

        monkeypatch.setattr(Path, "symlink_to", link)
        monkeypatch.delattr("_winapi.CopyFile2")


@pytest.fixture(autouse=True)
def no_balances(request, monkeypatch):
    """Opening a provider's form asks its host for the balance, and many tests name hosts that are not theirs."""
    if "real_balances" not in request.fixturenames:
        monkeypatch.setattr(Balances, "look", lambda *_, **__: asyncio.sleep(0))


@pytest.fixture
def real_balances():
    """For tests whose providers are all on loopback."""


@pytest.fixture
def system_keyring():
    return keyring.get_keyring()


@pytest.fixture
def slow_keyring(system_keyring, monkeypatch):
    """The keyring, for tests that block it. Addi notices sooner than it usually would."""
    monkeypatch.setattr(waiting, "BLOCKED_SECONDS", 0.1 * SLOWDOWN)
    yield system_keyring
    system_keyring.unblock()


@pytest.fixture
def no_keyring(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    keyring.core.init_backend()


@pytest.fixture
def holder(monkeypatch):
    holder = Holder(monkeypatch)
    yield holder
    holder.let_go()


@pytest.fixture
def home():
    return Home(Paths.find())


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture
def short_backoff(monkeypatch):
    monkeypatch.setattr(retry, "BACKOFF_SECONDS", (0.001,) * len(retry.BACKOFF_SECONDS))


@pytest.fixture
def service():
    """A service that serves on a free port."""
    service = Service(Paths.find())
    service.start(port=0)
    yield service
    service.stop()


@pytest.fixture
def client(service):
    headers = {"authorization": f"Bearer {service.home.state.value.token}"}
    with httpx.Client(base_url=service.host.url, headers=headers, timeout=30, verify=False) as client:
        yield client


@pytest.fixture
def addi(capsys, monkeypatch):
    """Runs a command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"))
        code = cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
