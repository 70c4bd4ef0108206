import asyncio
import os
import random
import subprocess
import threading

import pytest

from addi_desktop.tools.builtin import searching
from addi_desktop.tools.builtin.walk import tree, walk
from tests.support.systems import needs


async def test_searches_text_and_expressions(bench):
    bench.put({"a.py": "\ufeffdef Add(a):\r\n    add(add)\r\n", "b/c.ts": "add(1)", "d.bin": b"add(\0"})
    assert await bench.ok("search_code", query="add(") == "a.py:1: def Add(a):\na.py:2:     add(add)\nb/c.ts:1: add(1)"
    assert await bench.ok("search_code", query=r"^def.*:$", is_regex=True) == "a.py:1: def Add(a):"
    assert await bench.ok("search_code", query="Add", case_sensitive=True, glob="*.ts") == "No match."
    assert await bench.ok("search_code", query="add", path="b") == "b/c.ts:1: add(1)"
    assert "not a valid regular expression" in await bench.fails("search_code", query="(", is_regex=True)
    assert "nope" in await bench.fails("search_code", query="a", path="nope")


async def test_results_and_time_are_bounded(bench, monkeypatch):
    bench.put({"many": "hit\n" * 999, "wide": "a" * 9000 + "needle" + "b" * 9000})
    lines = (await bench.ok("search_code", query="hit")).split("\n")
    assert len(lines) == 201 and "first 200" in lines[-1]
    assert "needle" in (found := await bench.ok("search_code", query="needle")) and len(found) < 300
    monkeypatch.setattr(searching, "MATCH_SECONDS", 0.05)
    assert "too slow" in await bench.fails("search_code", query="(a|aa)+$", is_regex=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"pattern": "*.PY"}, "a.py src/b.py"),
        ({"pattern": "src/**/*.{ts,py}"}, "src/b.py src/deep/c.ts"),
        ({"pattern": "deep/*", "path": "src"}, "src/deep/c.ts"),
        ({"pattern": "*.py", "path": "src"}, "src/b.py"),
        ({"pattern": "src\\deep\\"}, "src/deep/c.ts"),
        ({"pattern": "*", "path": "build"}, "build/d.py"),
    ],
)
async def test_finds_files(bench, arguments, expected):
    bench.put(dict.fromkeys(["a.py", "src/b.py", "src/gen.py", "src/deep/c.ts", "build/d.py"], ""))
    bench.put({".gitignore": "\ufeffbuild/\r\ngen.py \r\n"})
    assert (await bench.ok("find_files", **arguments)).split() == expected.split()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("app/[id]/*.tsx", "app/[id]/page.tsx"),
        ("app/\\[id\\]/*.tsx", "app/[id]/page.tsx"),
        ("app\\[id]\\*.[jt]sx", "app/[id]/page.tsx"),
        ("app/[[]id[]]/*", "app/[id]/page.tsx"),
        ("**/[[...slug]]/*.{tsx,js}", "app/(shop)/[[...slug]]/page.tsx"),
        ("app/(shop)/", "app/(shop)/[[...slug]]/page.tsx"),
        ("[user-id].vue", "[user-id].vue"),
        ("v[0-9].md", "v1.md"),
        ("v[!0-9].md", "vx.md"),
    ],
)
async def test_brackets_are_part_of_a_name_or_a_choice_of_characters(bench, pattern, expected):
    names = ["app/[id]/page.tsx", "app/(shop)/[[...slug]]/page.tsx", "[user-id].vue", "v1.md", "vx.md"]
    bench.put(dict.fromkeys(names, "x"))
    assert await bench.ok("find_files", pattern=pattern) == expected
    assert await bench.ok("search_code", query="x", glob=pattern) == f"{expected}:1: x"


