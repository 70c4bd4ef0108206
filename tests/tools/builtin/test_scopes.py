"""These lines are only ever classified."""

import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.agent.approvals import Approvals
from addi_desktop.agent.preferences import Preferences
from addi_desktop.config.store import Store
from addi_desktop.tools.builtin.dangers import danger_of
from addi_desktop.tools.builtin.running import approval_of
from addi_desktop.tools.builtin.scopes import scopes_of
from addi_desktop.tools.types import ToolContext
from tests.support.systems import IS_WINDOWS, needs

ROOT = Path("/w")


def names(line):
    return tuple(scope.name for scope in scopes_of(line, ROOT))


@pytest.fixture
def store(tmp_path):
    return Store(Preferences, tmp_path / "chat.json", tmp_path)


@pytest.fixture
def asks(bench, store):
    """Whether the user is asked about a line, and so gives this answer."""

    async def asks(line, answer="no"):
        async def ask(approval):
            asked.append(approval)
            return answer

        asked = []
        await Approvals(store, ask)(await approval_of(ToolContext(bench.root), line))
        return bool(asked)

    return asks


@pytest.mark.parametrize(
    ("seen", "covered", "others"),
    [
        ("git status", "git status -s src", "git log, git add ., git checkout a, git switch -f b, git rm -f a, git"),
        ("git stash list", "git stash list -3", "git stash, git stash pop, git stash drop"),
        ("git remote -v", "git remote", "git remote add a b, git remote -v remove a"),
        ("git switch main", "git switch other", "git switch -f other"),
        ("git checkout -b a", "git checkout -b b", "git checkout src/app.py"),
        ("git diff", "git diff --stat", "git diff --output=a, git diff --no-index a b"),
        ("npm run test", "npm run test -- -u", "npm run deploy, npm publish, npm --prefix run test"),
        ("npm --version", "npm --version", "npm ls, npm install"),
        ("gh pr view 1", "gh pr view 2", "gh pr merge 1, gh repo delete x"),
        ("docker compose ps", "docker compose ps -a", "docker compose down, docker compose -f ps down"),
        ("kubectl -n a get pods", "kubectl -n a get pods", "kubectl -n a delete pods"),
        ("make test", "make test", "make clean, make test clean, make"),
        ("make", "make", "make clean"),
        (
            "python -m pytest",
            "python -m pytest -q tests",
            "python a.py, python -m pip install x, python -m py",
        ),
        ("python manage.py test", "python manage.py test -v2", "python manage.py flush"),
        ("python -m pip list", "python -m pip list -o", "python -m pip uninstall x"),
        ("acme db status", "acme db status --json", "acme db drop, acme destroy"),
        ("acme --help", "acme a.txt", "acme destroy, acme -y destroy"),
        ("curl https://a.test", "curl https://a.test", "curl https://b.test"),
        ("sed -n 1,5p a", "sed -n 9p b", "sed -i 1d a, sed 'w b' a"),
        ("echo one", "echo two", "echo one > a"),
    ],
)
async def test_always_covers_what_the_user_saw(asks, seen, covered, others):
    assert await asks(seen, "always") and not await asks(covered)
    assert [line for line in others.split(", ") if not await asks(line)] == []


@pytest.mark.parametrize("line", ["git checkout a", "rm a", "cp a b", "git co a", "python", "curl"])
async def test_some_lines_ask_every_time(asks, store, line):
    assert await asks(line, "always") and await asks(line) and store.value.always == []


