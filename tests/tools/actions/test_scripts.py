"""Arguments reach real interpreters byte for byte, or are refused."""

import asyncio
import json
import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from addi_desktop.system.background import new_event_loop
from addi_desktop.tools.actions.checker import check
from addi_desktop.tools.actions.command_files import format_entries, parse_entries
from tests.support.systems import needs
from tests.tools.support import cases, python, run, source, tool, write, writes

#: In these scripts `§` is the argument. Each line shows what the script prints, and then a separator.
SHELL = [
    ("show §", "§"),
    ("show a§b", "a§b"),
    ("show '§'", "§"),
    ("show 'a $b \"§\" c'", 'a $b "§" c'),
    ('show "§"', "§"),
    ('show "it\'s $§ \\§"', "it's $§ \\§"),
    ('v=§; show "$v"', "§"),
    ('show "${unset_name:-§}"', "§"),
    ('show "$(printf %s. "§")"', "§."),
    ('show "`printf %s. §`"', "§."),
    ("show \"$(case § in *) printf %s. '§';; esac)\"", "§."),
    ("# it's § here\nshow x # \"§", "x"),
    ('if [ § = "§" ]; then show same; fi', "same"),
    ("cat <<EOF\n'§' \"§\" \\$a\nEOF\nshow ''", "'§' \"§\" $a\n"),
    ("cat <<'EOF'\n$a `b` \\ \\§ é\nEOF\nshow ''", "$a `b` \\ \\§ é\n"),
    ('cat <<-"E F" | cat\n\t§\n\tE F\nshow ""', "§\n"),
]
BASH = [
    ("show $'\\t§\\''", "\t§'"),
    ('a=(x § "§"); show "${a[2]}"', "§"),
    ("[[ § == '§' && -n x§ ]] && show same", "same"),
    ("cat <<< §; show ''", "§\n"),
    ("cat <(printf %s §); show ''", "§"),
]
POWERSHELL = [
    ("show §", "§"),
    ("show a/§.txt", "a/§.txt"),
    ("show -text:§", "§"),
    ("show '§'", "§"),
    ("show('§')", "§"),
    ("show 'it''s $a `n \"§\"'", 'it\'s $a `n "§"'),
    ('show "$§ ""§"" `§"', '$§ "§" `§'),
    ("show \"$('§' + '.')\"", "§."),
    ("$v = §\nshow $v", "§"),
    ("<# it's § #> show x # §", "x"),
    ("show @'\n$a \"§\" '\n'@", '$a "§" \''),
    ('show @"\n\'§\' "\n"@', "'§' \""),
    ("if ('§' -ceq \"§\") { show (@{ k = '§' }).k }", "§"),
]
PYTHON = [
    ('show("§")', "§"),
    ("show('a§§b')", "a§§b"),
    ('show("""say "§" ""§""")', 'say "§" ""§'),
    ("show('''\n§''')", "\n§"),
    ('show(r"\\d\\§\\d")', "\\d\\§\\d"),
    ("show(f\"{1:'>2}{{§}}{'b'}§\")", "'1{§}b§"),
    ('show(b"§".decode())', "§"),
    ('show("§""a")  # it\'s §', "§a"),
    ('show("\\1§"[1:])', "§"),
]
JAVASCRIPT = [
    ('show("§")', "§"),
    ("show('a§§b')", "a§§b"),
    ("show(`$§ ${'§' + `§`}`)", "$§ §§"),
    ("show(String.raw`\\d\\§`);", "\\d\\§"),
    ("/['\"]/.test(''); show(4 / 2 + '§' + 6 / 3) // it's §", "2§2"),
    ("/* ` § */ if (1) /'/.test(''); show(/x/.exec('x§').input)", "x§"),
]
SHOW = "show() { printf '%s<end>' \"$1\"; }"
LANGUAGES = {
    "bash": (SHOW, SHELL + BASH),
    "sh": (SHOW, SHELL),
    "pwsh": ('function show($text) { [Console]::Out.Write("$text<end>") }', POWERSHELL),
    "python": ('from sys import stdout\ndef show(text): stdout.buffer.write((text + "<end>").encode())', PYTHON),
    "node": ('const show = (text) => process.stdout.write(text + "<end>")', JAVASCRIPT),
}
AWKWARD = [
    *"'\"`\\$\n\r\t ;&|<>(){}[]*?~#!%@-’”\u2028\x01\x7f",
    *("$(touch ran)", "`touch ran`", "${x}", "${{ 1 }}", "\nEOF\n", "\n'@\n", '\n"@\n', "'''", '"""', "*/", "中", "😀"),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0§"), max_size=3))
#: Each example starts an interpreter and tries four texts in every place. Raise it for a longer search.
EXAMPLES = int(os.environ.get("ADDI_SAFETY_EXAMPLES", "2"))


@pytest.mark.parametrize("shell", [pytest.param(s, marks=needs(s.replace("python", "python3"))) for s in LANGUAGES])
@settings(max_examples=EXAMPLES)
@given(st.lists(texts.map("".join), min_size=4, max_size=4))
@example(["", "".join(AWKWARD), "007", "-n"])
def test_any_text_arrives_byte_for_byte(shell, values):
    prelude, cases = LANGUAGES[shell]
    arguments = {f"x{n}": value for n, value in enumerate(values)}
    lines = [line.replace("§", f"${{{{ inputs.{name} }}}}") for name in arguments for line, _ in cases]
    text = source({"shell": shell, "run": "\n".join([prelude, *lines])}, inputs={name: {} for name in arguments})
    assert check(text.encode()) == []
    with tempfile.TemporaryDirectory() as folder, asyncio.Runner(loop_factory=new_event_loop) as runner:
        result = runner.run(run(text, Path(folder), **arguments))
        assert list(Path(folder).iterdir()) == []
    assert result.text.split("<end>")[:-1] == [shown.replace("§", value) for value in values for _, shown in cases]


MISPLACED = {
    "bash": [
        *("§", '"§" a', "A=1 §", "./§.sh", "if §; then :; fi", "echo $(§)", "echo `§`", "a | §", "{ §; }", "(§)"),
        *("sudo -u root §", "env A=1 §", "timeout 5 §", "xargs -n 1 §", "find . -exec § {} +", "case a in a) §;; esac"),
        *("function f { §; }", "f() { §; }", "echo >& §", "echo $((§ + 1))", "(( § ))", "echo $[§]", "echo ${a[§]}"),
        *("echo ${a:§}", "a[§]=1", "a=([§]=1)", "for ((i = 0; i < §; i++)); do :; done", "cat <<EOF\n$((§))\nEOF"),
    ],
    "pwsh": ["§", "& '§'", "1 + §", "if (§) {}", '"$(§)"', "a --% §"],
    "python": ["a = §", "f'{§}'", "f'{a:§}'", "subprocess.run(['§'])", "subprocess.run('§')"],
    "node": ["let a = §", "`${§}`", "a = /§/", "spawnSync('§')"],
    "cmd": ["echo §"],
    "perl {0}": ["print '§'"],
}


@pytest.mark.parametrize(("shell", "script"), cases(MISPLACED))
async def test_text_outside_a_literal_or_as_the_command_is_refused(shell, script, tmp_path):
    (warning,) = check(tool(script, shell).encode())
    result = await run(tool(script, shell), tmp_path, x="word")
    assert result.is_error and not warning.is_error
    assert "outside a literal or as the command" in result.text and "code: true" in result.text
    assert f"Line {warning.line}: {warning.phrase}" in result.text


@pytest.mark.parametrize("shell", LANGUAGES)
@given(st.lists(st.sampled_from([*AWKWARD[:-8], "§", "§", "<<", "a", "=", "f", "case ", " in ", "${", "$(", "/"])))
@settings(max_examples=60)
def test_any_script_can_be_checked(shell, pieces):
    text = source({"shell": shell, "run": "a " + "".join(pieces).replace("§", "${{ inputs.x }}")}, inputs={"x": {}})
    assert all(problem.line > 0 for problem in check(re.sub("[\x7f]", "", text).encode()))


@needs("bash")
class TestInBash:
    async def test_numbers_pass_where_text_does_not(self, tmp_path):
        assert (await run(tool("echo $((§ * 2))"), tmp_path, x="21")).text == "42\n"
        assert (await run(tool("echo $((§ * 2))"), tmp_path, x="")).is_error

    async def test_the_authors_own_text_is_pasted(self, tmp_path):
        text = source(
            "${{ inputs.how }} ${{ inputs.x && 'a b' || 'c' }} '${{ inputs.how }}'",
            inputs={"x": {}, "how": {"options": ["printf '[%s]'", "echo"]}},
        )
        assert check(text.encode()) == []
        assert (await run(text, tmp_path, x="1", how="printf '[%s]'")).text == "[a][b][printf '[%s]']"

    @needs("python3")
    async def test_a_folders_name_is_data(self, tmp_path):
        (folder := tmp_path / "a b\\n$(touch ran)\"'").mkdir()
        text = source(
            'printf "%s\\n" ${{ github.workspace }}', {"shell": "python", "run": 'print("${{ github.action_path }}")'}
        )
        assert (await run(text, folder)).text == f"{folder}\n" * 2

    async def test_an_input_left_out_is_no_word(self, tmp_path):
        text = tool("set -- §; echo $#")
        assert [(await run(text, tmp_path, **given)).text for given in ({}, {"x": ""})] == ["0\n", "1\n"]


async def test_derived_values_are_data_too(tmp_path):
    def shows(*expressions, **fields):
        return python("".join(f"print(end='${{{{ {each} }}}}|')\n" for each in expressions), **fields)

    value = "a'\"$(touch ran)\n; touch ran"
    write(tmp_path / "inner/action.yml", shows("inputs.y", "env.OUTER"), inputs={"y": {}})
    derived = ("steps.a.outputs.v", "env.V", "env.OWN", "env.INPUT_X", "format('{0}', inputs.x)", "inputs['X']")
    text = source(
        python(writes("GITHUB_OUTPUT", "'v=' + os.environ['INPUT_X']"), id="a"),
        python(writes("GITHUB_ENV", "'V=' + os.environ['INPUT_X']")),
        shows(*derived, env={"OWN": "${{ inputs.x }}"}),
        shows("fromJSON(toJSON(inputs)).x", "join(inputs.*)", "'' || inputs.x"),
        {"uses": "./inner", "with": {"y": "${{ inputs.x }}"}, "env": {"OUTER": "${{ inputs.x }}"}},
        inputs={"x": {}},
    )
    assert (await run(text, tmp_path, x=value)).text.replace("|\n", "|") == f"{value}|" * 11


@pytest.mark.parametrize("value", ["a\nadmin=true", "\nadmin=true", "a\nEOF\nadmin=true\nb<<EOF"])
@pytest.mark.parametrize("entry", ["'v=${{ inputs.x }}'", "'v<<EOF', os.environ['INPUT_X'], 'EOF', sep='\\n'"])
async def test_an_argument_cannot_forge_an_entry(tmp_path, entry, value):
    step = python("\n".join(writes(name, entry) for name in ("GITHUB_ENV", "GITHUB_OUTPUT")), id="a")
    outputs = {"all": {"value": "${{ toJSON(steps.a.outputs) }}"}}
    text = source(step, python("print(os.getenv('admin'))"), inputs={"x": {}}, outputs=outputs)
    result = await run(text, tmp_path, x=value)
    assert json.loads(result.details["outputs"]["all"]) == {"v": value}, result.text
    assert result.text.startswith("None\n")


@given(st.dictionaries(st.sampled_from(["a", "b-c"]), texts.map("".join)))
@settings(max_examples=60)
def test_outputs_that_addi_writes_cannot_be_forged(entries):
    assert parse_entries(format_entries(entries), "GITHUB_OUTPUT") == entries
