import subprocess

import pytest
from markdown_it import MarkdownIt

from addi_desktop.agent.chat import Chat, ChatEntry, Header
from addi_desktop.agent.export import as_markdown, file_name
from addi_desktop.tools.builtin.changes import FileChange, Snapshot
from tests.support.systems import needs
from tests.support.upstream import calls, says


def exported(*texts, title="T"):
    entries = (ChatEntry(role=("user", "assistant")[n % 2], text=text) for n, text in enumerate(texts))
    return as_markdown(Chat(Header(title=title), entries))


def test_it_has_what_was_said_and_changed_but_not_what_was_read(talk, upstream):
    talk.put({"a": "private\n"})
    talk.conversation.session.may_write = True
    writes = (calls("create_file", {"path": path, "content": text}) for path, text in (("b", "x\n"), (".env", "hush")))
    upstream.script(calls("read_file", {"path": "a"}), *writes, says("**Done**"))
    talk.send("See @a")
    text = as_markdown(talk.chat)
    assert text.startswith("# See @a\n\n## You\n\nSee @a\n\n## Assistant\n\n- read\\_file a\n")
    assert "+++ b/b\n@@ -0,0 +1,1 @@\n+x\n```" in text and "**Done**\n\n*m (Acme) · 44 tokens in" in text
    assert "private" not in text and "hush" not in text


@pytest.mark.parametrize(
    "text",
    [
        "<img src=a>",
        "![a](https://a.test/a)",
        "```\n<img src=a>",
        "- a\n  ```\n  b",
        "<!--",
        "`a` <img src=a> `b`",
        "# h",
        "a`\nb` <img src=a> `c`",
        "|`a|<img src=a>`|\n|-|-|",
        "<div>\n```\n<img src=a>\n```",
        "\\\\<img src=a>",
    ],
)
def test_no_text_loads_anything_or_swallows_what_follows(text):
    html = MarkdownIt("js-default", {"html": True}).render(exported(text, text, "Last", title=text))
    assert "<img" not in html and "<!--" not in html and "<h2>You</h2>\n<p>Last</p>" in html


def test_code_and_plain_signs_stay_as_they_are():
    reply = "Use `List<int>` if a < b! See <https://a.test>.\n\n```html\n<img src=a> ![a](b)\n```"
    assert exported("Hi", reply).endswith(f"## Assistant\n\n{reply}\n")
    assert exported("Hi", "**A** List<int>").endswith("\n\n**A** List\\<int>\n")


def test_a_title_becomes_a_file_name():
    assert (file_name('../修复: "a/b"?'), file_name("..")) == ("修复 a b.md", "chat.md")


@needs("git")
def test_git_applies_a_copied_diff(tmp_path):
    long = "".join(f"{number}\n" for number in range(40))
    pairs = [(None, "a\n\n@@ c\n"), ("a\n", None), ("", "a"), ("a\nb", "a\nb\n"), (long, long.replace("\n3", "\nx\n"))]
    patch = ""
    for number, pair in enumerate(pairs):
        path = tmp_path / f"文 件{number}"
        if pair[0] is not None:
            path.write_bytes(pair[0].encode())
        before, after = (Snapshot() if text is None else Snapshot("file", text.encode()) for text in pair)
        patch += FileChange.between(path, path.name, before, after, moved=False).patch
    assert patch.startswith("--- /dev/null\n+++ b/文 件0\n@@ -0,0 +1,3 @@\n")
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    assert [path.read_text() for path in sorted(tmp_path.glob("文*"))] == [new for _, new in pairs if new]
