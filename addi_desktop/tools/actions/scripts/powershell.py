"""PowerShell. A value never enters the script: each hole becomes a reference to an environment variable."""

import re

from addi_desktop.tools.actions.expressions.values import to_number, to_text
from addi_desktop.tools.actions.scripts.programs import HOLE, UNKNOWN, Word
from addi_desktop.tools.actions.scripts.scan import ScriptScanner, Value

#: PowerShell takes typographic quotes for plain ones.
_SINGLE, _DOUBLE = "['‘’‚‛]", '["“”„]'
_END_OF_WORD = r"[\s;|,)}]|&&|\Z"
_EXPRESSION = re.compile(rf"[$\[(@{{\d!+-]|{_SINGLE}|{_DOUBLE}")
_KEYWORDS = ("if", "elseif", "else", "while", "for", "foreach", "switch", "try", "catch", "finally", "do", "function")


def _inside(value: Value) -> str:
    return f"${{env:{value.variable}}}"


def _quoted(value: Value) -> str:
    return f'"{_inside(value)}"'


def _argument(value: Value) -> str:
    return "" if value.optional and not value.text else _quoted(value)


def _assigned(value: Value) -> str:
    return (
        value.text
        if re.fullmatch(r"-?[\d.]+", value.text) and to_text(to_number(value.text)) == value.text
        else _quoted(value)
    )


class PowerShell(ScriptScanner):
    evaluating = r"(?i)scriptblock\]::create|\.(invokescript|newscriptblock|expandstring|addscript)|process\]::start"

    def scan(self) -> None:
        self._statements(r"\Z.")

    def _statements(self, closer: str) -> None:
        words: list[Word] = []
        while self.more() and not self.take(closer):
            if self.take(r"([ \t\r,]|`\r?\n)+") or self.comment(r"<#.*?#>|#[^\n]*"):
                continue
            if self.take(r"[;\n)}|]|&&"):
                self._finish(words)
                words = []
            elif not words and self.take(r"(\[[\w.\[\]]+\])?(\$[\w:.]+|\w+)[ \t]*[-+*/]?=\s*"):
                if self.sees(rf"{HOLE}[ \t]*([;\r\n}}]|\Z)"):
                    self.place(Word(self.at), _assigned)
            elif not words and (operator := self.take(r"&|\.(?=\s)")):
                words.append(Word(self.at - len(operator), "&"))
            elif self.take(r"--%[^\n]*"):
                continue
            else:
                words.append(self._word(is_argument=bool(words) and self._is_command(words[0])))
        self._finish(words)

    def _is_command(self, first: Word) -> bool:
        return not _EXPRESSION.match(self.text, first.start) and first.text.lower().rstrip(UNKNOWN) not in _KEYWORDS

    def _finish(self, words: list[Word]) -> None:
        if words and self._is_command(words[0]):
            words = words[words[0].text == "&" :]
            if words and self.text[words[0].start] != "{":
                self.command(words)
                self.refuse(self.holes(words[0].start, words[1].start if words[1:] else self.at))

    def _word(self, is_argument: bool) -> Word:
        word = Word(self.at)
        if is_argument and self.sees(rf"{HOLE}({_END_OF_WORD})"):
            self.place(word, _argument)
            return word
        if is_argument and (text := self.take(rf"(?!-\w+:)[\w./\\:=+-]*+{HOLE}[\w./\\:=+{HOLE}-]*+(?={_END_OF_WORD})")):
            holes = self.holes(word.start, self.at)
            self.edits += [(word.start, word.start, '"'), (self.at, self.at, '"')]
            self.spots.update(dict.fromkeys(holes, _inside))
            return Word(word.start, text, holes)
        while self.more() and not (self.at > word.start and self.sees(_END_OF_WORD)):
            start = self.at
            if not is_argument and self.sees(r"\(") and re.fullmatch(r"[A-Za-z][\w-]*", word.text):
                break  # In `Write-Host("a")` the brackets hold an argument, and no part of the command's name.
            if self.take(rf"@{_SINGLE}[ \t]*\r?\n"):
                self.take(rf".*?(?<=\n){_SINGLE}@|.*")
                self._expand(word, start + 1, self.at - 2, "[`$]")
            elif self.take(rf"{_SINGLE}((?!{_SINGLE}).|{_SINGLE}{{2}})*+{_SINGLE}"):
                if self._expand(word, start, self.at - 1, f"[`$]|{_DOUBLE}"):
                    doubled = re.compile(f"{_SINGLE}{{2}}").finditer(self.text, start + 1, self.at - 1)
                    self.edits += [(match.start(), match.start() + 1, "") for match in doubled]
            elif self.take(rf"@{_DOUBLE}[ \t]*\r?\n"):
                self._expandable(word, rf"(?<=\n){_DOUBLE}@", "")
            elif self.take(_DOUBLE):
                self._expandable(word, f"{_DOUBLE}(?!{_DOUBLE})", f"{_DOUBLE}{{2}}|")
            elif opener := self.take(r"[$@]?\(|@?\{"):
                self._statements(r"\)" if opener.endswith("(") else r"\}")
                word.text += UNKNOWN
            elif is_argument and self.sees(rf"{HOLE}({_END_OF_WORD})") and re.fullmatch(r"-\w+:", word.text):
                self.place(word, _quoted)
            elif not self._variable(word):
                word.text += self.take(r"`.|[\w./\\:-]+|.")
        return word

    def _variable(self, word: Word) -> bool:
        if name := self.take(r"\$(\{[^}]*\}|\w[\w:]*)"):
            word.text += self.variable(name.strip("${}"))
        return bool(name)

    def _expand(self, word: Word, opener: int, closer: int, special: str) -> bool:
        """Makes a verbatim string with holes into one that expands our references, and still nothing else."""
        word.text += self.text[opener + 1 : closer]
        if holes := self.holes(opener, closer):
            self.escape(opener + 1, closer, special, "`")
            self.edits += [(opener, opener + 1, '"'), (closer, closer + 1, '"')]
            self.spots.update(dict.fromkeys(holes, _inside))
            word.holes += holes
        return bool(holes)

    def _expandable(self, word: Word, closer: str, doubled: str) -> None:
        while self.more() and not self.take(closer):
            if self.sees(HOLE):
                self.place(word, _inside)
            elif self.take(f"[`$](?={HOLE})"):
                self.edits.append((self.at - 1, self.at - 1, "`"))
            elif self.take(r"\$\("):
                self._statements(r"\)")
                word.text += UNKNOWN
            elif not self._variable(word):
                word.text += self.take(rf"{doubled}`.|\w+|.")
