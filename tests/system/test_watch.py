import asyncio
import shutil
import sys
from contextlib import aclosing

import pytest

from addi_desktop.system.files import write_atomic
from addi_desktop.system.watch import changes_in
from tests.support.systems import hears_of_deleted_folders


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


@hears_of_deleted_folders
async def test_it_ends_when_its_folder_is_replaced(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    async with aclosing(changes_in([folder])) as changes:
        await anext(changes)
        shutil.rmtree(folder)
        folder.mkdir()
        assert await asyncio.wait_for(anext(changes, "ended"), 10) == "ended"


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS watches a path whether or not it exists")
async def test_it_ends_when_its_folder_went_before_the_watch_began(tmp_path):
    assert [change async for change in changes_in([tmp_path / "gone"])] == []
