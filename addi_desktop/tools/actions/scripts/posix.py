"""bash and sh. A value never enters the script: each hole becomes a reference to an environment variable."""

import re
from dataclasses import dataclass, field

from addi_desktop.tools.actions.scripts.posix_builtins import Command, mark_command, output_of
from addi_desktop.tools.actions.scripts.programs import ASSIGNMENT, Word
from addi_desktop.tools.actions.scripts.scan import HOLE, Carrier, ScriptScanner, Spot, Value

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "time", "coproc")
#: The shell evaluates what is assigned to these.
_EVALUATED = ("PS4", "BASH_ENV", "PROMPT_COMMAND", "RANDOM", "SRANDOM", "OPTIND", "SECONDS", "HISTCMD")
_END_OF_WORD = r"(?=[ \t\n;&|()<>]|\Z)"


def _written(pattern: str) -> Spot:
    return lambda value: pattern.replace("@", f"${{{value.variable}}}")


_INSIDE, _QUOTED, _SINGLE, _ANSI = map(_written, ("@", '"@"', "'\"@\"'", "'\"@\"$'"))


def _bare(value: Value) -> str:
    return (_INSIDE if value.optional and not value.text else _QUOTED)(value)


@dataclass
class _Heredoc:
    delimiter: Word
    end: int
    strips_tabs: bool


@dataclass
class _List:
    """The commands between two brackets, while they are being read."""

    pipeline: list[Command] = field(default_factory=lambda: [Command()])
    carriers: set[Carrier] = field(default_factory=set)
    cases: int = 0
    in_pattern: bool = False
    #: The function whose body comes next.
    defining: str = ""


