import errno
import logging
import os

import pytest

from addi_desktop import masking
from addi_desktop.errors import LogState, unexpected
from addi_desktop.system import logs
from addi_desktop.system.paths import Paths
from tests.support.client import KEY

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
    assert len(list(tmp_path.iterdir())) == 1 + logs.OLD_FILES
    assert "中文 \\ud800\nValueError: sk-t***9f2e" in (tmp_path / "addi.log").read_text("utf-8")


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
