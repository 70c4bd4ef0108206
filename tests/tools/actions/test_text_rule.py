"""A tool that evaluates text takes only plain words. Any other takes any text."""

import os
import subprocess

import pytest

from addi_desktop.errors import AddiError
from addi_desktop.tools.actions import text_rule
from addi_desktop.tools.actions.checker import check
from addi_desktop.tools.actions.reader import read_action
from tests.support.systems import needs
from tests.tools.support import cases, python, run, source, tool, write, writes

X = "${{ inputs.x }}"
TEXT = "a; touch RAN"
EVALUATING = {
    "bash": [
        *("eval 'echo §'", 'eval "$INPUT_X"', "trap 'echo §' EXIT", "trap 'eval $V' EXIT", ". §", 'source "$V"'),
        *("sh -c 'echo §'", 'bash -euo pipefail -c "$V"', '"$SHELL" -c "§"', "docker exec box sh -lc '§'", "/bin/sh"),
        *("ssh box 'ls §'", 'make V="§"', "sudo make", "b'a'sh -c a", "\\make", "a=$(make)", "cat <<E\n$(make)\nE"),
        *("python3 -c 'pass' §", "python3 -uc a", "node -e a", "node --eval=a", "node -p a", "node -r a.js -e §"),
        *("perl -pe 's/a/§/'", "perl -i.bak -lane a", "ruby -e a", "php -r a", "deno eval a", "python3 -W ignore -c a"),
        *("uv run python -c a", "docker exec -i box python - < a", "python3 §", "python3 - <<'EOF'\n'§'\nEOF"),
        *("echo § | python3", "echo § | sh", "echo § |\n bash -s", "bash <<EOF\necho §\nEOF", "sh <<< §", "sh < a.sh"),
        *("bash <(echo §)", "bash /dev/stdin", "sh *.sh", 'sh "$D/a.sh"', "xargs sh", "find . -exec sh {} +"),
        *("echo § > a.sh; sh ./a.sh", "echo § > a; . a", "echo § > a.py; python3 a.py", "echo § > A.sh; ./a.sh"),
        *("echo § > 'a b.sh'; sh 'a b.sh'", "a=§; $a", "$INPUT_X", 'f() { "$@"; }', "$(cat a)", "xargs -I{} {}"),
        *("awk '/§/' f", 'awk -F: "/$V/"', "awk '{system($0)}'", "sed 's/§/b/' f", 'sed -e p -e "s/$V//"'),
        *("git -c § log", "git submodule foreach §", "git rebase --exec §", "echo § | sudo -s", "flock a -c §"),
        *("docker run --entrypoint sh box -c §", "git clone -c § a", "docker run box python -X utf8 -c §"),
        *("php -r 'echo §;' a", "npx -p a -c §", "awk '{print | \"sort\"}'", "awk '{print | \"sh\"}'"),
        *("echo § | sqlite3 a.db", "echo § | mysql a", "psql -c § -c 'select 1'", "sh a.sh; sh a.sh", "$D/a"),
        *("python3 a.py § > a.py; python3 a.py", 'echo § > a.sh; "$D/a.sh"', "echo § | sqlite3 -separator , a.db"),
        *("R -e §", "julia -e §", "npx ts-node -e §", "docker exec box perl -0pe §", "mingw32-make §", "npm exec -c §"),
        *("docker exec db psql -U me -tAc §", "kubectl exec db -- mysql --execute=§", "python3 manage.py shell -c §"),
        *("adb -s a shell ls §", "nix-shell -p a --run §", "tmux new -d §", "bundle exec rails runner §"),
        *("echo § | docker exec -i db psql -U me", "docker compose exec -T db mysql <<< §", "scp a me@box:/tmp/§"),
        *("echo § | kubectl exec -i box -- python3 -u", 'rsync -a "$HOST:$V" .'),
        *("su me -c a", "watch §", "sqlite3 a.db §", "psql -c §", "BASH_ENV=§ a", "echo ${V@P}", "pwsh -Command a"),
    ],
    "pwsh": [
        *("iex 'echo §'", "'§' | Invoke-Expression", "$a = INVOKE-EXPRESSION $env:INPUT_X", "iex('§')", "& $a"),
        *("&($a)", ". $a", "[scriptblock]::Create('§')", "pwsh -Command echo §", "cmd /c echo §", "bash -c '§'"),
        *("powershell a.ps1 §", "Start-Process a §", "'§' > a.ps1; ./a.ps1", "'§' > a.ps1; . .\\a.ps1"),
    ],
    "python": [
        *("eval('§')", "exec(a)", "os.system(f'ls §')", "from os import system as s", "os.popen(a)", "f'{eval(a)}'"),
        *("run('ls §', shell=True)", "run(a, shell = flag)", "subprocess.getoutput(a)", "a = shlex.split('§')"),
        *("subprocess.run(['sh', '-c', 'ls §'])", "a = ['make', 'V=§']\nsubprocess.run(a)", "subprocess.run([a, '§'])"),
        *("subprocess.run([sys.executable, '-c', a])", "subprocess.run(('ssh', a))", "subprocess.run(a.split())"),
        *("SH = '/bin/sh'\nsubprocess.run(a)", "open('a.sh', 'w')\nsubprocess.run(['sh', 'a.sh'])"),
        *("subprocess.run([\n  'sh',\n  'dir/' + a,\n])", "a = os.environ['INPUT_X'].split()\nsubprocess.run(a)"),
    ],
    "node": [
        *("eval('§')", "new Function('§')", "const c = require('child_process')", "require(a)", "import('./§')"),
        *('import { exec as e } from "node:child_process"', "require('vm')", "Bun.spawn(a)"),
    ],
    "cmd": ["echo %INPUT_X%", "call a !INPUT_X!", "make"],
    "perl {0}": ["system($ENV{INPUT_X})", "print `ls $ENV{INPUT_X}`"],
    "make -f {0}": ["all:"],
    "${{ runner.os == 'Windows' && 'pwsh' || 'bash' }}": ["iex $a"],
}
ORDINARY = {
    "bash": [
        *("grep -c § f", "head -c § f", "sudo ls §", "timeout 5 ls §", 'timeout "$T" ls §', "command -v §", "cd §"),
        *("python3 a.py §", "python3 -m pytest -k §", "echo § | python3 a.py", "python3 -u a.py -m § -c §"),
        *("node a.js -p §", "node --version", "python3 -V", "which python3", "ps | grep node | grep §", "bun test §"),
        *('bash deploy.sh "§"', "bash -eu a.sh -c §", "sh -o errexit a §", "source .venv/bin/activate", ". ./a.env"),
        *('bash "$GITHUB_ACTION_PATH/a.sh" §', "${{ github.action_path }}/a.sh §", "./a §; ./a b", "pwsh -File a.ps1"),
        *("awk -v a=§ '$1 == a' f", "sed 's/a/b/' §", "echo § | jq . | sed 's/$/b/'", "sed 's/.sh/b/' f", "A=§ a"),
        *("trap 'rm -f \"$t\"' EXIT", "git commit -m §", "git switch -c §", "git -C a grep -c §", "git add . §"),
        *("# make sure: bash -c\nls §", "echo 'make it §'", "ls source § src/make", "cmake §", "go test ./cmd §"),
        *("cat <<E\nmake §\nE", "case § in make|sh) :;; esac", "echo § > make", "yq eval . §", "psql -v a=§ -f a.sql"),
        *("[[ -n § && $a ]]", "n=$(grep -c § f); [[ $n -gt 0 ]]", "i=$((i + 1))", "find . -name § -exec ls {} +"),
        *('log() { echo "$1"; }; log §', "a=(§ $b); for i in ${a[@]}; do echo $i; done", "/usr/bin/git log; git log"),
        *("python3 -X utf8 -m pytest -k §", "python3 -W ignore -m a §", "py -3.12 a.py §", "deno run -A a.ts §"),
        *("node --test --test-name-pattern=§", "python3 manage.py a; python3 manage.py b §", "node -r a.js b.js §"),
        *('"$JAVA_HOME/bin/java" -jar a.jar §', '"$(git rev-parse --show-toplevel)/a.sh" §', "npx eslint -c a.js §"),
        *("awk '{print $1 \"|\" $2}' §", "ls § | sed 's/.sh$//'", "sqlite3 -csv a.db .dump | grep §"),
        *("docker exec db psql -c 'select 1' | grep §", "docker logs mysql --since §", "julia a.jl §", "grep -R -e §"),
        *("docker run --name mysql -e MYSQL_PASSWORD=§ mysql", "tmux capture-pane -pt §", "python3 manage.py a -c §"),
        *("adb install §", "grep R -e §", "R CMD check §", "rails runner a.rb §", "grep shell -e §", "npm exec a §"),
        *("echo § | docker exec -i box python3 a.py", "docker exec -i db psql -tAc 'select 1' | grep §"),
        *("scp § box:/tmp/", "scp box:a.log ./§", "rsync -a --chown=a:§ a/ b:c/", "scp C:/§ box:", "rsync a b::c/§"),
        *("docker run -dit -e MYSQL_PASSWORD=§ mysql", "docker exec -it mysql ls §"),
        *("psql -d a -c 'select 1' | grep §", "mysql -e 'select 1' a | grep §"),
    ],
    "pwsh": [
        *("git log §", "& git log §", "'§' | Out-File a", "& { echo § }", "$a = Get-Item §", "return '§'"),
        *("# iex\necho 'make iex'", "./a.ps1 §", '& "$PSScriptRoot/a.ps1" §', "$a.Trim() | echo", "if ($a) { $b }"),
    ],
    "python": [
        *("subprocess.run(['git', 'log', '§'])", "subprocess.Popen(['bash', 'a.sh', '§'], shell=False)"),
        *("a = ['git', 'log', '§']\nsubprocess.run(a, cwd='§')", "subprocess.run(a + ['§'])", "a = ['make', '§']"),
        *("subprocess.run([sys.executable, 'a.py', '§'])", "import subprocess\nprint(a, [b], ['§'], 'make it')"),
        *("re.compile('§')", "platform.system()", "a = {'role': 'system'}  # exec", "c.execute(ast.literal_eval('§'))"),
        "ask(system='Be brief.', text='§')",
    ],
    "node": ["const a = '§'; const b = require('fs')", "/a/.exec('§') // child_process", "console.log('eval §')"],
    "cmd": ['echo !INPUT_X! >> "%GITHUB_OUTPUT%"'],
    "perl {0}": ["print $ENV{INPUT_X}"],
    "fish {0}": ["echo $INPUT_X"],
}


