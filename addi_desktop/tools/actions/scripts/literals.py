"""Python and JavaScript. A value enters a string literal as escapes that can mean nothing else."""

import re
from bisect import bisect
from itertools import takewhile

from addi_desktop.tools.actions.scripts.programs import Word, mark_code
from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, ScriptScanner, Spot, union

#: With a variable's name: what is run if it holds a program, or a list of a program and its arguments.
_LAUNCHED = "launched "
_KEYWORD = re.compile(r"\s*(\w+)\s*=(?![=>])")
#: An argument that says how a command is run, and is no part of it.
_SETTING = re.compile(r"\s*(\{|(cwd|env|input)\s*=)")


def _escaped(text: str, wide: str) -> str:
    """The first character is always an escape, so that outside a literal it would be a syntax error."""

    def escape(match: re.Match[str]) -> str:
        return f"\\x{code:02x}" if (code := ord(match[0])) < 256 else wide.format(code)

    return re.sub(r"\A.|[^A-Za-z0-9]", escape, text, flags=re.DOTALL)


class _Source(ScriptScanner):
    """Follows strings through assignments, loops and the script's own functions into the calls that would run them."""

    comments: str
    #: Calls that run their first argument as code or as a command line, and those that start a program.
    evaluators: str
    launchers: str
    #: Finds each function's name and parameters.
    definitions: str

    def scan(self) -> None:
        self._previous = ""
        self._defined = list(re.finditer(self.definitions, self.text))
        self._parameters = {
            found["name"]: re.findall(r"(?:^|,)[\s*.]*(?!self\b)([\w$]+)", found["parameters"].lstrip("("))
            for found in self._defined
        }
        self._code(r"\Z.", "")

    def _string(self) -> Word | None:
        raise NotImplementedError

    def _code(self, closer: str, callee: str) -> list[Word]:
        """Returns the items between commas, with the text of their literals."""
        items, targets, start = [Word(self.at)], list[str](), self.at
        names: list[str] = []

        def add(carriers: set[Carrier], launched: set[Carrier] | None = None) -> None:
            items[-1].carriers |= carriers
            for target in targets:
                self.flows[target] |= carriers
                self.flows[_LAUNCHED + target] |= carriers if launched is None else launched

        while self.more() and not self.take(closer):
            if self.take(r"([ \t\r]|\\\n)+") or self.comment(self.comments):
                continue
            at, previous = self.at, self._previous
            if literal := self._string():
                items[-1].text += literal.text
                add(literal.carriers)
            elif name := self.take(r"\.?[\w$]+(\.[\w$]+)*"):
                if name in ("in", "of") and (callee == "for" or "for" in names):
                    targets = list(takewhile("for".__ne__, reversed(names)))
                elif name == "return" and (count := bisect(self._defined, at, key=lambda found: found.start())):
                    targets = [self._defined[count - 1]["name"]]
                names.append(name.partition(".")[0])
                items[-1].text = items[-1].text or ("python" if name == "sys.executable" else "$")
                add({names[-1]} if names[-1] else set())
                self._previous = f"_{name}" if name[0] == "." and previous != ")" else name
                continue
            elif opener := self.take(r"[(\[{]"):
                self._previous = opener
                inner = self._code(r"[)\]}]", previous if opener == "(" else "")
                if opener == "[" and not items[-1].text and re.fullmatch(self.launchers, callee):
                    items[-1:] = inner  # A program's arguments.
                else:
                    probe = ScriptScanner("")
                    mark_code(probe, inner if previous == "=" else [])
                    add(union(word.carriers for word in inner), probe.code if opener == "[" else None)
                self._previous = ";" if opener == "(" and previous in ("if", "while", "for") else self.text[self.at - 1]
                continue
            elif self.take(","):
                items.append(Word(self.at))
                targets = [] if callee else targets
            elif not callee and self.take(r"\+?=(?![=>])"):
                targets, names = [name for name in names if name not in ("", "const", "let", "var")], []
            elif self.take(r";|\n(?!\s*[.+])"):
                if previous not in ("=", "+") and not callee:
                    targets, names = [], []
            else:
                self.take(r"[=!<>]=+|\+\+|--|.")
            self._previous = self.text[at : self.at].strip()[-2:] or previous
        self._mark(callee, items, self.text[start : self.at])
        return items

    def _mark(self, callee: str, items: list[Word], source: str) -> None:
        owner, _, method = callee.rpartition(".")
        launches = re.fullmatch(self.launchers, callee)
        if (launches or method in ("run", "call")) and re.search(r"\bshell\s*[=:](?!\s*[Ff]alse)", source):
            self.code |= union(item.carriers for item in items if not _SETTING.match(self.text, item.start))
        if method in ("append", "extend", "insert", "push", "unshift"):
            self.flows[owner.partition(".")[0]] |= union(item.carriers for item in items)
        for index, item in enumerate(items if self._parameters.get(method) else ()):
            keyword, parameters = _KEYWORD.match(self.text, item.start), self._parameters[method]
            self.flows[keyword[1] if keyword else parameters[min(index, len(parameters) - 1)]] |= item.carriers
        if re.fullmatch(self.evaluators, callee):
            self.code |= items[0].carriers
        elif launches:
            if not source.lstrip().startswith("["):
                items[0].carriers = {_LAUNCHED + c if isinstance(c, str) else c for c in items[0].carriers}
            mark_code(self, items)


