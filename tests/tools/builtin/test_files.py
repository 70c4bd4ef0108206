import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.agent.mentions import mentions_in
from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin import builtins
from addi_desktop.tools.builtin.changes import Snapshot, diff_of
from addi_desktop.tools.builtin.text import MAX_FILE_BYTES
from addi_desktop.tools.builtin.undo import undo
from tests.support.systems import IS_WINDOWS, IS_WINE, windows_lacks
from tests.tools.builtin.conftest import contents

WRITES = [
    ("create_file", {"content": "x"}),
    ("write_file", {"content": "x"}),
    ("insert_edit_into_file", {"new_text": "x", "line": 1}),
    ("create_directory", {}),
    ("move_file", {"destination": "moved"}),
    ("delete_file", {}),
]
READS = [("read_file", {}), ("list_dir", {}), ("get_errors", {}), ("git_diff", {}), ("git_log", {})]
SEARCHES = [("search_code", {"query": "x"}), ("find_files", {"pattern": "*"})]


async def test_reads_numbered_ranges(bench):
    bench.put({"a.txt": "\ufeffone\r\ntwo\x0c\r\n三\r\n", "long.txt": "x\n" * 2500})
    assert await bench.ok("read_file", path="a.txt") == "1\tone\n2\ttwo\x0c\n3\t三"
    assert await bench.ok("read_file", path=" ./a.txt", start_line=3, end_line=99) == "3\t三"
    assert "lines 1 to 3" in await bench.fails("read_file", path="a.txt", start_line=4)
    assert (await bench.ok("read_file", path="long.txt")).endswith("Go on with start_line=2001.]")
    assert await bench.ok("list_dir") == "a.txt\nlong.txt"


async def test_says_why_a_file_cannot_be_read(bench):
    bench.put({"big": b"x" * (MAX_FILE_BYTES + 1), "d/gbk.txt": "中文".encode("gbk")})
    for path, cause in {"big": "10 MB", "d/gbk.txt": "not UTF-8", "d": "not a file", "a\0": "not a valid"}.items():
        assert cause in await bench.fails("read_file", path=path)
    assert "nope" in await bench.fails("read_file", path="nope")


@windows_lacks("pipes in folders")
async def test_a_pipe_is_neither_read_nor_searched(bench):
    os.mkfifo(bench.root / "pipe")
    os.mkfifo(bench.root / ".gitignore")
    assert "not a file" in await bench.fails("read_file", path="pipe")
    assert await bench.ok("search_code", query="x") == "No match."


@pytest.mark.parametrize(("tool", "arguments"), WRITES + READS + SEARCHES)
async def test_paths_stay_inside_the_workspace(bench, tool, arguments):
    (outside := bench.root.parent / "work-other").mkdir()
    (outside / "a").write_text("private")
    paths = ["../work-other/a", "..\\work-other\\a", str(outside / "a")]
    if not IS_WINE:
        (bench.root / "link").symlink_to(outside)
        (bench.root / "loop").symlink_to("loop")
        paths += ["link/a", "link/new/b", "loop/../link/a"]
    before, bench.agrees = contents(outside), True
    for path in paths:
        assert "outside the workspace" in await bench.fails(tool, path=path, **arguments)
    assert contents(outside) == before


async def test_a_link_is_written_through_but_deleted_itself(bench):
    bench.put({"real": "a"})
    (bench.root / "link").symlink_to("real")
    (bench.root / "dangling").symlink_to("../elsewhere")
    assert "outside" in await bench.fails("write_file", path="dangling", content="b")
    assert "outside" in await bench.fails("move_file", path="real", destination="../elsewhere")
    await bench.ok("write_file", path="link", content="b")
    await bench.ok("delete_file", path="link")
    assert (bench.root / "real").read_text() == "b"
    undo(bench.session.changes)
    assert (bench.root / "link").is_symlink() and (bench.root / "link").read_text() == "a"


@pytest.mark.parametrize(("tool", "arguments"), WRITES)
async def test_writing_needs_the_switch_or_where_there_is_none_an_approval(bench, tool, arguments):
    bench.put({"a": "1"})
    before, bench.session.may_write, bench.agrees = contents(bench.root), False, True
    assert "Writing is off" in await bench.fails(tool, path="a", **arguments)
    bench.mode, bench.session.may_write, bench.agrees = "mcp", None, False
    assert "approval" in await bench.fails(tool, path="a", **arguments)
    assert [approval.kind for approval in bench.asked] == ["write"]
    assert contents(bench.root) == before