@pytest.mark.parametrize(("shell", "script"), cases(EVALUATING))
async def test_an_evaluator_narrows_the_input_and_the_checker_says_the_same(shell, script, tmp_path):
    (warning,) = check(tool(script, shell).encode())
    with pytest.raises(AddiError, match=r"on line \d+ evaluates text, so x may only .* code: true") as refusal:
        await run(tool(script, shell), tmp_path, x=TEXT)
    assert str(warning.phrase) == str(refusal.value) and not warning.is_error


@pytest.mark.parametrize(("shell", "script"), cases(ORDINARY))
def test_other_tools_are_not_narrowed(shell, script, monkeypatch):
    monkeypatch.setenv("PATH", "")  # On Windows, npm would be found as a batch file.
    assert check(tool(script, shell).encode()) == []


@needs("bash")
@needs("make")
@needs("python3")
@pytest.mark.parametrize(
    "steps",
    [
        [f'echo "V={X}" >> $GITHUB_ENV', 'bash -c "echo $V"'],
        [{"shell": "python", "run": f'import os as o; o.system("echo {X}")'}],
        [f'echo "echo {X}" > a.tmp; mv a.tmp a.sh; sh a.sh'],
        [f'make V="{X}"'],
        [{"env": {"V": X}, "run": 'eval "echo $V"'}],
        ['echo "echo $INPUT_X" > a.sh', {"env": {"F": "a.sh"}, "run": "sh $F"}],
        [{"uses": "./outer"}],
        ['echo "echo $INPUT_X" > made.sh', {"uses": "./runs"}],
    ],
)
async def test_however_it_is_passed_only_a_plain_word_arrives(steps, tmp_path):
    (tmp_path / "Makefile").write_text("all:\n\t@echo $(V)\n")
    write(tmp_path / "outer/action.yml", {"uses": "./inner", "with": {"x": X}}, inputs={"x": {}})
    write(tmp_path / "inner/action.yml", 'eval "echo $INPUT_X"', inputs={"x": {"code": True}})
    write(tmp_path / "runs/action.yml", "sh made.sh")
    steps = [step | {"with": {"x": X}} if "uses" in step else step for step in steps]
    text = source("touch started", *steps, inputs={"x": {}})
    with pytest.raises(AddiError, match="one plain word") as refusal:
        await run(text, tmp_path, x=TEXT)
    assert not (tmp_path / "started").exists()
    assert [str(problem.phrase) for problem in check(text.encode(), tmp_path)] == [str(refusal.value)]
    assert (await run(text, tmp_path, x="v1.2/中文")).text == "v1.2/中文\n"


