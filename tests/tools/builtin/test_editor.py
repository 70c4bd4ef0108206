"""The built-in tools with the real extension."""

import asyncio
import os
import time

import pytest

from addi_desktop.companion import windows
from addi_desktop.tools.builtin.editor import EditorView
from tests.support.client import eventually


@pytest.fixture
def window(bench, service, open_window):
    bench.put({"a.zig": "one\ntwo\nthree\n"})
    bench.session.focus = "live"
    bench.session.editor = EditorView(lambda *asked: asyncio.wrap_future(service.submit(service.windows.ask(*asked))))
    window = open_window(bench.root, service)
    window.open(bench.root / "a.zig", 2, 3)
    return window


async def test_the_active_file_comes_with_its_selection_and_a_pinned_one_wins(bench, window, tmp_path):
    bench.put({"b.txt": "", ".env": "", "../out.txt": ""})
    for name in ("b.txt", ".env", "../out.txt"):
        window.open(os.path.normpath(bench.root / name))
    window.open(bench.root / "a.zig", 2, 3)
    assert (
        await bench.ok("get_current_file_path") == "a.zig\nLines 2-3 are selected:\n2\ttwo\n3\tthree\nAlso open: b.txt"
    )
    window.type("one\n" + "x" * 19_999 + "😀\n")
    assert "The selection goes on" in await bench.ok("get_current_file_path")
    bench.session.pinned = bench.root / "b.txt"
    assert await bench.ok("get_current_file_path") == "b.txt"


async def test_a_file_outside_or_remote_is_not_reported_and_a_secret_asks(bench, window, tmp_path):
    bench.put({"../out.txt": "hunter2", ".env": "hunter2"})
    for arguments in ((tmp_path / "out.txt", 1, 1), (bench.root / "a.zig", 1, 1, "vscode-remote")):
        window.open(*arguments)
        assert "cannot see" in await bench.fails("get_current_file_path")
    window.open(bench.root / ".env", 1, 1)
    window.type("hunter3")
    window.report(bench.root / ".env", [1, "hunter3"])
    refusals = [
        await bench.fails("get_current_file_path"),
        await bench.fails("get_errors", path=".env"),
        await bench.fails("read_file", path=".env", unsaved=True),
    ]
    assert "hunter" not in "".join(refusals) and [asked.kind for asked in bench.asked] == ["secret"] * 3
    bench.agrees = True
    assert "hunter3" in await bench.ok("get_current_file_path")


async def test_links_hide_neither_a_secret_nor_the_boundary_nor_unsaved_typing(bench, window, tmp_path):
    bench.put({"../out.txt": "hunter2", "id_rsa": "hunter2", "plain": "hunter2"})
    for name, target in {"out": "../out.txt", "key.txt": "id_rsa", ".env": "plain"}.items():
        (bench.root / name).symlink_to(target)
        window.open(bench.root / name, 1, 1)
        assert "hunter2" not in await bench.fails("get_current_file_path")
    (tmp_path / "alias").symlink_to(bench.root)
    window.open(tmp_path / "alias/a.zig")
    window.type("typed")
    assert "unsaved changes" in await bench.fails("write_file", path="a.zig", content="x")
    assert (await bench.ok("read_file", path="a.zig", unsaved=True)).endswith("1\ttyped")


async def test_the_most_recently_focused_trusted_window_of_the_workspace_answers(
    bench, window, service, open_window, tmp_path_factory
):
    bench.put({"b.txt": "", "c.txt": ""})
    untrusted, elsewhere = open_window(bench.root, service, False), open_window(tmp_path_factory.mktemp("w"), service)
    for other, name in ((untrusted, "b.txt"), (elsewhere, "c.txt")):
        other.open(bench.root / name)
        other.type("typed")
        other.focus()
    untrusted.run("addi.ask")
    assert "Restricted Mode" in untrusted.shown()[0]
    assert (await bench.ok("get_current_file_path")).startswith("a.zig")
    assert await bench.ok("read_file", path="b.txt", unsaved=True) == "b.txt is empty."
    assert "unsaved changes" in await bench.fails("delete_file", path="c.txt")
    untrusted.trust()
    eventually(lambda: sum(bool(each.folders) for each in service.windows.all) == 3)
    assert (await bench.ok("get_current_file_path")).startswith("b.txt")