@pytest.mark.parametrize(
    ("program", "covered", "others"),
    [
        (
            "git",
            "git status -s, git log -3 && git diff, git branch -a, git stash list, git remote -v, git tag -l 'v*'",
            "git add ., git commit -m a, git push, git stash, git branch x, git branch; git branch -d x, git tag v1,"
            " git remote add a b, git checkout a, git log --output=a, git grep -Ovim a, git show HEAD:.env, git st",
        ),
        ("npm", "npm ls, npm audit, npm --version", "npm install, npm run build, npm audit fix"),
        ("docker", "docker ps, docker compose logs", "docker rm a, docker compose down, docker volume prune"),
        ("python", "python a.py, python -m pytest, python -m pip list", "python -m pip uninstall a, python -c 1"),
        ("pytest", "pytest tests, pytest -k slow", "pytest; ls"),
    ],
)
async def test_an_approval_of_a_whole_program_covers_its_read_only_subcommands(asks, store, program, covered, others):
    with store.edit() as preferences:
        preferences.always = [("command", program)]
    assert [line for line in covered.split(", ") if await asks(line)] == []
    assert [line for line in others.split(", ") if not await asks(line)] == []


async def test_an_approved_program_is_not_pointed_at_a_secret(bench, asks):
    bench.put(dict.fromkeys([".env", "api/server.key", "a.py"], ""))
    assert await asks("cd api && cat a.py | grep x", "always")
    for line in ("cat a.py", "cat *.py", "grep secret a.py", "grep process.env a.py"):
        assert not await asks(line), line
    token = Path(os.environ["ADDI_HOME"], "addi-state/state.json").as_posix()
    for line in ("cat .env", "cat .e*", "cd api && cat server.key", "grep --file=.env a.py", "grep -rn KEY ."):
        assert await asks(line), line
    assert await asks("cat a.py,.env") and await asks("cat -Path:.env") and not await asks("cat -Path:a.py,a.py")
    assert await asks(f"cat '{token}'") and await asks("cat .env", "always") and not await asks("cat .env")


@needs("git")
async def test_a_redirection_over_a_tracked_file_asks_every_time(bench, asks):
    bench.put({"src/[a].py": "", "out.log": ""})
    for command in ("init", "add src"):
        subprocess.run(["git", *command.split()], cwd=bench.root, check=True, capture_output=True)
    for line, again in {
        "git show HEAD:x >'src/[a].py'": True,
        "cd src; ls >| [a].py": True,
        "ls > $OUT": True,
        "ls >> src/[a].py": False,
        "ls > out.log 2>&1": False,
    }.items():
        assert await asks(line, "always") and await asks(line) == again, line


@pytest.mark.parametrize(
    ("line", "scopes"),
    [
        ("pytest -k 'a or b' 2>&1 | tail -5", ("pytest", "tail")),
        ("git add . && git commit -m 'a; b'\nls", ("git add", "git commit", "ls")),
        ("ls & whoami", ("ls", "whoami")),
        ("python -m pytest -p no:x 2>/dev/null", ("python -m pytest",)),
        ("./gradlew test", (f"{ROOT / 'gradlew'} test",)),
    ],
)
def test_a_plain_line_needs_each_of_its_programs(line, scopes):
    assert names(line) == scopes


@pytest.mark.parametrize(
    "line",
    [
        *("ls > a", "ls $(x)", "ls `x`", 'ls "$X"', "ls <(x)", "PATH=. ls", "env x", "sh a.sh", "xargs x", "ls 'a"),
        *("python -c x", "node -e x", "git -c a=b log", "find . -exec x +", "ls \\; x", "l? a", "ls #", "ls (x)"),
        *("cd sub && ./run", "rg --pre x a", "fd -x y", "git fetch --upload-pack=x"),
    ],
)
def test_any_other_line_is_covered_only_by_itself(line):
    assert names(line) == (line,)


@given(st.text("rm -f;&|'\"\\$()`\n#=/ ", max_size=30))
def test_any_line_can_be_classified_and_a_second_command_never_hides(noise):
    danger_of(noise)
    line = f"ls {noise}\nwhoami"
    assert names(line) in ((), (line,)) or "whoami" in names(line)


async def test_an_approval_does_not_cover_what_a_shell_of_windows_reads_as_more_commands(asks):
    assert await asks("grep a b", "always") and not await asks("grep 'a;b' c")
    assert await asks("grep --% ' | other '")
    assert await asks("grep 'a&other' c") == IS_WINDOWS