@pytest.mark.parametrize("text", ["", "a-b", "._/:@+,", "007", "Zoë", "Zoe\u0308", "版本2", "हिन्दी", "Привет"])
def test_plain_words(text):
    assert text_rule.is_plain(text)


@pytest.mark.parametrize("text", ["-a", "-1", "a\n", " a", "a\u3000b", *"'\"`\\$;&|<>(){}[]*?~#!%=^’；😀"])
def test_other_text(text):
    assert not text_rule.is_plain(text)


def test_the_line_is_the_evaluators_own():
    head = "description: d\ninputs: {x: {}}\nruns:\n  using: composite\n  steps:\n    - run: echo\n"
    (problem,) = check(f"{head}    - run: |\n        echo {X}\n\n        sudo make all\n".encode())
    assert problem.line == 10 and "make on line 10 evaluates text" in str(problem)


@pytest.mark.parametrize(("options", "count"), [(["echo", "ls -l"], 0), (["echo", "sh -c"], 1)])
def test_each_option_of_a_choice_is_read(options, count):
    text = source({"shell": "bash", "run": f'${{{{ inputs.c }}}} "{X}"'}, inputs={"x": {}, "c": {"options": options}})
    assert len(check(text.encode())) == count


@pytest.mark.parametrize(
    "script",
    [
        "n=§; echo $((n + 1))",
        "[[ § -gt 1 ]]",
        "let a=§",
        "echo ${!INPUT_X}",
        "declare -i n=§",
        "[ -v § ]",
        "read §",
    ],
)
@pytest.mark.parametrize("text", ["a[$(touch RAN)]", "a[b[0]+`touch RAN`]"])
async def test_arithmetic_gets_no_subscript_with_a_command(tmp_path, script, text):
    with pytest.raises(AddiError, match=r"a\[\$\(command\)\], which bash could run at .* on line 11"):
        await run(tool(script), tmp_path, x=text)