class Posix(ScriptScanner):
    def scan(self) -> None:
        self.code.update(_EVALUATED)
        self._heredocs: list[_Heredoc] = []
        self._functions = set(re.findall(r"(?:\bfunction\s+|(?<![\w:-])(?=[\w:-]++\s*\(\)))([\w:-]+)", self.text))
        self._backticks, self._within = False, ""
        self._commands(r"\Z.")

    def _commands(self, closer: str) -> set[Carrier]:
        state = _List()
        while self.more():
            command = state.pipeline[-1]
            if self.take(r"([ \t]|\\\n)+") or self.comment(r"#[^\n]*"):
                continue
            if state.in_pattern and self.take(r"[(|)]"):
                state.in_pattern = self.text[self.at - 1] != ")"
            elif (closer != r"\}" or not command.words) and self.take(closer):
                break
            elif command.in_test and self.take(r"&&|\|\||[<>()|\n]"):
                continue
            elif self.take(r"\n"):
                self._bodies()
                if command.name == "function":
                    continue
                if command.words or command.inputs or len(state.pipeline) == 1:
                    self._finish(state)
            elif operator := self.take(r";;&?|;&|;|&&|\|\||&(?!>)|\)"):
                self._finish(state)
                state.in_pattern = bool(state.cases) and operator.startswith((";;", ";&"))
            elif self.take(r"\|&?"):
                state.pipeline.append(Command())
            elif operator := self.take(r"\d*(<<<|<<-?|&>>?|[<>]&|>[>|]|<>|[<>](?!\())"):
                self._redirect(command, operator.lstrip("0123456789"))
            elif self.take(r"\(\("):
                self._arithmetic("(", ")", 2)
            elif self.take(r"\([ \t]*\)"):
                state.defining = command.words[-1].text if command.words else ""
                command.words.clear()
            elif self.take(r"\("):
                self._group(state, r"\)")
            elif (not command.words or command.words[0].text == "function") and self.take(r"\{(?=\s)"):
                self._group(state, r"\}")
            else:
                self._add(state, self._word(command.in_test or command.name in ("[", "test")))
        self._finish(state)
        return state.carriers

    def _group(self, state: _List, closer: str) -> None:
        command, outer = state.pipeline[-1], self._within
        if command.name == "function":
            state.defining = command.words[-1].text
            command.words.clear()
        name, state.defining = state.defining, ""
        self._within = name or outer
        command.inputs |= self._commands(closer)
        self._within = outer
        if name:
            self.flows[f"{name}()"] |= command.inputs

    def _add(self, state: _List, word: Word) -> None:
        words = state.pipeline[-1].words
        if state.defining:  # A body without brackets is read as part of what surrounds it.
            self.flows[self._variable("@")].add(f"@{state.defining}")
            state.defining = ""
        if not words and word.text == "esac":
            state.cases, state.in_pattern = max(0, state.cases - 1), False
        elif len(words) == 2 and (words[0].text, word.text) == ("case", "in"):
            words.clear()
            state.cases, state.in_pattern = state.cases + 1, True
        elif not state.in_pattern and (words or word.text not in _KEYWORDS):
            words.append(word)

    def _finish(self, state: _List) -> None:
        piped: set[Carrier] = set()
        for command in state.pipeline:
            ends_block = command.name in ("done", "fi") and (command.files or len(state.pipeline) > 1)
            command.inputs |= state.carriers if ends_block else piped
            mark_command(self, command, self._functions, self._within)
            piped = output_of(self, command)
        state.carriers |= piped
        state.pipeline = [Command()]

    def _redirect(self, command: Command, operator: str) -> None:
        self.take(r"[ \t]+")
        target = self._word(keep_empty=True)
        if operator in ("<<", "<<-"):
            self._heredocs.append(_Heredoc(target, self.at, operator == "<<-"))
            command.inputs.add(f"<<{target.start}")
        if operator in ("<<", "<<-", ">&", "<&"):  # bash expands the word after `>&` twice.
            self.code |= target.carriers
        elif operator.startswith("<"):
            command.inputs |= {*target.carriers, target.file}
        else:
            command.files.append(target.file)

    def _bodies(self) -> None:
        heredocs, self._heredocs = self._heredocs, []
        for heredoc in heredocs:
            name, start = heredoc.delimiter, self.at
            tabs = "\t*" if heredoc.strips_tabs else ""
            last = re.compile(rf"^{tabs}{re.escape(name.text)}$", re.MULTILINE).search(self.text, start)
            end, after = last.span() if last else (len(self.text), len(self.text))
            body = Word(start)
            if not re.search(r"""['"\\]""", self.text[name.start : heredoc.end]):
                while self.at < end:
                    self._piece(body, _INSIDE, quoted=True)
            elif last and (holes := self.holes(start, end)):
                # It must expand our references, and still nothing else.
                self.escape(start, end, r"[\\$`]", "\\")
                self.edits += [(name.start, heredoc.end, f"ADDI_END_{start}"), (end, after, f"ADDI_END_{start}")]
                self.spots.update(dict.fromkeys(holes, _INSIDE))
                body.carriers.update(holes)
            self.flows[f"<<{name.start}"] |= body.carriers
            self.at = min(after + 1, len(self.text))

    def _word(self, keep_empty: bool) -> Word:
        word = Word(self.at)
        if self.take(r"[<>]\("):
            return Word(word.start, "$", self._commands(r"\)"))
        while self.more():
            if self.sees(r"\(") and ASSIGNMENT.fullmatch(word.text):
                self._array(word)
            elif self.at > word.start and (self.sees(_END_OF_WORD) or (self._backticks and self.sees("`"))):
                break
            elif self.sees(r"\[[^\]\n]*\]\+?=") and re.fullmatch(r"\w*", word.text):
                self.take(r"\[")
                self._arithmetic("[", "]", 1)
                word.text += "[]"
            elif not self._quoted(word):
                self._piece(word, _QUOTED if keep_empty else _bare, quoted=False)
        return word

    def _array(self, word: Word) -> None:
        self.take(r"\(")
        while self.more() and not self.take(r"\)"):
            if not (self.take(r"\s+") or self.comment(r"#[^\n]*")):
                word.carriers |= self._word(keep_empty=False).carriers

    def _quoted(self, word: Word) -> bool:
        if opener := self.take(r"\$?'"):
            while self.more() and not self.take("'"):
                if self.sees(HOLE):
                    word.carriers.add(self.place(_SINGLE if opener == "'" else _ANSI))
                    word.text += HOLE
                else:  # A hole after a backslash in $'...' gets no spot.
                    word.text += self.take(rf"[^'{HOLE}]+" if opener == "'" else r"\\.|.")
        elif opener := self.take(r'\$?"'):
            while self.more() and not self.take('"'):
                self._piece(word, _INSIDE, quoted=True)
        return bool(opener)

    def _piece(self, word: Word, spot: Spot, quoted: bool) -> None:
        """One character or expansion, outside single quotes."""
        start, text = self.at, "$"
        if self.sees(HOLE):
            word.carriers.add(self.place(spot))
            text = HOLE
        elif self.take(rf"[\\$](?={HOLE})"):  # It stays the plain character that it looks like.
            self.edits.append((start, start, "\\"))
        elif self.take(r"\$\(\("):
            self._arithmetic("(", ")", 2)
        elif self.take(r"\$\["):
            self._arithmetic("[", "]", 1)
        elif self.take(r"\$\("):
            word.carriers |= self._commands(r"\)")
        elif self.take("`"):
            outer, self._backticks = self._backticks, True
            word.carriers |= self._commands("`")
            self._backticks = outer
            if "\\" in self.text[start : self.at]:  # Backticks remove a layer of these, and so change the quoting.
                self.code.update(self.holes(start, self.at))
        elif self.take(r"\$\{"):
            self._parameter(word, quoted)
        elif name := self.take(r"\$([A-Za-z_]\w*|[-\d@*#?$!])"):
            word.carriers.add(self._variable(name[1:]))
        else:
            text = self.take(r"\\.|[\w./=-]+|.").removeprefix("\\").strip("\n")
        word.text += text

    def _parameter(self, word: Word, quoted: bool) -> None:
        prefix, name = self.take("[!#]"), self._variable(self.take(r"\w+|[-@*#?$!]"))
        listed = self.take(r"\[[@*]\]")
        if self.take(r"\["):
            self._arithmetic("[", "]", 1)
        if prefix != "#" and not (prefix and listed):  # Neither a length nor an array's indexes.
            word.carriers.add(name)
        if (prefix == "!" and not listed) or self.sees("@P"):
            self.code.add(name)
        if not self.take(r":?[-=+?]|[#%/^,]"):
            self._arithmetic("{", "}", 1)
            return
        inner, start = Word(self.at), self.at
        while self.more() and not self.take(r"\}"):
            if (quoted and self.sees("'")) or not self._quoted(inner):
                self._piece(inner, _QUOTED, quoted)
        if quoted and "'" in self.text[start : self.at]:  # Shells disagree on whether that quotes.
            self.code.update(self.holes(start, self.at))
        word.carriers |= inner.carriers
        if self.text[start - 1] == "=":
            self.flows[name] |= inner.carriers

    def _arithmetic(self, opener: str, closer: str, depth: int) -> None:
        """bash runs the commands in `a[$(...)]` here, even when that is the value of a variable."""
        inner = Word(self.at)
        while depth and self.more():
            if bracket := self.take(f"[{re.escape(opener + closer)}]"):
                depth += 1 if bracket == opener else -1
            elif name := self.take(r"[A-Za-z_]\w*"):
                inner.carriers.add(name)
            elif not self.take(r"[-=./\d]"):
                self._piece(inner, _INSIDE, quoted=True)
        self.computed |= inner.carriers

    def _variable(self, name: str) -> str:
        return f"@{self._within}" if name.isdigit() or name in ("@", "*") else name
