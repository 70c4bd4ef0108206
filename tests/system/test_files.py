import io
import json
import logging
import os
import threading
from contextlib import suppress

import pytest

from addi_desktop import removal
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError
from addi_desktop.system import files, logs
from tests.support.client import add_provider, request, streamed


def test_a_file_that_is_held_for_a_moment_is_read_and_replaced(holder, tmp_path):
    (file := tmp_path / "a").write_bytes(b"old")
    holder.for_a_moment(file)
    assert files.read_optional(file) == b"old"
    holder.for_a_moment(file)
    files.write_atomic(file, b"new")
    assert (holder.waits, file.read_bytes(), list(tmp_path.iterdir())) == (2, b"new", [file])


def test_one_that_stays_held_is_named_and_not_waited_for_again_by_readers(holder, tmp_path):
    (file := tmp_path / "held.json").write_bytes(b"old")
    holder.for_long(file)
    with pytest.raises(AddiError, match=r"Cannot use .*held\.json"):
        files.write_atomic(file, b"new")
    waited = []
    for _ in range(2):
        holder.waits = 0
        with pytest.raises(AddiError, match=r"Cannot use .*held\.json"):
            files.read_optional(file)
        waited.append(bool(holder.waits))
    holder.let_go()
    assert (waited, files.read_optional(file), list(tmp_path.iterdir())) == ([True, False], b"old", [file])
    holder.for_a_moment(file)
    assert files.read_optional(file) == b"old"


def test_a_missing_file_or_a_folder_is_not_waited_for(holder, tmp_path):
    (tmp_path / "other").touch()
    holder.for_long(tmp_path / "other")
    assert files.read_optional(tmp_path / "missing") is None
    with pytest.raises(AddiError):
        files.read_optional(tmp_path)
    assert holder.waits == 0


def test_a_read_only_file_leaves_no_temporary_one_and_can_be_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 0)
    (file := tmp_path / "a").touch()
    file.chmod(0o444)
    with suppress(AddiError):  # Only Windows refuses.
        files.write_atomic(file, b"new")
    files.delete(file)
    assert list(tmp_path.iterdir()) == []


def test_a_change_that_could_not_be_read_counts_once_the_file_is_free(holder, home):
    add_provider(Home(home.paths), "https://a.test/v1")
    holder.for_long(home.config.path)
    home.refresh()
    assert home.config.problem
    holder.let_go()
    home.refresh()
    assert not home.config.problem and home.find("m")


def test_saves_succeed_while_requests_are_served(service, client, upstream):
    def call():
        while not done.is_set():
            answers.append(streamed(client.post("/v1/chat/completions", json=request())))

    add_provider(other := Home(service.paths), upstream.url)
    done, answers, caller = threading.Event(), [], threading.Thread(target=call)
    caller.start()
    try:
        for days in range(1, 61):
            with other.config.edit() as config:
                config.settings.stats_days = days
    finally:
        done.set()
        caller.join()
    assert set(answers) == {"Hello"} and json.loads(other.config.path.read_bytes())["settings"]["statsDays"] == 60


def test_all_data_is_removed_beside_a_scanner_and_another_process_that_logs(holder, home):
    add_provider(home, "https://a.test/v1")
    logs.start_logging(home.paths.log_file)
    other, logging.root.handlers = logging.root.handlers[0], []
    other.handle(
        entry := logging.makeLogRecord({"name": "other", "msg": "From another process", "levelno": logging.ERROR})
    )
    holder.for_a_moment(home.state.path)
    removal.remove_files(home.paths)
    other.handle(entry)
    assert not home.paths.config.exists()


def test_a_file_that_opens_while_its_bytes_are_locked_is_read_once_they_are_free(holder, tmp_path, monkeypatch):
    class Locked(io.FileIO):
        def readinto(self, buffer):
            return super().readinto(buffer) if holder.waits else self.readall()

        def readall(self):
            if not holder.waits:
                raise PermissionError
            return super().readall()

    (file := tmp_path / "a").write_bytes(b"text")
    opened = []
    monkeypatch.setattr(
        type(file), "open", lambda path, _: opened.append(Locked(path)) or io.BufferedReader(opened[-1])
    )
    monkeypatch.setattr(files, "sleep", lambda _: setattr(holder, "waits", 1))
    assert files.read_file(file) == b"text" and [each.closed for each in opened] == [True, True]


def test_a_folder_is_deleted_while_another_process_deletes_its_lock_file_there(tmp_path, monkeypatch):
    (folder := tmp_path / "state").mkdir()
    for name in ("a.lock", "b.lock"):
        (folder / name).touch()
    unlink = os.unlink
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", lambda *path, **where: [unlink(*path, **where) for _ in range(2)])
        files.delete_folder(folder)
    assert not folder.exists()


def test_a_temporary_folder_goes_although_a_file_in_it_is_held_for_a_moment(holder, tmp_path):
    with files.temporary_folder(tmp_path) as folder:
        (folder / "step-1-env").write_bytes(b"TOKEN=1")
        holder.for_a_moment(folder / "step-1-env")
    assert holder.waits and not folder.exists()
