"""Patterns keep the meaning that they have in JavaScript, however the text is cut."""

import json
import random
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.config.types import ScrubSettings
from addi_desktop.llm.filters.guard.preview import READY, preview
from addi_desktop.llm.filters.guard.repeats import Repeats
from addi_desktop.llm.filters.guard.rules import BadPattern, Deadline, rules_of
from addi_desktop.llm.filters.guard.scanner import Scanner

ORACLE = """
const first = ([source, flags, text]) => {
  for (const m of text.matchAll(new RegExp(source, flags))) if (m[0]) return [text.slice(0, m.index), m[0]];
  return [text, null];
};
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(first)));
"""


def scanned(patterns, pieces, flags="g", final=True):
    """What is released, and the match."""
    scanner, released = Scanner(rules_of(ScrubSettings(patterns=patterns, flags=flags))), ""
    for piece in pieces:
        if not scanner.hit and scanner.lets_pass(piece):
            released += piece
        elif not scanner.hit and scanner.add(piece):
            released += scanner.scan(False, Deadline(30))
    if final and not scanner.hit:
        released += scanner.scan(True, Deadline(30))
    return released, scanner.hit and scanner.hit.match[0]


def cut(text, rng):
    ends = sorted(rng.sample(range(len(text) + 1), rng.randint(0, len(text))))
    return [text[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]


def random_pattern(rng, depth=2):
    def term():
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(", "(?:", "(?=", "(?!", "(?<=", "(?<!"])
            repeat = rng.choice(["", "", "?", "+", "*?"]) if opening in ("(", "(?:") else ""
            # JavaScript ends a repeat at an empty round in its own way, so a repeated group always consumes.
            return f"{opening}{rng.choice('ab') * bool(repeat)}(?:{random_pattern(rng, depth - 1)})){repeat}"
        if rng.random() < 0.15:
            return rng.choice(["^", "$", r"\b", r"\B"])
        atom = rng.choice([*"aabbc. ", "ab", "abc", r"\w", r"\W", r"\s", r"\n", "[ab]", "[^a]", "[^]", r"[\s\S]"])
        return atom + rng.choice(["", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,3}", "{0,2}?"])

    return "|".join("".join(term() for _ in range(rng.randint(1, 4))) for _ in range(rng.choice([1, 1, 2])))


def random_cases(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        pattern, flags = f"(?:{random_pattern(rng)})", rng.choice(["g", "gm", "gs", "gi"])
        for _ in range(5):
            yield pattern, flags, "".join(rng.choices("aaabbbcA \né", k=rng.randint(0, 12)))


def test_every_chunking_gives_the_same_result():
    rng = random.Random(0)
    for pattern, flags, text in random_cases(1, 150):
        whole = scanned([pattern], [text], flags)
        assert scanned([pattern], text, flags) == whole, (pattern, flags, text)
        assert scanned([pattern], cut(text, rng), flags) == whole, (pattern, flags, text)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_random_patterns_match_what_node_matches():
    cases = list(random_cases(2, 200))
    answers = subprocess.check_output(["node", "-e", ORACLE], input=json.dumps(cases), encoding="utf-8")
    for (pattern, flags, text), expected in zip(cases, json.loads(answers), strict=True):
        assert list(scanned([pattern], text, flags)) == expected, (pattern, flags, text)


@given(st.permutations(["abcd|bc", "(?:ab)+c", "ab(?!cd)", "a.*d|cc", r"(d)\1"]), st.text("abcd "), st.randoms())
def test_of_several_patterns_the_earliest_match_wins(patterns, text, rng):
    alone = [scanned([pattern], [text]) for pattern in patterns]
    assert scanned(patterns, cut(text, rng)) == min(alone, key=lambda result: len(result[0]))


@pytest.mark.parametrize(
    ("pattern", "flags", "text", "match"),
    [
        (r"(?<name>\w+)=\k<name>", "g", "é ab=ab", "ab=ab"),
        (r"\w+", "g", "中文abc", "abc"),
        (r"\d+", "g", "١٢٣ 42", "42"),
        (r"\bkey\b", "g", "密钥key是", "key"),
        (r"a[^]b", "g", "a\nb", "a\nb"),
        (r"a[]", "g", "a]", None),
        (r"\p{Script=Han}+", "gu", "ab中文c", "中文"),
        (r"\uD83D\uDE00|\u{1F601}", "gu", "x😀", "😀"),
        (r"a.b", "g", "a\rb", None),
        (r"a$", "g", "a\n", None),
        (r"a$", "gm", "a\r\nb", "a"),
        (r"a{,2}", "g", "aa a{,2}", "a{,2}"),
        (r"\A\h\/", "g", "Ah/", "Ah/"),
        (r"(a)?b\1c", "g", "bc", "bc"),
        (r"[[:a]+]", "g", "[:a]", "[:a]"),
        (r"[\w-.]+", "g", "a-b.c", "a-b.c"),
        (r"[^\S\n]+x", "g", "\n \tx", " \tx"),
        (r"[\w--[a-c]]+", "gv", "abcdef", "def"),
        (r"\cJ\x41\101", "g", "\nAA", "\nAA"),
        (r"straße", "gi", "STRASSE Straße", "Straße"),
        (r"a(?i:b)", "g", "Ab aB", "aB"),
        (r"(?<=key: *)\d+", "g", "1 key:        42", "42"),
        (r"b", "gy", "ab", None),
        (r"(?:ab*?)+", "g", "baaab", "aaa"),
        (r"x*", "g", "abxx", "xx"),
    ],
)
def test_javascript_meanings(pattern, flags, text, match):
    assert scanned([pattern], text, flags)[1] == match


@pytest.mark.parametrize(
    ("pattern", "at"),
    [
        ("ab(c", 2),
        ("ab)", 2),
        ("a[bc", 1),
        ("a**", 2),
        ("(?i)a", 0),
        ("x[z-a]", 2),
        ("a\\", 1),
        (r"a\p{No_}x\p{Zz}", 9),
    ],
)
def test_a_syntax_error_has_a_place(pattern, at):
    with pytest.raises(BadPattern) as raised:
        rules_of(ScrubSettings(patterns=["fine", "", pattern]))
    assert (raised.value.number, raised.value.at) == (3, at)


@pytest.mark.parametrize("pattern", ["(" * 500 + ")" * 500, "((a{999}){999}){999}", "a" * 5000, "a{" + "9" * 30 + "}"])
def test_a_pattern_too_large_to_compile_is_refused(pattern):
    with pytest.raises(BadPattern):
        rules_of(ScrubSettings(patterns=[pattern]))


@given(st.text(r"ab\[](){}?*+|^$-<>=!:,1kpuc", max_size=10), st.sampled_from(["g", "giv"]))
def test_any_pattern_works_or_has_a_clear_error(pattern, flags):
    result = preview(ScrubSettings(patterns=[pattern], flags=flags), "ab(1")
    assert "at character" in str(result.problem) if result.problem else "ab(1".startswith(result.received)


@pytest.mark.parametrize(
    ("pattern", "text", "released"),
    [
        ("<tool_call>", "a < b and <tool", "a < b and "),
        ("<tool_call>", "a <toolbox", "a <toolbox"),
        (r"\bsk-\w{20,}", "the task", "the task"),
        (r"^Note", "No. Note", "No. Note"),
    ],
)
def test_only_what_could_still_match_is_held(pattern, text, released):
    assert scanned([pattern], text, final=False) == (released, None)


def test_a_lazy_match_is_settled_as_soon_as_it_closes():
    assert scanned([r"<x>[\s\S]*?</x>"], "a<x>b</x>", final=False) == ("a", "<x>b</x>")


def test_a_megabyte_inside_an_open_match():
    text = "<x>" + "y" * 1_000_000 + "</x>"
    assert scanned([r"<x>[\s\S]*?</x>"], [text[at : at + 20] for at in range(0, len(text), 20)]) == ("", text)


def test_a_long_reply_in_one_piece_does_not_make_an_ordinary_pattern_slow():
    prose = "Plain words, one after another. " * 30_000
    assert scanned([r"[\w.+-]+@[\w-]+\.[\w.]+"], [prose + "a@b.c, and"]) == (prose, "a@b.c")


@pytest.mark.parametrize("ready", READY, ids=lambda ready: ready.pattern)
def test_each_ready_pattern_catches_its_sample(ready):
    result = preview(ScrubSettings(patterns=[ready.pattern], tool_name_group=ready.group), ready.sample)
    assert result.received in ("I will read the file.\n", "The key is ")
    assert result.tool == ("read_file" if ready.group else "")


@pytest.mark.parametrize(
    ("shown", "again", "added"),
    [
        ("Let me look. ", "Let me look. It is fine.", "It is fine."),
        ("Let me look.", "Let me look.\n", ""),
        ("I see. The key is ", "I see. The key is hidden.", "hidden."),
        ("Let me read the file.\n", "Sure! Let me read the file. Done.", "Sure! Done."),
        ("The key is ", "I cannot say.", "\n\nI cannot say."),
        ("我先读取文件。", "我先读取文件。好了。", "好了。"),
        ("import pathlib\n", "Code:\n```\nimport pathlib\n```", "Code:\n```\nimport pathlib\n```"),
    ],
)
def test_a_second_attempt_adds_only_what_is_new(shown, again, added):
    for pieces in ([again], again):
        repeats = Repeats(shown)
        assert "".join(map(repeats.feed, pieces)) + repeats.close() == added
