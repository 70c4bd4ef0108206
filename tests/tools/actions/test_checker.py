import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop import i18n
from addi_desktop.tools.actions.checker import check
from addi_desktop.tools.actions.inputs import schema_of
from addi_desktop.tools.actions.reader import read_action
from addi_desktop.tools.authoring import STARTER, templates

HEAD = "description: d\nruns:\n  using: composite\n  steps:\n"
TOOL = HEAD + "    - run: echo\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "needs runs"),
        ("steps:\n  - run: a", 1, "needs runs"),
        (TOOL + "      env: [a\nname: b", 7, "not valid YAML"),
        (TOOL + "      name: 'open\n\n\n", 6, "not valid YAML"),
        (f"```yaml\n{TOOL}```", 1, "Markdown code fence"),
        (TOOL + "inputs: {}\nInputs: {}", 7, "inputs is given twice"),
        (TOOL + "inputs:\n  a: {code: yes}", 7, "code must be true or false"),
        (TOOL + "      shell: bash -x\nread-only: true\ninputs: {a: {}}", 6, "needs {0}"),
        (TOOL + "\tname: a", 6, "a TAB where"),
        ("name:\xa0a\n" + TOOL, 1, "NO-BREAK SPACE"),
        (TOOL + "      name：a", 6, "FULLWIDTH COLON"),
        (TOOL + "      if: !cancelled()", 6, "!cancelled() for a tag"),
        (TOOL + "      run: b", 6, "run is given twice"),
        (TOOL + "      shel: sh", 6, "Did you mean: shell"),
        (TOOL + "      uses: ./a", 5, "either run or uses"),
        (TOOL + "      shell: bash -x", 6, "needs {0}"),
        (TOOL + "      continue-on-error: yes", 6, "true or false"),
        (TOOL + "      id: a\n    - {run: b, id: A}", 7, "id: A is given twice"),
        (TOOL + "---\n" + TOOL, 7, "one tool"),
        (HEAD + "    - uses: actions/checkout@v4", 5, "remote actions"),
        (HEAD + "    - uses: docker://alpine", 5, "Docker"),
        ("runs:\n  using: docker\n  image: a", 2, "only using: composite"),
        (HEAD + "    - run: |\n        a\n        b ${{ secrets.A }}", 7, "secrets is unknown"),
        (HEAD + "    - run: ${{ inputs.a", 5, "not closed"),
        (HEAD + "    - run: ${{ failure() }}", 5, "only in if"),
        (TOOL + "inputs:\n  a: {type: list}", 7, "must be one of"),
        (TOOL + "inputs:\n  a: {type: choice}", 7, "list of options"),
        (TOOL + "inputs:\n  a:\n    type: number\n    default: many", 9, "must be a number"),
        (TOOL + "timeout-minutes: 0", 6, "above 0"),
        ("a: " + "[" * 30 + "]" * 30, 1, "nested over 20"),
        ("#" * 600_000, 1, "up to 512 KB"),
        (HEAD + f"    - &a {{run: {'a' * 9000}}}\n" + "    - *a\n" * 9000, 1, "too large"),
        (TOOL.encode() + "name: 中文".encode("gbk"), 6, "Save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_errors_name_their_line_and_cause(text, line, words):
    (problem,) = check(text if isinstance(text, bytes) else text.encode())
    assert (problem.line, problem.is_error) == (line, True)
    assert words in str(problem)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("      if: runner.os == 'darwin'", "it is macOS"),
        ("      if: contains(fromJSON('[\"amd64\"]'), runner.arch)", "it is X64"),
        ("    - run: '[ ${{ runner.os }} = linux ]'", "it is Linux"),
        ("      if: inputs.nope", "No input is called nope"),
        ("      if: steps.later.outputs.a", "No earlier step"),
        ("      if: ${{ 1 }} == 2", "nearly always passes"),
        ('    - {shell: node, run: node "a.js"}', "expects JavaScript"),
        ("readonly: true", "Did you mean: read-only"),
        ("    - uses: ./a\nread-only: true", "no effect"),
    ],
)
def test_warnings(more, words):
    (problem,) = check((TOOL + more).encode())
    assert not problem.is_error and words in str(problem)


def test_scalars_are_those_of_yaml_1_2_and_types_are_published():
    texts = ["on", "No", "22:22", "1_000", "2026-01-01", "=", "1.10", "010"]
    inputs = "".join(f"  t{n}: {{default: {text}}}\n" for n, text in enumerate(texts))
    inputs += "  on: {type: boolean, default: True}\n  n: {type: number, default: 0x10}\n  e: {default: ~}\n"
    action, _ = read_action(
        f"{TOOL}inputs:\n{inputs}  c: {{options: [yes, no], required: true, description: d}}".encode()
    )
    assert schema_of(action.inputs) == {
        "type": "object",
        "properties": {f"t{n}": {"type": "string", "default": text} for n, text in enumerate(texts)}
        | {"on": {"type": "boolean", "default": True}, "n": {"type": "number", "default": 16}, "e": {"type": "string"}}
        | {"c": {"type": "string", "enum": ["yes", "no"], "description": "d"}},
        "required": ["c"],
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_tool(encoding):
    text = STARTER.read_text("utf-8")
    assert read_action(text.replace("\n", "\r\n").encode(encoding)) == read_action(text.encode())


def test_a_key_in_capitals_is_not_passed_over():
    text = TOOL + "Inputs:\n  a: {Required: true, Type: Number}\n  b: {CODE: True}\n"
    assert read_action(text.encode()) == read_action(text.lower().encode())


def test_the_chinese_templates_differ_only_in_their_words():
    def shape(path):
        text = re.sub(r"(?m)(description:|#).*|(print|exit)\(\".*", "", path.read_text("utf-8"))
        return path.name, text

    english = templates()
    i18n.set_language("zh_CN")
    assert list(map(shape, templates())) == list(map(shape, english))
    assert all(re.search("description: [\u4e00-\u9fff]", path.read_text("utf-8")) for path in templates())


@pytest.mark.parametrize("path", sorted(STARTER.parent.rglob("*.yml")), ids=lambda path: path.name)
def test_the_examples_are_clean(path):
    problems = [str(problem) for problem in check(path.read_bytes())]
    assert [
        text for text in problems if not (sys.platform == "win32" and "npm on line" in text)
    ] == []  # It is npm.cmd.


@given(st.integers(0, 600), st.integers(0, 30), st.text("[]{}:-&*!|>'\"\n $a", max_size=4))
def test_a_damaged_file_gives_an_action_or_an_error(at, length, inserted):
    text = STARTER.read_text("utf-8")
    data = (text[:at] + inserted + text[at + length :]).encode()
    assert (read_action(data)[0] is None) == any(problem.is_error for problem in check(data))
