"""Python and JavaScript. A value enters a string literal as escapes that can mean nothing else."""

import re

from addi_desktop.tools.actions.scripts.programs import HOLE, UNKNOWN, Word
from addi_desktop.tools.actions.scripts.scan import ScriptScanner, Spot


def _escaped(text: str, wide: str) -> str:
    """The first character is always an escape, so that outside a literal it would be a syntax error."""

    def escape(match: re.Match[str]) -> str:
        return f"\\x{code:02x}" if (code := ord(match[0])) < 256 else wide.format(code)

    return re.sub(r"\A.|[^A-Za-z0-9]", escape, text, flags=re.DOTALL)


class _Source(ScriptScanner):
    """In a script that can start programs, a list of strings is read as a command line."""

    comments: str
    #: The calls whose first argument is a program, or a list that starts with one.
    launchers: str

    def scan(self) -> None:
        self._previous, self._launches = "", bool(re.search(rf"\bsubprocess\b|\b({self.launchers})\(", self.text))
        self._has_list = bool(re.search(r"(?<![\w)\]])\[", self.text))
        self._code(r"\Z.", "")

    def _string(self) -> Word | None:
        raise NotImplementedError

    def _code(self, closer: str, callee: str) -> None:
        """`callee` is what stands before the opening bracket, or `[` for a list that is no call's first argument."""
        items, start = [Word(self.at)], self.at
        launches = bool(re.fullmatch(self.launchers, callee))
        while self.more() and not self.take(closer):
            if self.take(r"([ \t\r]|\\\n)+") or self.comment(self.comments):
                continue
            at, previous, item = self.at, self._previous, items[-1]
            item.start = item.start if item.text else at
            if literal := self._string():
                item.text += literal.text
                item.holes += literal.holes
            elif name := self.take(r"\.?[\w$]+(\.[\w$]+)*"):
                item.text += "python" if name == "sys.executable" else UNKNOWN
                self._previous = name
                continue
            elif opener := self.take(r"[(\[{]"):
                self._previous, is_first = opener, launches and len(items) == 1 and not item.text
                inner = callee if is_first else previous if opener == "(" else opener * (not item.text)
                self._code(r"[)\]}]", inner)
                launches = launches and not is_first
                self._previous = ";" if opener == "(" and previous in ("if", "while", "for") else self.text[self.at - 1]
                continue
            elif self.take(r"[,;\n]|=(?![=>])"):
                items += [Word(self.at)] if item.text else []
            else:
                self.take(r"[=!<>]=+|\+\+|--|.")
            self._previous = self.text[at : self.at].strip()[-2:] or previous
        # A variable that is launched is taken to hold one of the script's lists, if it has any.
        is_list = self._has_list and re.compile(r"\(\s*\*?\w+\s*[,)+]").match(self.text, max(0, start - 1))
        is_fixed = not re.search(f"[{HOLE}{UNKNOWN}]", items[0].text)
        if (launches and not is_list) or (self._launches and callee == "[" and is_fixed):
            self.command(items)
        elif self._launches:  # No word here is known to be the program, as in the arguments of an `echo`.
            self.command([Word(start, "echo"), *items])


class Python(_Source):
    """The literal is closed, and opened again after one of our own. That works in raw strings and f-strings too."""

    comments = r"#[^\n]*"
    launchers = (
        r"(subprocess\.|sp\.)(run|call)|(\w*\.)?(check_call|check_output|Popen|create_subprocess_exec)"
        r"|os\.(exec|posix_spawn)\w*"
    )
    evaluating = (
        r"\b(system|popen|exec|eval|get(status)?output|create_subprocess_shell|runpy|__import__|import_module|startfile"
        r"|pexpect|pty|shlex\.split)\b(?!\(\)|=[^=}])|\bshell\s*=(?!=|\s*False\b)"
    )

    def _string(self) -> Word | None:
        word = Word(self.at)
        if not (opener := self.take(r"(?i:[bft]r?|r[bft]?|u)?('''|\"\"\"|'|\")")):
            return None
        prefix = opener.rstrip("'\"").lower()
        quote, loose = opener[len(prefix) :], self.at
        while self.more() and not self.take(quote if len(quote) == 3 else rf"{quote}|(?=\n)."):
            if self.sees(HOLE):
                # Quotes or a backslash just before the hole would spoil the closing quote, so they move.
                self.edits.append((loose, self.at, ""))
                self.place(word, self._spot(opener, quote, self.text[loose : self.at], "b" in prefix))
            elif self.take(rf"{quote[0]}|\\(?={HOLE})"):
                continue
            elif re.search("[ft]", prefix) and self.take(r"\{(?!\{)"):
                self._field()
                word.text += UNKNOWN
            else:
                named = "" if "r" in prefix else rf"\\N\{{[^}}{HOLE}]*\}}|"
                word.text += self.prose(rf"{named}\\[^{{]|\{{\{{|\w+|.")
            loose = self.at
        if word.holes and self.sees("['\"]"):
            self.edits.append((self.at, self.at, " "))
        return word

    def _field(self) -> None:
        """Before Python 3.12 a replacement field can hold no escapes, so it has no safe place."""
        start = self.at
        self._code(r"[:}]", "")
        if self.text[self.at - 1] == ":":
            self.take(r"(\{[^{}]*\}|[^{}])*+\}")
        self.refuse(self.holes(start, self.at))

    @staticmethod
    def _spot(opener: str, quote: str, moved: str, is_bytes: bool) -> Spot:
        def literal(text: str) -> str:
            escaped = _escaped(text.encode().decode("latin-1") if is_bytes else text, "\\U{:08x}")
            return f"{'b' * is_bytes}{quote[0]}{escaped}{quote[0]}"

        return lambda value: f"{quote} {literal(moved + value.text)} {opener}"


class JavaScript(_Source):
    comments = r"//[^\n]*|/\*.*?\*/|\A#![^\n]*"
    launchers = r"([\w$]*\.)?(spawn|execFile|fork)(Sync)?"
    evaluating = (
        r"['\"`](node:)?(child_process|vm|shelljs|execa|zx)['\"`]"
        r"|\b(child_process|eval|Function|execSync|Bun\.spawn\w*|Deno\.(Command|run))\b|\bshell:\s*true"
        r"|\b(require|import)\((?!\s*['\"][\w@:./-]+['\"]\s*[,)])"
    )
    _BEFORE_REGEX = re.compile(r"|return|typeof|case|in|of|else|do|void|yield|await|throw|.?[^\w$)\]'\"`+-]|[+-]")

    def _string(self) -> Word | None:
        word = Word(self.at)
        if self._BEFORE_REGEX.fullmatch(self._previous) and self.take(r"/(\\.|\[(\\.|[^\]\\\n])*+\]|[^/\n])++/\w*"):
            return word
        if not (quote := self.take("['\"`]")):
            return None
        while self.more() and not self.take(quote):
            if self.sees(rf"\\?{HOLE}"):
                moved = self.take(r"\\")
                self.edits.append((self.at - len(moved), self.at, ""))
                self.place(word, self._spot(quote, moved))
            elif quote == "`" and self.take(r"\$\{"):
                self._previous = "{"
                self._code(r"\}", "")
                word.text += UNKNOWN
            else:
                word.text += self.prose(r"\\.|\w+|.")
        return word

    @staticmethod
    def _spot(quote: str, moved: str) -> Spot:
        """In a template it is a substitution, which tags such as `String.raw` also take as a value."""
        pattern = '${"@"}' if quote == "`" else "@"
        return lambda value: pattern.replace("@", _escaped(moved + value.text, "\\u{{{:x}}}"))