@pytest.mark.parametrize("is_cleared_early", [False, True])
async def test_problems_are_the_editors_and_are_waited_for_after_an_edit(bench, window, is_cleared_early):
    window.report(file := bench.root / "a.zig", [3, "unused", 1], [2, "two\n  lines"], [1, "a hint", 3])
    assert (await bench.ok("get_errors", path="a.zig")).splitlines() == [
        "The editor reports these problems:",
        "a.zig:2: error: two lines [lint]",
        "a.zig:3: warning: unused [lint]",
    ]
    await bench.ok("write_file", path="a.zig", content="mended\n")
    window.recheckSoon(file, is_cleared_early)
    assert (
        await bench.ok("get_errors", path="a.zig") == "The editor reports no problems in a.zig.\nNo other checker ran."
    )


async def test_where_the_editor_has_no_verdict_the_checkers_give_it(bench, window):
    bench.put({"b.json": "{", "c.json": "{"})
    for name in ("b.json", "a.zig"):
        os.utime(bench.root / name, (0, 0))
    window.open(bench.root / "b.json")
    assert "Checked with: json (syntax only).\nb.json:1:" in await bench.ok("get_errors", path="b.json")
    assert (await bench.ok("get_errors", path="c.json")).startswith("Checked with")
    assert "nothing is known" in await bench.fails("get_errors", path="a.zig")


async def test_problems_from_before_an_edit_are_not_passed_off_as_current(bench, window, monkeypatch):
    monkeypatch.setattr("addi_desktop.tools.builtin.editor.MOST_WAITS", 1)
    window.report(bench.root / "a.zig", [1, "old"])
    await bench.ok("write_file", path="a.zig", content="mended\n")
    assert "may not have checked the file as it is now" in await bench.ok("get_errors", path="a.zig")


async def test_a_problem_that_outlasts_another_programs_change_never_becomes_current(bench, window):
    """Its checker runs only when the editor saves. Neither time nor another checker's report renews it."""
    window.report(file := bench.root / "a.zig", [1, "old"])
    await bench.ok("write_file", path="a.zig", content="mended\n")
    os.utime(file, (time.time() + 1,) * 2)
    window.passTime(2000)
    window.type("mended\n", False)
    window.reportAgain(file)
    window.passTime(60_000)
    assert "may not have checked" in await bench.ok("get_errors", path="a.zig")


async def test_the_editors_own_save_leaves_its_problems_current(bench, window):
    window.type("typed\n")
    window.report(bench.root / "a.zig", *[[1, "wrong"]] * 250)
    window.save()
    assert (await bench.ok("get_errors", path="a.zig")).endswith("a.zig:1: error: wrong [lint]\n[150 more]")


async def test_a_spell_checkers_note_does_not_keep_the_checkers_from_running(bench, window):
    bench.put({"b.json": "{"})
    window.open(bench.root / "b.json")
    window.report(bench.root / "b.json", [1, "Unknown word", 2])
    assert "Unknown word [lint]\nChecked with: json" in await bench.ok("get_errors", path="b.json")


async def test_a_window_on_the_workspace_itself_wins_over_one_above_it(bench, window, service, open_window, tmp_path):
    name = "中 文/a b.txt"
    bench.put({name: "一\r\n二\r\n三\r\n", "../other/b.txt": ""})
    (above := open_window(tmp_path, service)).open(tmp_path / "other/b.txt")
    above.focus()
    assert (await bench.ok("get_current_file_path")).startswith("a.zig")
    (several := open_window([tmp_path / "other", bench.root], service)).open(bench.root / name, 2, 3)
    several.focus()
    assert await bench.ok("get_current_file_path") == f"{name}\nLines 2-3 are selected:\n2\t二\n3\t三"


