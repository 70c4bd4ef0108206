import errno
import logging
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from addi_desktop import masking
from addi_desktop.errors import LogState, unexpected
from addi_desktop.system import logs
from addi_desktop.system.paths import Paths
from tests.support.client import KEY
from tests.support.systems import windows_lacks

log = logging.getLogger("addi_desktop.test")


@pytest.fixture(autouse=True)
def forget_problems(monkeypatch):
    monkeypatch.setattr(LogState, "problem", None)


def test_the_log_is_masked_rotates_and_takes_any_text(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 1000)
    logs.start_logging(tmp_path / "addi.log")
    masking.remember(KEY)
    for _ in range(100):
        logging.getLogger("addi_desktop.test").error("中文 \ud800", exc_info=ValueError(KEY))
    assert len(list(tmp_path.glob("addi.log*"))) == 1 + logs.OLD_FILES
    assert "中文 \\ud800\nValueError: sk-t***9f2e" in (tmp_path / "addi.log").read_text("utf-8")


def writer(path):
    """As another process has one: it shares nothing with the others but the file."""
    logs.start_logging(path)
    handler = logging.root.handlers.pop()
    return lambda text: handler.handle(logging.makeLogRecord({"name": "other", "msg": text, "levelno": logging.ERROR}))


def logged(folder):
    return sorted(line.split()[-1] for file in folder.glob("addi.log*") for line in file.read_text().splitlines())


def test_several_processes_log_and_rotate_without_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 2000)
    writers, texts = [writer(tmp_path / "addi.log") for _ in range(3)], [f"{n:03}" for n in range(150)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda text: writers[int(text) % 3](text), texts))
    assert logged(tmp_path) == texts and (tmp_path / "addi.log.2").exists()


def test_rotation_waits_for_an_old_file_that_is_held_and_loses_nothing(tmp_path, monkeypatch, holder):
    monkeypatch.setattr(logs, "MAX_BYTES", 1)
    write = writer(tmp_path / "addi.log")
    for text in "abc":
        write(text)
    holder.for_long(tmp_path / "addi.log.1")
    for text in "defg":
        write(text)
    holder.let_go()
    write("h")
    assert logged(tmp_path) == list("abcdefgh")


@pytest.mark.parametrize("blocked", ["logs", "logs/addi.log"])
def test_a_log_that_cannot_be_written_is_not_pointed_to(tmp_path, capsys, blocked):
    obstacle = tmp_path / blocked
    obstacle.touch() if blocked == "logs" else obstacle.mkdir(parents=True)
    logs.start_logging(tmp_path / "logs/addi.log")
    masking.remember(KEY)
    log.error("Failed", exc_info=(failure := ValueError(KEY)))
    assert f"(ValueError), and could not log the details. Cannot use {obstacle}: " in str(unexpected(failure))
    assert "ValueError: sk-t***9f2e" in capsys.readouterr().err
    obstacle.unlink() if obstacle.is_file() else obstacle.rmdir()
    (tmp_path / "logs").mkdir(exist_ok=True)
    log.error("Failed again", exc_info=failure)
    assert str(unexpected(failure)).endswith("The log has the details.") and not capsys.readouterr().err
    assert "Failed again" in logs.read(tmp_path / "logs/addi.log", logging.ERROR)[0]


@windows_lacks("EROFS: a read-only disk denies access")
@pytest.mark.parametrize("command", [("serve", "--port", "0"), ("status",)])
def test_a_read_only_state_folder_is_named_as_the_cause(addi, monkeypatch, command):
    def refusing(path, flags, *rest, real=os.open, **options):
        """Modes would not stop root."""
        if str(path).startswith(str(state)) and flags & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.EROFS, "Read-only file system", str(path))
        return real(path, flags, *rest, **options)

    assert addi("token").code == 0
    state = Paths.find().state
    monkeypatch.setattr(os, "open", refusing)
    done = addi(*command)
    assert done.code == 1 and done.err == f"Cannot use {state}: Read-only file system\n"


def test_a_refusal_that_nobody_expected_names_its_file():
    assert str(unexpected(PermissionError(errno.EACCES, "Permission denied", "a"))) == "Cannot use a: Permission denied"