@pytest.mark.parametrize(
    "path",
    [
        *(".git/hooks/x", ".addi/public/t.yaml", "sub/.VSCode/tasks.json", ".git. /x", ".husky/pre-commit"),
        *(".claude/settings.json", ".mcp.json", ".bashrc"),
    ],
)
async def test_guarded_folders_ask(bench, path):
    bench.put({"a": "1"})
    assert "approval" in await bench.fails("create_file", path=path, content="x")
    assert "approval" in await bench.fails("move_file", path="a", destination=path)
    assert list(contents(bench.root)) == ["a"]
    bench.agrees = True
    await bench.ok("create_file", path=path.replace(" /", "/") if IS_WINDOWS else path, content="x")


@pytest.mark.parametrize("name", [".env", "api/.ENV.local", "server.pem", ".ssh/config", "id_rsa", ".git/config"])
async def test_secrets_ask_by_every_way_to_them(bench, name):
    bench.put({name: "KEY=hunter2"})
    assert "approval" in await bench.fails("read_file", path=name)
    assert "approval" in await bench.fails("move_file", path=name, destination="plain.txt")
    assert "approval" in await bench.fails("insert_edit_into_file", path=name, old_text="KEY=h", new_text="")
    for path in (".", name):
        assert "hunter2" not in await bench.ok("search_code", query="KEY", path=path)
    if not IS_WINE:
        (bench.root / "notes.txt").symlink_to(name)
        assert "approval" in await bench.fails("read_file", path="notes.txt")
    bench.agrees = True
    assert "hunter2" in await bench.ok("read_file", path=name)


async def test_more_kinds_of_secret_and_their_copies_ask(bench):
    names = """prod.tfstate.backup terraform.tfstate.1700000000.backup a.auto.tfvars.json server.key.bak id_rsa.old
    tls.pem~ .env~ .env.swp id_ed25519_work AuthKey_X1.p8 kubeconfig vpn.ovpn .my.cnf .vault-token
    .bash_history db-credentials.json secrets.prod.yaml secrets/db_password .config/gh/hosts.yml
    .codex/auth.json wp-config.php app-firebase-adminsdk-x1.json serviceAccountKey.json
    .dev.vars.staging credentials.json.orig openai_api_key.txt passwords.txt token.txt .apikey
    .gemini/oauth_creds.json .config/github-copilot/apps.json .cache/huggingface/token .sentryclirc"""
    names = names.split()
    bench.put(dict.fromkeys(names, "hunter2"))
    assert [name for name in names if not (await bench("read_file", path=name)).is_error] == []
    assert len(bench.asked) == len(names) and "hunter2" not in await bench.ok("search_code", query="hunter")


async def test_ordinary_files_do_not_ask(bench):
    names = """.env.example secrets.py environment.yml id_rsa.pub .github/ci.yml .gitignore main.tf notes.txt.bak
    config/secrets/vault.py secrets.example.yaml locales/en/auth.json tokens.json api.key.ts id_rsa_work.pub
    docs/secrets.md secretary.json prod.tfvars.example profile.py tokens.txt api_key.py reset_password.html"""
    for name in names.split():
        await bench.ok("create_file", path=name, content="x")
        await bench.ok("read_file", path=name)
    assert bench.asked == []


async def test_addis_own_files_ask_when_the_workspace_holds_them(bench, home):
    bench.root = Paths.find().config.parent
    assert "approval" in await bench.fails("read_file", path="addi/addi-state/state.json")
    assert "approval" in await bench.fails("write_file", path="addi/addi-state/chat.json", content="{}")
    hit, miss = [await bench.ok("search_code", query=query) for query in (home.state.value.token, "absent")]
    assert hit == miss


@pytest.mark.parametrize(
    ("before", "tool", "arguments", "after"),
    [
        ("\ufeffa\r\nb\r\n", "write_file", {"content": "x\ny\n"}, "\ufeffx\r\ny\r\n"),
        ("a\nb\n", "write_file", {"content": "x\r\n"}, "x\n"),
        ("a\r\nb\nc\r\n", "write_file", {"content": "a\nb\nnew\nc\n"}, "a\r\nb\nnew\r\nc\r\n"),
        ("\ufeffa\r\nb\r\nc\n", "edit", {"old_text": "a\nb", "new_text": "1\n\\2"}, "\ufeff1\r\n\\2\r\nc\n"),
        ("a\r\nb\r\n", "edit", {"old_text": "\nb", "new_text": ""}, "a\r\n"),
        ("\ufeffa\r\n", "edit", {"line": 1, "new_text": "x"}, "\ufeffx\r\na\r\n"),
        ("a\n", "edit", {"line": 2, "new_text": "x\n"}, "a\nx\n"),
        ("a\nb", "edit", {"line": 3, "new_text": "x"}, "a\nb\nx"),
        ("", "edit", {"line": 1, "new_text": "x"}, "x\n"),
    ],
)
async def test_writes_keep_line_ends_and_bom(bench, before, tool, arguments, after):
    bench.put({"f": before})
    await bench.ok(tool.replace("edit", "insert_edit_into_file"), path="f", **arguments)
    assert (bench.root / "f").read_bytes() == after.encode()