async def test_a_named_file_that_was_never_saved_is_not_created_unasked(bench, window):
    bench.put({"new.txt": ""})
    window.open(bench.root / "new.txt", 1, 0, "untitled")
    window.type("typed")
    (bench.root / "new.txt").unlink()
    assert "unsaved changes" in await bench.fails("create_file", path="new.txt", content="x")


async def test_unsaved_changes_are_told_and_every_write_asks_each_time(bench, window):
    bench.put({"b.txt": "b", "gone.txt": ""})
    assert await bench.ok("read_file", path="a.zig", end_line=1) == "1\tone"
    window.type("typed\n")
    window.open(bench.root / "gone.txt")
    window.type("typed\n")
    (bench.root / "gone.txt").unlink()
    saved = await bench.ok("read_file", path="a.zig")
    assert "unsaved changes" in saved and "1\tone" in saved and "typed" not in saved
    writes = [
        ("write_file", {"path": "a.zig", "content": "x"}),
        ("insert_edit_into_file", {"path": "a.zig", "new_text": "x", "line": 1}),
        ("move_file", {"path": "a.zig", "destination": "c.txt"}),
        ("move_file", {"path": "b.txt", "destination": "gone.txt"}),
        ("create_file", {"path": "gone.txt", "content": "x"}),
        ("delete_file", {"path": "a.zig"}),
    ]
    for tool, arguments in writes:
        assert "unsaved changes" in await bench.fails(tool, **arguments)
    assert not bench.session.changes and [(a.kind, a.scopes) for a in bench.asked] == [("unsaved", ())] * len(writes)
    await bench.ok("write_file", path="b.txt", content="x")
    bench.agrees = True
    await bench.ok("write_file", path="a.zig", content="x")


async def test_a_frozen_editor_is_waited_for_once_and_its_unsaved_files_still_count(bench, window, monkeypatch):
    window.type("typed")
    await bench.ok("read_file", path="a.zig")
    window.freeze()
    monkeypatch.setattr(windows, "ANSWER_SECONDS", 0.1)
    assert "cannot see" in await bench.fails("get_current_file_path")
    monkeypatch.setattr(windows, "ANSWER_SECONDS", 600)
    assert "cannot see" in await bench.fails("get_current_file_path")
    assert "unsaved changes" in await bench.fails("delete_file", path="a.zig")
    (window.folder / "thaw").touch()
    async with asyncio.timeout(15):
        while (await bench("get_current_file_path")).is_error:
            await asyncio.sleep(0.01)


async def test_a_silent_editor_may_have_typing_in_any_file_of_its_folders(bench, window, monkeypatch, tmp_path):
    window.type("typed since Addi last asked")
    window.freeze()
    monkeypatch.setattr(windows, "ANSWER_SECONDS", 0.1)
    assert "does not answer" in await bench.fails("write_file", path="a.zig", content="x")
    assert await bench.ok("read_file", path="a.zig", end_line=1) == "1\tone"
    await bench.ok("create_file", path="new.txt", content="x")
    bench.root = tmp_path / "elsewhere"
    bench.put({"b.txt": ""})
    await bench.ok("write_file", path="b.txt", content="x")
    assert [(asked.kind, asked.scopes) for asked in bench.asked] == [("unsaved", ())]


async def test_a_question_that_is_never_answered_does_not_silence_the_window(bench, window, monkeypatch):
    window.stallFiles()
    with monkeypatch.context() as patch:
        patch.setattr(windows, "ANSWER_SECONDS", 0.1)
        assert "nothing is known" in await bench.fails("get_errors", path="a.zig")
    async with asyncio.timeout(15):
        while (await bench("get_current_file_path")).is_error:
            await asyncio.sleep(0.01)