class Python(_Source):
    """The literal is closed, and opened again after one of our own. That works in raw strings and f-strings too."""

    comments = r"#[^\n]*"
    definitions = r"\bdef\s+(?P<name>\w+)\s*(?P<parameters>\([^()]*)"
    evaluators = (
        r"eval|exec|compile|__import__|(os\.|\.)?(system|popen)|(\w*\.)?(get(status)?output|create_subprocess_shell)"
    )
    launchers = (
        r"(subprocess\.|sp\.)(run|call)|(\w*\.)?(check_call|check_output|Popen|create_subprocess_exec)|os\.exec\w+"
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
                word.carriers.add(self.place(self._spot(opener, quote, self.text[loose : self.at], "b" in prefix)))
                word.text += HOLE
            elif self.take(rf"{quote[0]}|\\(?={HOLE})"):
                continue
            elif re.search("[ft]", prefix) and self.take(r"\{(?!\{)"):
                word.carriers |= self._field()
            else:
                named = "" if "r" in prefix else rf"\\N\{{[^}}{HOLE}]*\}}|"
                word.text += self.take(rf"{named}\\[^{{]|\{{\{{|\w+|.")
            loose = self.at
        if word.carriers and self.sees("['\"]"):
            self.edits.append((self.at, self.at, " "))
        return word

    def _field(self) -> set[Carrier]:
        """Before Python 3.12 a replacement field can hold no escapes, so it has no safe place."""
        start = self.at
        carriers = union(item.carriers for item in self._code(r"[:}]", ""))
        if self.text[self.at - 1] == ":":
            self.take(r"(\{[^{}]*\}|[^{}])*+\}")
        self.code.update(self.holes(start, self.at))
        return carriers

    @staticmethod
    def _spot(opener: str, quote: str, moved: str, is_bytes: bool) -> Spot:
        def literal(text: str) -> str:
            escaped = _escaped(text.encode().decode("latin-1") if is_bytes else text, "\\U{:08x}")
            return f"{'b' * is_bytes}{quote[0]}{escaped}{quote[0]}"

        return lambda value: f"{quote} {literal(moved + value.text)} {opener}"


class JavaScript(_Source):
    comments = r"//[^\n]*|/\*.*?\*/|\A#![^\n]*"
    evaluators = (
        r"eval|Function|require|import|exec|execAsync|([\w$]*\.)?(execSync|runIn\w*Context)"
        r"|(cp|child_?[pP]rocess|shell|)\.exec"
    )
    launchers = r"([\w$]*\.)?(spawn|execFile|fork)(Sync)?"
    definitions = (
        r"\b(function|const|let|var)\s+(?P<name>[\w$]++)\s*(=\s*(async\s*)?(?=function|(\([^()]*\)|[\w$]+)\s*=>))?"
        r"(function\s*)?(?P<parameters>\([^()]*|[\w$]+(?=\s*=>))"
    )
    _BEFORE_REGEX = re.compile(r"|return|typeof|case|in|of|else|do|void|yield|await|throw|.?[^\w$)\]'\"`+-]|[+-]")

    def scan(self) -> None:
        for alias in re.findall(r"\b(\w+)\s*(?:=\s*require\(|from\s*).(?:node:)?child_process", self.text):
            self.evaluators += rf"|{alias}\.exec"
        super().scan()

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
                word.carriers.add(self.place(self._spot(quote, moved)))
                word.text += HOLE
            elif quote == "`" and self.take(r"\$\{"):
                self._previous = "{"
                word.carriers |= union(item.carriers for item in self._code(r"\}", ""))
            else:
                word.text += self.take(r"\\.|\w+|.")
        return word

    @staticmethod
    def _spot(quote: str, moved: str) -> Spot:
        """In a template it is a substitution, which tags such as `String.raw` also take as a value."""
        pattern = '${"@"}' if quote == "`" else "@"
        return lambda value: pattern.replace("@", _escaped(moved + value.text, "\\u{{{:x}}}"))