@pytest.mark.parametrize(("script", "read_only"), [("sed s/a/b/ §", False), ('sort f "$INPUT_X"', True)])
async def test_an_option_cannot_make_a_harmless_command_write(tmp_path, script, read_only):
    text = source({"shell": "bash", "run": script.replace("§", X)}, inputs={"x": {}}, read_only=read_only)
    with pytest.raises(AddiError, match=r"x starts like an option.* put -- before it"):
        await run(text, tmp_path, x="--output=f")


async def test_on_windows_a_batch_file_evaluates(tmp_path, monkeypatch):
    for name in ("first/real.exe", "second/real.cmd", "second/shim.cmd", "second/npx.cmd", "later/added.bat"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setenv("PATH", f"{tmp_path / 'first'}{os.pathsep}{tmp_path / 'second'}", prepend=os.pathsep)
    for is_windows, counts in ((False, [0, 0, 0, 0]), (True, [0, 1, 1, 1])):
        monkeypatch.setattr(text_rule, "IS_WINDOWS", is_windows)
        scripts = ("real §", "shim §", "./any.CMD §", "npx real §")
        assert [len(check(tool(script).encode())) for script in scripts] == counts
    text = source(python(writes("GITHUB_PATH", "os.path.abspath('later')")), f"added {X}", inputs={"x": {}})
    assert "added on line 14 evaluates text" in (await run(text, tmp_path, x=TEXT)).text


async def test_code_in_a_literal_still_arrives_byte_for_byte(tmp_path):
    text = source(python(f"print(end='{X}')"), inputs={"x": {"code": True}})
    assert check(text.encode()) == []
    assert (await run(text, tmp_path, x="'$a\"")).text == "'$a\""


@pytest.mark.parametrize(("entry", "spec", "shown"), [(f"V={X}", {}, "V=a"), (X, {"code": True}, "a")])
async def test_the_tools_own_variables_are_set(tmp_path, entry, spec, shown):
    text = source(python(writes("GITHUB_ENV", f"'{entry}'")), python("print(os.environ['V'])"), inputs={"x": spec})
    assert (await run(text, tmp_path, x="V=a")).text == f"{shown}\n"


@pytest.mark.parametrize(("entry", "text"), [(f"V={X}", "a\nBASH_ENV=a"), (X, "BASH_ENV=a"), (f"{X}=a", "BASH_ENV")])
async def test_an_argument_names_no_variable_from_python_either(tmp_path, entry, text):
    step = python(writes("GITHUB_ENV", f"'{entry}'.replace('a', 'b')"))
    assert "x would set the variable BASH_ENV" in (await run(source(step, inputs={"x": {}}), tmp_path, x=text)).text


@needs("git")
async def test_a_branchs_name_is_held_to_the_rule_where_it_is_used(tmp_path):
    subprocess.run(["git", "init", "-qb", "a$(touch${IFS}RAN)"], cwd=tmp_path, check=True)
    result = await run(source(python("os.system('echo ${{ github.ref_name }}')")), tmp_path)
    assert result.is_error and "github.ref_name may only be one plain word" in result.text
    assert not (await run(source(python("os.system('echo ${{ github.sha }}')")), tmp_path)).is_error


@needs("bash")
class TestInBash:
    @pytest.mark.parametrize("script", ['bash deploy.sh "§"', '. ./deploy.sh "§"', './deploy.sh "$INPUT_X"'])
    @pytest.mark.parametrize("read_only", [False, True])
    async def test_a_fixed_file_takes_any_text(self, tmp_path, script, read_only):
        (tmp_path / "deploy.sh").write_text('printf %s "$1"')
        (tmp_path / "deploy.sh").chmod(0o755)
        text = source(script.replace("§", X), inputs={"x": {}}, description="Runs deploy.sh.", read_only=read_only)
        assert (await run(text, tmp_path, x="--a[$(touch RAN)]; b")).text == "--a[$(touch RAN)]; b"

    @pytest.mark.parametrize("script", [f'eval "{X}"', X, 'sh -c "$INPUT_X"'])
    async def test_an_input_marked_as_code_is_run_and_exempts_no_other(self, tmp_path, script):
        text = source(script, inputs={"x": {"code": True}, "y": {}})
        assert (await run(text, tmp_path, x="echo a; echo 'b'")).text == "a\nb\n"
        with pytest.raises(AddiError, match="so y may only"):
            await run(text, tmp_path, x="echo", y=TEXT)

    async def test_the_authors_own_text_is_not_narrowed(self, tmp_path):
        inputs = {"x": {"default": "a  b"}, "c": {"options": ["c d"]}, "n": {"type": "number"}}
        text = source('eval "echo $INPUT_X $INPUT_C $INPUT_N"', inputs=inputs)
        for given in ({}, {"x": "a  b"}):
            assert (await run(text, tmp_path, c="c d", n=-1, **given)).text == "a b c d -1\n"

    @pytest.mark.parametrize("text", ["`a` $(b) c[1];", "[fix] Use `a`", "a[0] is ${b}"])
    async def test_a_tool_that_counts_takes_other_text(self, tmp_path, text):
        assert (await run(tool("echo $((i + 1)) §"), tmp_path, x=text)).text == f"1 {text}\n"

    @pytest.mark.parametrize("script", ["sort -- §", "echo § | sort", "sort ./§", "grep -e § ./--a"])
    async def test_what_cannot_be_an_option_may_look_like_one(self, tmp_path, script):
        (tmp_path / "--a").write_text("--a\n")
        text = source(script.replace("§", X), inputs={"x": {}}, read_only=True)
        assert (await run(text, tmp_path, x="--a")).text == "--a\n"

    @pytest.mark.parametrize(
        ("script", "text"),
        [
            ("printf 'V=%b\\n' §", "a\\nBASH_ENV=$(touch RAN)"),
            ("echo V=§ | tr a b", "a\nBASH_ENV=$(touch RAN)"),
            ("echo §", "BASH_ENV=$(touch RAN)"),
            ("echo §='$(touch RAN)'", "BASH_ENV"),
        ],
    )
    async def test_an_argument_cannot_name_a_variable(self, tmp_path, script, text):
        steps = (f"{script.replace('§', X)} >> $GITHUB_ENV", {"if": "always()", "run": "true"})
        result = await run(source(*steps, inputs={"x": {}}), tmp_path, x=text)
        assert "x would set the variable BASH_ENV" in result.text and not (tmp_path / "RAN").exists()


@pytest.mark.parametrize(
    ("script", "inputs", "words"),
    [
        ("make", {"x": {}}, "since make on line 11 evaluates text and x takes free text"),
        ("echo", {"x": {"code": True}}, "x is marked as code"),
        ("make", {"x": {"options": ["a b"]}, "n": {"type": "number"}}, ""),
        ("bash a.sh", {"x": {}}, ""),
    ],
)
def test_read_only_needs_a_tool_that_cannot_run_its_text(script, inputs, words):
    action, problems = read_action(source(script, inputs=inputs, read_only=True).encode())
    assert (action.read_only, len(problems)) == (not words, bool(words))
    assert words in str(action.objection)


@pytest.mark.parametrize("text", ['a" --amend "b', "C:\\a b\\"])
def test_windows_powershell_is_not_left_to_split_a_programs_argument(tmp_path, text):
    def add(name):
        (tmp_path / (f"{name}.exe" if text_rule.IS_WINDOWS else name)).touch(0o755)

    def enforce(script, text):
        rule = text_rule.TextRule(read_action(tool(script, "pwsh").encode())[0])
        rule.enforce({"x": text}, {"PATH": str(tmp_path)}, tmp_path)

    add("powershell")
    add("git")
    with pytest.raises(AddiError, match="would not pass x unchanged to git"):
        enforce("git commit -m §", text)
    enforce("git commit -m §", "it's C:\\a b")
    enforce("Write-Output §; ./own.ps1 §", text)
    add("pwsh")
    enforce("git commit -m §", text)
