"""Helpers for filters that read a reply as it streams."""

import re
from collections.abc import Iterable

THINK_TAGS = "think|mm:think|thinking|thought"

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_FENCE = re.compile(rf"((?:[ \t>]|{_BULLET})*+)(`{{3,}}+|~{{3,}}+)([^`]*)$")
#: HTML whose content is shown or quoted. With a space after it, the tag is only being named.
_ELEMENT = rf"<(pre|code|samp|kbd|{THINK_TAGS})(?: [^<>\[\]]{{1,80}})?>(?! )"
_BLOCK = re.compile(rf"[ \t]*{_ELEMENT}")
_QUOTES = {'"': '"', "“": "”", "„": "“", "「": "」", "『": "』", "«": "»"}
_SPAN_MARK = re.compile(rf'{_ELEMENT}|</[\w:]+>|`+|["“”„「」『』«»]')
_CODE_MARK = re.compile(r"`+|~{3,}|</?(?:pre|code|samp|kbd)\b")
_JUST_OPENED = re.compile(r"(?:[(\[{（【‘\\]|(?<![^\s(\[=,])['*_~]+)$")
_QUOTE_OR_ROW = re.compile(r"[ \t]*[>|]")
_ITEM_OR_HEADING = re.compile(rf"[ \t]*(?:{_BULLET}|#{{1,6}} )")
_ENDS_A_WORD = re.compile(r"[A-Za-z0-9.!?)`。！？]$")
_SENTENCE_END = r".!?:…。！？：\u2600-\u27bf\ufe0f\U0001f300-\U0001faff"
#: After a comma or an operator, or after a space that follows anything but the end of a sentence, such as an emoji.
_MID_SENTENCE = re.compile(rf"""(?:[,，、=/|]|[^\s{_SENTENCE_END}"')*]["')*]*\s+)$""")
_KEPT = 200


class Position:
    """Where the Markdown so far has left off: whether a marker that came next would be a template's or a quotation.

    `advance` only notes the text. It is read when something is asked, which in most replies is never.
    """

    def __init__(self) -> None:
        self._unread: list[str] = []
        self.advance = self._unread.append
        self._fence = self._fence_lead = ""
        #: What would end the HTML block, and the code span and the quotation on this line, that are open.
        self._block = self._span = self._quote = ""
        #: The start and the end of the current line, and the end of the last one before it that was not blank.
        self._head = self._tail = self._previous = ""
        #: The last character is a quotation mark or a backtick that closed nothing.
        self._stray = False

    @property
    def fence(self) -> str:
        """The backticks or tildes of the code block that is open."""
        self._catch_up()
        return "" if self._closes_fence() else self._fence

    @property
    def end_of_code(self) -> str:
        """What would end the open code span or, at the start of a line, the open block."""
        block = self.fence or self._block
        return self._span if not block else "" if self._head else block

    @property
    def lead(self) -> str:
        """The last words, on this line or an earlier one."""
        self._catch_up()
        return self._tail.strip() or self._previous

    @property
    def enclosed(self) -> bool:
        """In fenced, inline or HTML code, or straight after an opening bracket, quotation mark or emphasis."""
        self._catch_up()
        if self._fence:
            return not self._closes_fence()
        last = self._tail[-1:]
        opened = (self._quote and last in _QUOTES) or _JUST_OPENED.search(self._tail[-4:])
        return bool(self._block or self._span or opened)

    @property
    def set_apart(self) -> bool:
        """Enclosed, or in a quotation, a table, indented code, a list item or a heading.

        Some templates put a marker straight after the last word, even that of a list. Writers leave a space.
        """
        if self.enclosed or self._quote or self._stray or _QUOTE_OR_ROW.match(self._head):
            return True
        head = self._head.expandtabs(4)
        indent = len(head) - len(head.lstrip(" "))
        if _ITEM_OR_HEADING.match(head) or (2 <= indent < 4 and self._previous):
            return not _ENDS_A_WORD.match(self._tail[-1:])
        return indent >= 4

    @property
    def mid_sentence(self) -> bool:
        self._catch_up()
        return bool(_MID_SENTENCE.search(self._tail[-16:]))

    def _catch_up(self) -> None:
        text = "".join(self._unread)
        self._unread.clear()
        if not text:
            return
        *ended, rest = text.split("\n")
        for line in ended:
            self._extend(line, is_last=False)
            self._end_line()
        self._extend(rest, is_last=True)

    def _extend(self, text: str, is_last: bool) -> None:
        before = self._tail[-1:]
        self._head += text[: _KEPT - len(self._head)]
        self._tail = (self._tail + text)[-_KEPT:]
        self._stray = self._tail.endswith("'") and not self._tail[-2:-1].isalnum()
        if self._fence:
            return
        if self._block and self._block in text:
            self._block = ""
        if is_last or _BLOCK.match(self._head):
            for mark in _SPAN_MARK.finditer(before + text, len(before)):
                self._read_mark(mark)

    def _read_mark(self, mark: re.Match[str]) -> None:
        # As in "it`s" or '5" wide', which open nothing.
        before = mark.string[max(0, mark.start() - 1) : mark.start()]
        after_word = before.isascii() and before.isalnum()
        if self._span:
            self._span = "" if mark[0] == self._span else self._span
        elif mark[1]:
            self._span = f"</{mark[1]}>"
        elif mark[0] == self._quote:
            self._quote = ""
        elif mark[0][0] == "`" and not after_word:
            self._span = mark[0]
        elif after_word and mark[0][0] in '`"':
            self._stray = mark.end() == len(mark.string)
        elif not self._quote:
            self._quote = _QUOTES.get(mark[0], "")

    def _end_line(self) -> None:
        if self._fence:
            self._fence = "" if self._closes_fence() else self._fence
        elif opening := _FENCE.match(self._head):
            self._fence_lead, self._fence = opening[1], opening[2]
        elif self._span.startswith("<") and _BLOCK.match(self._head):
            self._block = self._span
        self._previous = self._tail.strip() or self._previous
        self._head = self._tail = self._span = self._quote = ""

    def _closes_fence(self) -> bool:
        """A fence that is indented further than the block's own, or quoted, is part of the code."""
        line = _FENCE.match(self._head) if self._fence else None
        if not line or not line[2].startswith(self._fence) or line[3].strip():
            return False
        lead, own = line[1], self._fence_lead
        return "".join(lead.split()) == ">" * own.count(">") and len(lead.expandtabs(4)) < len(own.expandtabs(4)) + 4


def is_balanced(text: str) -> bool:
    """Whether the marks that start and end code come in pairs."""
    return len(_CODE_MARK.findall(text)) % 2 == 0


def is_code_indent(space: str) -> bool:
    """Whether what follows this space, at the start of a text, is indented code."""
    return len(space.rpartition("\n")[2].expandtabs(4)) >= 4


def unfinished_start(text: str, markers: Iterable[str]) -> int:
    """Where an ending of `text` begins that could still grow into a marker; its length if there is none."""
    start = len(text)
    for marker in markers:
        at = text.find(marker[0], max(0, len(text) - len(marker) + 1))
        while at != -1 and at < start:
            if marker.startswith(text[at:]):
                start = at
                break
            at = text.find(marker[0], at + 1)
    return start


def paragraph_after(shown: str, text: str) -> str:
    """What makes `text` a paragraph of its own after a reply that broke off, perhaps inside a code block."""
    position = Position()
    position.advance(shown + "\n")
    ending = f"\n{position.fence}" if position.fence else ""
    return (f"{ending}\n\n" if shown.strip() else "") + text
