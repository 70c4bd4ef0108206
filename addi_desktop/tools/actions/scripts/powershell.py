"""PowerShell. A value never enters the script: each hole becomes a reference to an environment variable."""

import re

from addi_desktop.tools.actions.expressions.values import to_number, to_text
from addi_desktop.tools.actions.scripts.programs import Word, mark_code
from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, ScriptScanner, Value, union

#: PowerShell takes typographic quotes for plain ones.
_SINGLE, _DOUBLE = "['‘’‚‛]", '["“”„]'
_END_OF_WORD = r"[\s;|,)}]|&&|\Z"
_EXPRESSION = re.compile(rf"[$\[(@{{\d!+-]|{_SINGLE}|{_DOUBLE}")
_EVALUATES = re.compile(
    r"(?i)scriptblock\]::create|\.(invokescript|newscriptblock|expandstring|addscript)|process\]::start"
)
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
    def scan(self) -> None:
        self._statements(r"\Z.")

    def _statements(self, closer: str) -> set[Carrier]:
        carriers: set[Carrier] = set()
        piped: set[Carrier] = set()
        words: list[Word] = []
        target = ""

        def finish() -> None:
            nonlocal piped
            if self._mark(words):
                self.code |= piped
            piped = piped | union(word.carriers for word in words)
            carriers.update(piped)
            self.flows[target] |= piped
            words.clear()

        while self.more() and not self.take(closer):
            if self.take(r"([ \t\r,]|`\r?\n)+") or self.comment(r"<#.*?#>|#[^\n]*"):
                continue
            if self.take(r"\|(?!\|)\s*|\n\s*\|(?!\|)"):
                finish()
            elif self.take(r"[;\n)}]|&&|\|\|"):
                finish()
                piped, target = set(), ""
            elif not words and (assignment := self.take(r"(\[[\w.\[\]]+\])?(\$[\w:.]+|\w+)[ \t]*[-+*/]?=\s*")):
                target = re.findall(r"\$?([\w:]+)[\w.]*\s*[-+*/]?=", assignment)[0].lower()
                if self.sees(rf"{HOLE}[ \t]*([;\r\n}}]|\Z)"):
                    piped.add(self.place(_assigned))
            elif not words and (operator := self.take(r"&|\.(?=\s)")):
                words.append(Word(self.at - len(operator), "&"))
            elif self.take(r"--%[^\n]*"):
                continue
            else:
                words.append(self._word(is_argument=bool(words) and self._is_command(words[0])))
        finish()
        return carriers

    def _is_command(self, first: Word) -> bool:
        return not _EXPRESSION.match(self.text, first.start) and first.text.lower().rstrip("$") not in _KEYWORDS

    def _mark(self, words: list[Word]) -> bool:
        for word in words:
            if _EVALUATES.search(word.text):
                self.code |= word.carriers
        if not words or not self._is_command(words[0]):
            return False
        if words[0].text == "&" and words[1:] and self.text[words[1].start] == "{":
            return False
        return mark_code(self, words[1:] if words[0].text == "&" else words)

    def _word(self, is_argument: bool) -> Word:
        word = Word(self.at)
        if is_argument and self.sees(rf"{HOLE}({_END_OF_WORD})"):
            return Word(self.at, HOLE, {self.place(_argument)})
        if is_argument and (text := self.take(rf"(?!-\w+:)[\w./\\:=+-]*+{HOLE}[\w./\\:=+{HOLE}-]*+(?={_END_OF_WORD})")):
            holes = self.holes(word.start, self.at)
            self.edits += [(word.start, word.start, '"'), (self.at, self.at, '"')]
            self.spots.update(dict.fromkeys(holes, _inside))
            return Word(word.start, text, set(holes))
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
                word.carriers |= self._statements(r"\)" if opener.endswith("(") else r"\}")
                word.text += "$"
            elif is_argument and self.sees(rf"{HOLE}({_END_OF_WORD})") and re.fullmatch(r"-\w+:", word.text):
                word.carriers.add(self.place(_quoted))
            elif not self._variable(word):
                word.text += self.take(r"`.|[\w./\\:-]+|.")
        return word

    def _variable(self, word: Word) -> bool:
        if name := self.take(r"\$(\{[^}]*\}|\w[\w:]*)"):
            word.carriers.add(name.strip("${}").lower())
            word.text += "$"
        return bool(name)

    def _expand(self, word: Word, opener: int, closer: int, special: str) -> bool:
        """Makes a verbatim string with holes into one that expands our references, and still nothing else."""
        word.text += self.text[opener + 1 : closer]
        if holes := self.holes(opener, closer):
            self.escape(opener + 1, closer, special, "`")
            self.edits += [(opener, opener + 1, '"'), (closer, closer + 1, '"')]
            self.spots.update(dict.fromkeys(holes, _inside))
            word.carriers.update(holes)
        return bool(holes)

    def _expandable(self, word: Word, closer: str, doubled: str) -> None:
        while self.more() and not self.take(closer):
            if self.sees(HOLE):
                word.carriers.add(self.place(_inside))
                word.text += HOLE
            elif self.take(f"[`$](?={HOLE})"):
                self.edits.append((self.at - 1, self.at - 1, "`"))
            elif self.take(r"\$\("):
                word.carriers |= self._statements(r"\)")
            elif not self._variable(word):
                word.text += self.take(rf"{doubled}`.|\w+|.")
