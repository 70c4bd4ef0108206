import errno
import itertools
import os
import random
import shutil
from pathlib import Path

import pytest

from addi_desktop.errors import AddiError
from addi_desktop.tools.builtin.changes import FileChange
from addi_desktop.tools.builtin.undo import undo
from tests.tools.builtin.conftest import contents


@pytest.fixture
async def before(bench):
    """What was there before a turn that made every kind of write."""
    bench.put({"a": "1\r\n", "b": b"\xff\x00", "d/c": "3"})
    (bench.root / "b").chmod(0o750)
    before = contents(bench.root)
    await bench.ok("write_file", path="a", content="2\n")
    await bench.ok("move_file", path="a", destination="x/y/a")
    await bench.ok("insert_edit_into_file", path="x/y/a", line=1, new_text="0")
    await bench.ok("create_file", path="a", content="again")
    for path in ("b", "d/c", "d"):
        await bench.ok("delete_file", path=path)
    await bench.ok("create_file", path="d", content="a file now")
    await bench.ok("create_directory", path="b/inner")
    return before


def refused(bench, cause):
    now = contents(bench.root)
    with pytest.raises(AddiError, match=cause):
        undo(bench.session.changes)
    assert contents(bench.root) == now


async def test_undo_takes_back_every_kind_of_write(bench, before):
    for _ in range(2):
        undo(bench.session.changes)
        assert contents(bench.root) == before


@pytest.mark.parametrize("between_edits", [False, True])
async def test_undo_never_overwrites_the_users_changes(bench, between_edits):
    bench.put({"a": "1", "b": "1"})
    for path in "ab":
        await bench.ok("write_file", path=path, content="2")
    bench.put({"b": "mine"})
    if between_edits:
        await bench.ok("insert_edit_into_file", path="b", line=1, new_text="x")
    refused(bench, "later changes to: b$")


async def test_a_folder_that_has_gained_a_file_cannot_give_way_to_a_file(bench, before):
    bench.put({"b/inner/mine": "1"})
    refused(bench, "later changes to: b/inner/mine$")
    (bench.root / "b/inner/mine").unlink()
    undo(bench.session.changes)
    assert contents(bench.root) == before


async def test_a_new_folder_that_has_gained_a_file_just_stays(bench, before):
    bench.put({"x/mine": "1"})
    undo(bench.session.changes)
    assert contents(bench.root).keys() - before.keys() == {"x", "x/mine"}


async def test_a_file_in_the_place_of_a_needed_folder_is_named(bench):
    bench.put({"a": "1", "d/e/b": "1"})
    await bench.ok("delete_file", path="d/e/b")
    await bench.ok("write_file", path="a", content="2")
    shutil.rmtree(bench.root / "d")
    bench.put({"d": "mine"})
    refused(bench, "later changes to: d$")


async def test_a_moved_file_that_is_gone_is_named(bench):
    bench.put({"a": "1"})
    await bench.ok("move_file", path="a", destination="b")
    (bench.root / "b").unlink()
    refused(bench, "later changes to: b$")


async def test_what_the_user_has_put_back_already_is_passed_over(bench):
    bench.put({"a": "one", "b": "one"})
    for path in "ab":
        await bench.ok("write_file", path=path, content="once")
    bench.put({"a": "one"})
    undo(bench.session.changes)
    assert (bench.root / "a").read_text() == (bench.root / "b").read_text() == "one"


@pytest.mark.parametrize(
    ("owner", "name"), [(os, "fsync"), *((Path, n) for n in ("replace", "unlink", "rmdir", "mkdir"))]
)
async def test_a_failure_at_any_step_leaves_everything_as_it_was(bench, before, monkeypatch, owner, name):
    real, after = getattr(owner, name), contents(bench.root)

    def failing(subject, *arguments):
        is_tidying = name == "unlink" and subject.name.startswith(".addi-")
        if not is_tidying and next(calls) == doomed:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(subject, *arguments)

    for doomed in itertools.count():  # noqa: B007 - `failing` reads it.
        calls = itertools.count()
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, failing)
            try:
                undo(bench.session.changes)
                break
            except AddiError as error:
                message = str(error)
        assert message.startswith("Nothing was undone. Cannot use") and contents(bench.root) == after
    assert doomed and contents(bench.root) == before


async def test_any_turn_is_undone_from_its_saved_form(bench):
    chance, names = random.Random(1), ["a", "b", "a/b", "b/a", "c/d/e", "c"]

    def text():
        return "".join(chance.choices(["x", "y", "文", "\n", "\r\n"], k=chance.randrange(6)))

    for number in range(60):
        bench.root = bench.root.with_name(f"turn{number}")
        bench.put({"a": text(), "b/a": text(), "c": text()})
        before, bench.session.changes = contents(bench.root), []
        for _ in range(14):
            tool, arguments = chance.choice(
                [
                    ("write_file", {"content": text()}),
                    ("insert_edit_into_file", {"line": 1, "new_text": text()}),
                    ("move_file", {"destination": chance.choice(names)}),
                    ("delete_file", {}),
                    ("create_directory", {}),
                ]
            )
            await bench(tool, path=chance.choice(names), **arguments)
        saved = (change.model_dump_json(exclude_defaults=True) for change in bench.session.changes)
        undo([FileChange.model_validate_json(line) for line in saved])
        assert contents(bench.root) == before, number


async def test_a_name_can_change_in_case_alone_and_back(bench):
    bench.put({"readme.md": "1"})
    before = contents(bench.root)
    await bench.ok("write_file", path="readme.md", content="2")
    await bench.ok("move_file", path="readme.md", destination="README.md")
    assert list(contents(bench.root)) == ["README.md"]
    assert "exists" in await bench.fails("move_file", path="README.md", destination="README.md")
    undo(bench.session.changes)
    assert contents(bench.root) == before


async def test_files_that_a_scanner_holds_are_changed_and_put_back(bench, holder):
    bench.put(dict.fromkeys("abc", "1"))
    before = contents(bench.root)
    for tool, arguments in (
        ("write_file", {"path": "a", "content": "2"}),
        ("move_file", {"path": "b", "destination": "d"}),
        ("delete_file", {"path": "c"}),
    ):
        holder.for_a_moment(bench.root / arguments["path"])
        await bench.ok(tool, **arguments)
    holder.for_a_moment(bench.root / "d")
    undo(bench.session.changes)
    assert contents(bench.root) == before and holder.waits == 4