async def test_a_read_only_file_is_not_written(bench):
    bench.put({"locked": "a"})
    (bench.root / "locked").chmod(0o444)
    assert "read-only" in await bench.fails("write_file", path="locked", content="b")


@windows_lacks("file modes")
async def test_modes_are_kept_and_new_files_get_the_usual_one(bench):
    bench.put({"run.sh": "a", "usual": ""})
    (bench.root / "run.sh").chmod(0o751)
    await bench.ok("write_file", path="run.sh", content="b")
    await bench.ok("create_file", path="new", content="b")
    now = contents(bench.root)
    assert (now["run.sh"].mode, now["new"].mode) == (0o751, now["usual"].mode)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("create_file", {"path": "f", "content": "x"}, "already exists"),
        ("write_file", {"path": "gbk", "content": "x"}, "not UTF-8"),
        ("write_file", {"path": "utf16", "content": "x"}, "not UTF-8"),
        ("write_file", {"path": "d", "content": "x"}, "not a file"),
        ("write_file", {"path": "f"}, "content"),
        ("insert_edit_into_file", {"path": "f", "old_text": "b", "new_text": "x"}, "lines 2 and 3"),
        ("insert_edit_into_file", {"path": "f", "old_text": "aa", "new_text": "x"}, "more than once"),
        ("insert_edit_into_file", {"path": "f", "old_text": "z", "new_text": "x"}, "not in the file"),
        ("insert_edit_into_file", {"path": "f", "line": 9, "new_text": "x"}, "from 1 to 4"),
        ("insert_edit_into_file", {"path": "f", "new_text": "x"}, "either"),
        ("move_file", {"path": "f", "destination": "gbk"}, "already exists"),
        ("move_file", {"path": "nope", "destination": "new/x"}, "nope"),
        ("delete_file", {"path": "d"}, "Cannot use d"),
        ("delete_file", {"path": "."}, "not a file"),
        ("create_directory", {"path": "f"}, "Cannot use f"),
    ],
)
async def test_a_refused_write_says_why_and_changes_nothing(bench, tool, arguments, cause):
    bench.put({"f": "aaa\nb\nb\n", "gbk": "中文".encode("gbk"), "utf16": "ab".encode("utf-16-le"), "d/x": ""})
    before = contents(bench.root)
    assert cause in await bench.fails(tool, **arguments)
    assert (contents(bench.root), bench.session.changes) == (before, [])


async def test_a_folders_name_never_becomes_a_file(bench):
    bench.put({"a": "x"})
    assert "slash" in await bench.fails("move_file", path="a", destination="docs/")
    for tool in ("create_file", "write_file"):
        assert "slash" in await bench.fails(tool, path="docs\\", content="")
    assert [path.name for path in bench.root.iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("before", "tool", "arguments", "after", "said"),
    [
        ("a\r\nb\r\n", "write_file", {"content": "a\nb\n"}, "a\nb\n", "line ends of f, from CRLF to LF"),
        ("\ufeffa\nb", "write_file", {"content": "a\r\nb"}, "\ufeffa\r\nb", "from LF to CRLF"),
        ("\ufeffa\r\n", "write_file", {"content": "\ufeffa\n"}, "\ufeffa\n", "from CRLF to LF"),
        ("a\r\na\n", "write_file", {"content": "a\na\n"}, "a\na\n", "from LF and CRLF to LF"),
        ("a\r\nb\n", "edit", {"old_text": "a\r\n", "new_text": "a\n"}, "a\nb\n", "only the line ends"),
        ("a\r\nb\r\n", "write_file", {"content": "a\nB\n"}, "a\r\nB\r\n", "Wrote f."),
        ("a\r\na\n", "write_file", {"content": "a\r\na\n"}, None, "Nothing changed"),
        ("\ufeffa\n", "write_file", {"content": "a\n"}, None, "Nothing changed"),
        ("", "write_file", {"content": ""}, None, "Nothing changed"),
        ("a\r\nb\r\n", "edit", {"old_text": "a\nb", "new_text": "a\nb"}, None, "Nothing changed"),
    ],
)
async def test_a_write_says_what_it_did(bench, before, tool, arguments, after, said):
    bench.put({"f": before})
    assert said in await bench.ok(tool.replace("edit", "insert_edit_into_file"), path="f", **arguments)
    assert (bench.root / "f").read_bytes() == (after or before).encode()
    assert len(bench.session.changes) == bool(after)


