"""bash and sh. A value never enters the script: each hole becomes a reference to an environment variable."""

import re

from addi_desktop.tools.actions.scripts.programs import HOLE, UNKNOWN, Word
from addi_desktop.tools.actions.scripts.scan import ScriptScanner, Spot, Value

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "time", "coproc", "{")
_END_OF_WORD = r"(?=[ \t\n;&|()<>]|\Z)"


def _written(pattern: str) -> Spot:
    return lambda value: pattern.replace("@", f"${{{value.variable}}}")


_INSIDE, _QUOTED, _SINGLE, _ANSI = map(_written, ("@", '"@"', "'\"@\"'", "'\"@\"$'"))


def _bare(value: Value) -> str:
    return (_INSIDE if value.optional and not value.text else _QUOTED)(value)


class Posix(ScriptScanner):
    evaluating = rf"\b(BASH_ENV|PS4|PROMPT_COMMAND)=|@P\}}|-\w*[aA] \w+=[\"${HOLE}]"
    #: Arithmetic, and whatever takes a variable's name.
    computing = (
        r"\(\(|\$\[|\$\{(!|#?\w+(\[(?![@*\d]+\])|:(?![-=+?])))|\]\+?=|\[\[[^]\n]{0,200} -(eq|ne|[lg][te]) |\blet "
        r"|\b(declare|typeset|local) -\w*[in]|\b(RANDOM|OPTIND|SECONDS)="
        rf"|(\b(read|unset|export|local|declare|typeset|readonly|printf)|(\[|test) -v)( -\w+)* [\"']?[${HOLE}]"
    )

    def scan(self) -> None:
        #: Each one's delimiter, where that ends, and whether tabs are stripped.
        self._heredocs: list[tuple[Word, int, bool]] = []
        self._backticks = False
        self._commands(r"\Z.")

    def _commands(self, closer: str) -> None:
        words: list[Word] = []
        cases, in_pattern = 0, False
        while self.more():
            name = words[0].text if words else ""
            if self.take(r"([ \t]|\\\n)+") or self.comment(r"#[^\n]*"):
                continue
            if in_pattern and self.take(r"[(|)]"):
                in_pattern = self.text[self.at - 1] != ")"
            elif self.take(closer):
                break
            elif name == "[[" and words[-1].text != "]]" and self.take(r"&&|\|\||[<>()|\n]"):
                continue
            elif operator := self.take(r"\n|;;&?|;&|;|&&|\|[|&]?|&(?!>)|\)"):
                self.command(words)
                words = []
                if operator == "\n":
                    self._bodies()
                else:
                    in_pattern = bool(cases) and operator.startswith((";;", ";&"))
            elif operator := self.take(r"\d*(<<<|<<-?|&>>?|[<>]&|>[>|]|<>|[<>](?!\())"):
                self._redirect(operator.lstrip("0123456789"))
            elif self.take(r"\(\("):
                self._arithmetic("(", ")", 2)
            elif self.take(r"\([ \t]*\)") or (name == "function" and self.take(r"\{\s")):
                words = []
            elif self.take(r"\("):
                self._commands(r"\)")
            elif (word := self._word(keep_empty=name in ("[[", "[", "test"))).text == "esac" and not words:
                cases, in_pattern = max(0, cases - 1), False
            elif (name, len(words), word.text) == ("case", 2, "in"):
                words, cases, in_pattern = [], cases + 1, True
            elif not in_pattern and (words or word.text not in _KEYWORDS):
                words.append(word)
        self.command(words)

    def _redirect(self, operator: str) -> None:
        self.take(r"[ \t]+")
        target = self._word(keep_empty=True)
        if operator in ("<<", "<<-"):
            self._heredocs.append((target, self.at, operator == "<<-"))
        if operator in ("<<", "<<-", ">&", "<&"):  # bash expands the word after `>&` twice.
            self.refuse(self.holes(target.start, self.at))

    def _bodies(self) -> None:
        heredocs, self._heredocs = self._heredocs, []
        for name, name_end, strips_tabs in heredocs:
            start, tabs = self.at, "\t*" * strips_tabs
            last = re.compile(rf"^{tabs}{re.escape(name.text)}$", re.MULTILINE).search(self.text, start)
            end, after = last.span() if last else (len(self.text), len(self.text))
            if not re.search(r"""['"\\]""", self.text[name.start : name_end]):
                while self.at < end:
                    self._piece(Word(start), _INSIDE, quoted=True)
            elif last and (holes := self.holes(start, end)):
                # It must expand our references, and still nothing else.
                self.escape(start, end, r"[\\$`]", "\\")
                self.edits += [(name.start, name_end, f"ADDI_END_{start}"), (end, after, f"ADDI_END_{start}")]
                self.spots.update(dict.fromkeys(holes, _INSIDE))
            self.at = min(after + 1, len(self.text))

    def _word(self, keep_empty: bool) -> Word:
        word = Word(self.at)
        if self.take(r"[<>]\("):
            self._commands(r"\)")
            return Word(word.start, UNKNOWN)
        while self.more():
            if self.sees(r"\(") and re.fullmatch(r"\w+\+?=", word.text):
                word.text += self.take(r"\(")
                while self.more() and not self.take(r"\)"):  # An array's items.
                    if not (self.take(r"\s+") or self.comment(r"#[^\n]*")):
                        self._word(keep_empty=False)
            elif self.at > word.start and (self.sees(_END_OF_WORD) or (self._backticks and self.sees("`"))):
                break
            elif self.sees(r"\[[^\]\n]{0,200}\]\+?=") and re.fullmatch(r"\w*", word.text):
                self.take(r"\[")
                self._arithmetic("[", "]", 1)
                word.text += "[]"
            elif not self._quoted(word):
                self._piece(word, _QUOTED if keep_empty else _bare, quoted=False)
        return word

    def _quoted(self, word: Word) -> bool:
        if opener := self.take(r"\$?'"):
            while self.more() and not self.take("'"):
                if self.sees(HOLE):
                    self.place(word, _SINGLE if opener == "'" else _ANSI)
                else:  # A hole after a backslash in $'...' gets no spot.
                    word.text += self.take(rf"[^'{HOLE}]+" if opener == "'" else r"\\.|.")
        elif opener := self.take(r'\$?"'):
            while self.more() and not self.take('"'):
                self._piece(word, _INSIDE, quoted=True)
        return bool(opener)

    def _piece(self, word: Word, spot: Spot, quoted: bool) -> None:
        """One character or expansion, outside single quotes."""
        start, text = self.at, UNKNOWN
        if self.sees(HOLE):
            self.place(word, spot)
            return
        if self.take(rf"[\\$](?={HOLE})"):  # It stays the plain character that it looks like.
            self.edits.append((start, start, "\\"))
        elif self.take(r"\$\(\("):
            self._arithmetic("(", ")", 2)
        elif self.take(r"\$\["):
            self._arithmetic("[", "]", 1)
        elif self.take(r"\$\("):
            self._commands(r"\)")
        elif self.take("`"):
            outer, self._backticks = self._backticks, True
            self._commands("`")
            self._backticks = outer
            if "\\" in self.text[start : self.at]:  # Backticks remove a layer of these, and so change the quoting.
                self.refuse(self.holes(start, self.at))
        elif name := self.take(r"\$([A-Za-z_]\w*|\{\w+\}|[-\d@*#?$!])"):
            text = self.variable(name.strip("${}"))
        elif self.take(r"\$\{[!#]?(\w+|[-@*#?$!])?"):
            self._parameter(quoted)
        else:
            text = self.take(r"\\.|[\w./=-]+|.").removeprefix("\\").strip("\n")
        word.text += text
        word.splits |= text == UNKNOWN and not quoted

    def _parameter(self, quoted: bool) -> None:
        """The rest of `${name...}`."""
        if self.take(r"\["):
            self._arithmetic("[", "]", 1)
        if not self.take(r":?[-=+?]|[#%/^,]"):
            self._arithmetic("{", "}", 1)
            return
        inner = Word(self.at)
        while self.more() and not self.take(r"\}"):
            if (quoted and self.sees("'")) or not self._quoted(inner):
                self._piece(inner, _QUOTED, quoted)
        if quoted and "'" in self.text[inner.start : self.at]:  # Shells disagree on whether that quotes.
            self.refuse(self.holes(inner.start, self.at))

    def _arithmetic(self, opener: str, closer: str, depth: int) -> None:
        inner = Word(self.at)
        while depth and self.more():
            if bracket := self.take(f"[{re.escape(opener + closer)}]"):
                depth += 1 if bracket == opener else -1
            else:
                self._piece(inner, _INSIDE, quoted=True)
        self.refuse(inner.holes)