async def test_a_search_names_the_files_that_it_could_not_read(bench):
    encodings = ("gbk", "shift_jis", "utf-16", "utf-16-be", "utf-32")
    bench.put({f"{name}.txt": "x = 中文\n".encode(name) for name in encodings})
    bench.put({"ok.txt": "\ufffd", "logo.png": b"\x89PNG\0", "big": b"y" * (searching.MAX_FILE_BYTES + 1), ".env": ""})
    found, *notes = (await bench.ok("search_code", query="中文")).split("\n")
    assert found == "No match." and [note.partition("which are ")[2] for note in notes] == [
        "likely secrets: .env]",
        "over 10 MB: big]",
        "not UTF-8 text: gbk.txt, shift_jis.txt, utf-16-be.txt, utf-16.txt, utf-32.txt]",
    ]
    assert (await bench.ok("search_code", query="x =", glob="gbk.*")).startswith("gbk.txt:1: x = ")
    assert await bench.ok("search_code", query="中文", glob="ok.*") == "No match."


async def test_past_fifty_such_files_it_counts_the_rest(bench):
    bench.put({f"{number:02}.txt": b"\xff" for number in range(60)})
    assert "49.txt, and 10 more" in await bench.ok("search_code", query="x")


@pytest.mark.parametrize(("tool", "arguments"), [("search_code", {"query": "x"}), ("find_files", {"pattern": "*.py"})])
async def test_closed_folders_and_links_are_named_too(bench, monkeypatch, tool, arguments):
    def scandir(folder, real=os.scandir):
        if str(folder).endswith("closed/"):
            raise PermissionError
        return real(folder)

    bench.put({"closed/a.py": "x"})
    (bench.root / "shared").symlink_to(bench.root.parent)
    monkeypatch.setattr(os, "scandir", scandir)
    result = await bench.ok(tool, **arguments)
    assert "unreadable: closed/]" in result and "links: shared]" in result


async def test_a_pattern_may_be_absolute(bench):
    bench.put({"a.py": "", "src/b.py": ""})
    assert await bench.ok("find_files", pattern=str(bench.root / "*.py")) == "a.py"


@needs("git")
def test_ignores_exactly_what_git_does(bench):
    chance, folders = random.Random(1), ["", "a/", "b/", "a/b/", "a/a/", "b/a/b/"]
    bench.put({folder + name: "" for folder in folders for name in ("x.c", "y.o", "ab", "#z")})
    subprocess.run(["git", "init", "-q"], cwd=bench.root, check=True)
    parts = ["a", "b", "*", "**", "*.o", "x.?", "[ax]*", "[!a]*", "[z-a]", "\\#z", "a*"]

    def rule():
        body = "/".join(chance.choices(parts, k=chance.choice([1, 1, 2, 3])))
        return chance.choice(["", "", "!", "/", "!/"]) + body + chance.choice(["", "", "/"])

    for _ in range(150):
        files = {
            name: "\n".join(rule() for _ in range(3)) for name in (".gitignore", "a/.gitignore", ".git/info/exclude")
        }
        bench.put(files)
        listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=bench.root, text=True)
        assert {path for path, _ in walk(bench.root, bench.root) if path[-1] != "/"} == set(listed.split()), files


async def test_a_cancelled_search_stops_reading(bench, monkeypatch):
    bench.put({f"{number}": "" for number in range(50)})
    read, entered, release = [], threading.Event(), threading.Event()
    monkeypatch.setattr(
        searching, "_text", lambda file: (read.append(file), entered.set(), release.wait(), ("", ""))[-1]
    )
    task = asyncio.create_task(bench("search_code", query="x"))
    await asyncio.to_thread(entered.wait)
    task.cancel()
    await asyncio.wait([task])
    release.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert len(read) == 1


def test_the_tree_is_bounded_and_keeps_the_upper_levels(bench):
    bench.put({f"data/{number}.csv": "" for number in range(300)} | {"src/app/main.py": "", "z.md": ""})
    outline = tree(bench.root, bench.root, 4000)
    assert outline.startswith("data/\n  0.csv") and outline.endswith("  ...\nsrc/\n  app/\n    main.py\nz.md")
    assert len(small := tree(bench.root, bench.root, 100)) < 130 and "z.md" in small