async def test_making_a_folder_says_whether_it_was_there(bench):
    assert "Created" in await bench.ok("create_directory", path="d")
    assert "Nothing changed" in await bench.ok("create_directory", path="d")


@pytest.mark.parametrize(("tool", "arguments"), WRITES + READS + SEARCHES)
async def test_the_home_folder_and_other_systems_paths_never_become_folders(bench, tool, arguments):
    for path in ("~/note.txt", "~", " ~\\a", "$HOME/a", "${HOME}/a", "%UserProfile%\\a", "Z:\\a", "file:///tmp/a"):
        assert "outside the workspace" in await bench.fails(tool, path=path, **arguments)
    assert contents(bench.root) == {}


@pytest.mark.parametrize("name", ["%TEMP%", "$PWD", "$HOMEPAGE", "${workspaceFolder}"])
async def test_a_variable_is_a_folders_name_only_if_that_folder_exists(bench, name):
    assert "outside the workspace" in await bench.fails("write_file", path=f"{name}\\a", content="x")
    assert contents(bench.root) == {}
    (bench.root / name).mkdir()
    await bench.ok("write_file", path=f"{name}/a", content="x")
    assert (bench.root / name / "a").read_text() == "x"


async def test_a_path_from_the_home_folder_may_lead_into_the_workspace(bench, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(bench.root.parent))
    await bench.ok("write_file", path="~/work/src/a.py", content="x")
    assert list(contents(bench.root)) == ["src", "src/a.py"]
    assert await bench.ok("find_files", pattern="~/work/**/*.py") == "src/a.py"
    assert list(mentions_in("See @~/work/src/a.py:1", bench.root)) == [("~/work/src/a.py", 1, 1)]
    for pattern in ("~/*.py", "../*.py"):
        assert "outside the workspace" in await bench.fails("find_files", pattern=pattern)


@pytest.mark.parametrize("name", ["~$notes.docx", "a~", "./~/a", "d/~/a", "$id.tsx", "$id/a", "./$PWD/a", "[id]/a"])
async def test_names_that_only_look_special_are_taken_as_they_are(bench, name):
    await bench.ok("create_file", path=name, content="x")
    assert (bench.root / name).read_text() == "x"


@given(*[st.lists(st.sampled_from("abc"), max_size=30)] * 2)
def test_a_diff_leads_from_the_old_text_to_the_new(old, new):
    before, after = (Snapshot(kind="file", data="".join(f"{x}\n" for x in lines).encode()) for lines in (old, new))
    built, at = [], 0
    for line in diff_of(before, after).splitlines():
        if line.startswith("@@"):
            start = int(line.split()[1][1:]) - 1
            built, at = built + old[at:start], start
            continue
        assert line[0] == "+" or old[at] == line[1:]
        at += line[0] != "+"
        built += [line[1:]] * (line[0] != "-")
    assert built + old[at:] == new


async def test_the_pinned_file_and_skills(bench):
    assert "No file is pinned" in await bench.fails("get_current_file_path")
    bench.session.pinned = bench.root / "src/a.py"
    assert await bench.ok("get_current_file_path") == "src/a.py"
    bench.put({".claude/skills/x/SKILL.md": "\ufeff---\r\nname: Ship\r\ndescription: a: b\r\n---\r\nTag it.\r\n"})
    assert await bench.ok("read_skill", name="ship") == "This skill's files are in .claude/skills/x/.\n\nTag it."
    assert "Ship" in await bench.fails("read_skill", name="../x")


def test_what_is_on_by_default(bench):
    ours = {tool.name for tool in builtins()}
    ask, agent, mcp = ({tool.name for tool in bench.registry.tools(mode)} for mode in ("ask", "agent", "mcp"))
    assert len(ours) == 20 and ours <= agent and not ours & mcp
    assert ours - ask == {tool for tool, _ in WRITES} | {"run_in_terminal", "get_terminal_output", "kill_terminal"}
