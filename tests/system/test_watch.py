import asyncio
import shutil
import sys
import threading
from contextlib import aclosing
from pathlib import Path

import pytest

from addi_desktop.system.files import write_atomic
from addi_desktop.system.watch import changes_in
from tests.support.systems import IS_WINDOWS, hears_of_deleted_folders


async def test_a_change_wakes_it_and_reading_or_other_files_do_not(tmp_path):
    (file := tmp_path / "a.yml").write_text("old")
    async with aclosing(changes_in([tmp_path], lambda path: path.endswith(".yml"))) as changes:
        await anext(changes)
        for change in (lambda: file.write_text("new"), lambda: write_atomic(file, b"newer"), lambda: file.chmod(0o400)):
            change()
            await asyncio.wait_for(anext(changes), 10)
        file.read_text()
        (tmp_path / "b.txt").write_text("other")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(changes), 0.3)


async def test_each_change_of_a_burst_is_noticed_under_its_name(tmp_path):
    names, noticed = {f"工具 {'x' * number}.yml" for number in range(20)}, set()
    async with aclosing(changes_in([tmp_path], lambda path: noticed.add(Path(path).name) or True)) as changes:
        await anext(changes)
        for name in names:
            (tmp_path / name).write_text("")
        while len(noticed) < len(names):
            await asyncio.wait_for(anext(changes), 10)
    assert noticed == names


@hears_of_deleted_folders
async def test_it_ends_when_its_folder_is_replaced(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    async with aclosing(changes_in([folder])) as changes:
        await anext(changes)
        shutil.rmtree(folder)
        folder.mkdir()
        assert await asyncio.wait_for(anext(changes, "ended"), 10) == "ended"


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows watches through handles")
@pytest.mark.parametrize("is_deleted", [False, True])
async def test_the_folders_handle_is_closed_once_and_never_read_afterwards(tmp_path, monkeypatch, is_deleted):
    from addi_desktop.system.watch_windows import _kernel as kernel

    calls, read, close, others = [], kernel.ReadDirectoryChangesW, kernel.CloseHandle, set(threading.enumerate())
    stopping = threading.Event()

    def late_read(*arguments):
        stopping.wait(0 if is_deleted else 10)
        calls.append("read")
        return not is_deleted and read(*arguments)

    monkeypatch.setattr(kernel, "ReadDirectoryChangesW", late_read)
    monkeypatch.setattr(kernel, "CloseHandle", lambda handle: calls.append("close") or close(handle))
    async with aclosing(changes_in([tmp_path])) as changes:
        while await anext(changes, "ended") is None and is_deleted:
            pass
    await asyncio.sleep(0.1)
    stopping.set()
    for thread in set(threading.enumerate()) - others:
        if thread.name.startswith("watch"):
            thread.join()
    assert calls == ["read", "close"]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS watches a path whether or not it exists")
async def test_it_ends_when_its_folder_went_before_the_watch_began(tmp_path):
    assert [change async for change in changes_in([tmp_path / "gone"])] == []
