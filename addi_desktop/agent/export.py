"""The shown version of a chat as Markdown. As in the window, HTML in it stays text and nothing is loaded."""

import json
import re
from collections.abc import Iterator

from addi_desktop.agent.chat import Chat, ChatEntry
from addi_desktop.agent.figures import figures_of
from addi_desktop.i18n import tr
from addi_desktop.llm.events import ToolCall
from addi_desktop.masking import scrub
from addi_desktop.tools.builtin.places import is_secret

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~]")
#: An escape or a code span, which stay as they are; or the start of a tag or of an image.
_ACTIVE = re.compile(r"\\.|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|(<(?=[A-Za-z/!?])(?!https?://)|!(?=\[))")


def subject_of(call: ToolCall) -> str:
    """What a call is about, in one line."""
    arguments = json.loads(call.arguments)
    named = (arguments.get(name) for name in ("command", "query", "pattern", "url", "path", "name", "id"))
    return " ".join(str(next(filter(None, named), ""))[:300].split())


def file_name(title: str) -> str:
    return (" ".join(re.sub(r'[\\/:*?"<>|]', " ", title).split()).strip(". ")[:60] or "chat") + ".md"


def as_markdown(chat: Chat) -> str:
    """Without thinking, tool results and inserted files, which may hold what the user never saw."""
    blocks = [f"# {_plain(chat.header.title or tr('Untitled'))}"]
    for turn, prompt in enumerate(chat.entries):
        if prompt.role == "user":
            is_prose = not (_MARKUP.search(prompt.text) or re.search(r"\n|^([-+=]|\d+[.)])", prompt.text))
            blocks += [f"## {tr('You')}", prompt.text if is_prose else _fenced(prompt.text, "text")]
            blocks += [f"![]({image})" for image in prompt.images]
            answer = chat.answer(turn)
            blocks += [f"## {tr('Assistant')}", *(block for entry in answer for block in _blocks(entry))]
            blocks += [f"*{_plain(figures)}*"] if (figures := figures_of(answer)) else []
    return scrub("\n\n".join(filter(None, blocks))) + "\n"


def _blocks(entry: ChatEntry) -> Iterator[str]:
    if entry.role == "assistant":
        yield _inert(entry.text)
        yield "\n".join(f"- {_plain(f'{call.name} {subject_of(call)}')}" for call in entry.calls)
    elif entry.role == "tool":
        yield from (_fenced(each.patch, "diff") for each in entry.changes if each.diff and not is_secret(each.name))
    elif entry.text:
        yield f"> {_plain(tr('Undone: {paths}', paths=entry.text) if entry.role == 'undo' else entry.text)}"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"


def _inert(reply: str) -> str:
    """It also closes the code block of a reply that was cut short, which would swallow the rest."""
    from markdown_it import MarkdownIt

    lines = re.split(r"\r\n|\n|\r", reply.rstrip())
    tokens = MarkdownIt("js-default", {"html": False}).parse("\n".join([*lines, "", "end"]))
    code = {n for token in tokens if token.map and token.type in ("fence", "code_block") for n in range(*token.map)}
    kept = [
        line if number in code else _ACTIVE.sub(lambda match: "\\" * bool(match[2]) + match[0], line)
        for number, line in enumerate(lines)
    ]
    text = "\n".join(kept + [tokens[-1].markup] * (tokens[-1].type == "fence"))
    # A line cannot always tell what is code, as when a span crosses lines or cells.
    parsed = MarkdownIt("js-default", {"html": True}).parse(text)
    kinds = {part.type for token in parsed for part in (token, *(token.children or ()))}
    return _fenced(reply, "markdown") if kinds & {"html_block", "html_inline", "image"} else text
