"""The ways in which models print tool calls. Adding one is adding a row to `FORMS` and, if need be, a parser."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json
from addi_desktop.llm.filters.rescue.reader import NotACall, Parser, Reader

_NAME = r"(?P<tool>[\w.:-]{1,128})"
_GAP = r"\s{0,16}"
_KEY = r'[^<>"\n]{1,128}'
_BAR = "[｜|‖]{1,2}"
_DSML = f"{_BAR}DSML{_BAR} ?"
_M3 = r"\]<\]minimax\[>\["
_MAX_DEPTH = 50

#: gpt-oss starts each message with a header, which names its channel and, for a call, its recipient.
HARMONY_START = r"<\|start\|>assistant|<\|channel\|>"
HARMONY_HEADER = r"(?:(?: to=|\w|<\|channel\|>)(?:[\w =.-]|<\|(?:channel|constrain)\|>){0,200})?<\|message\|>"
#: What may stand between calls and after them: a separator, or a token that ends a call or the turn. Qwen3-Coder
#: often leaves out the opening `<tool_call>` and keeps the closing one.
TRAILER = r"[,;]|</tool_call>|<[|｜][\w▁]{1,32}[|｜]>|</s>|<eos>|<end_of_turn>|<turn\|>|<\|tool_response>|\[e~\["


class Leak(NamedTuple):
    """Values are as written: those that the form leaves untyped are still text."""

    name: str
    arguments: Json
    #: Its own share of the markup, in forms that wrap several calls.
    markup: str = ""


Leaks = Parser[list[Leak]]


def _json(reader: Reader) -> Parser[Any]:
    return jsonio.loads_lenient((yield from reader.bracketed()))


def _json_calls(reader: Reader) -> Leaks:
    yield from reader.space()
    yield from reader.peek(_BARE)  # Notes the name, where it comes first.
    return _described((yield from _json(reader)))


def _described(value: Any, bare: bool = False) -> list[Leak]:
    """Objects that hold both name and arguments. With no marker around it, an object must hold nothing else."""
    leaks = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and isinstance(item.get("function"), dict):
            item = item["function"]
        if not isinstance(item, dict) or not isinstance(item.get("name"), str):
            raise NotACall
        rest = item.keys() - {"name", "type", "id"}
        if rest not in ({"arguments"}, {"parameters"}) and (bare or rest):
            raise NotACall
        arguments = item[rest.pop()] if rest else {}
        leaks.append(
            _leak(item["name"], jsonio.parse_arguments(arguments) if isinstance(arguments, str) else arguments)
        )
    return leaks


def _leak(name: str, arguments: Any, markup: str = "") -> Leak:
    if not isinstance(arguments, dict):
        raise NotACall
    return Leak(name, arguments, markup)


def _tagged(reader: Reader, opener: str, closer: str, end: str) -> Parser[Json]:
    """Values between tags, up to `end`. The opener captures the key, and `json` where it says that the value is."""
    arguments = {}
    while tag := (yield from reader.accept(opener)):
        value = yield from reader.value(closer, f"{opener}|{end}")
        arguments[tag[1].strip()] = jsonio.loads_lenient(value) if tag.groupdict().get("json") else value
    yield from reader.expect(end)
    return arguments


def _tool_call(reader: Reader) -> Leaks:
    """Hermes, Qwen and GLM share this tag."""
    yield from reader.space()
    if (yield from reader.peek(r"[\[{]")):
        leaks = yield from _json_calls(reader)
    elif (yield from reader.peek("<function=")):
        leaks = []
        while (yield from reader.accept("<function=")):
            leaks.append((yield from _function_body(reader)))
    else:
        name, arguments = (yield from reader.expect(rf"{_NAME}(?=[\s<])"))[0], {}
        while key := (yield from reader.accept(f"<arg_key>({_KEY})</arg_key>")):
            yield from reader.expect("<arg_value>")
            arguments[key[1].strip()] = yield from reader.value("</arg_value>", "<arg_key>|</tool_call>")
        yield from reader.expect("</tool_call>")
        return [Leak(name, arguments)]
    yield from reader.closing("</tool_call>")
    return leaks


def _function_body(reader: Reader) -> Parser[Leak]:
    name = (yield from reader.expect(f"{_NAME}>"))[1]
    yield from reader.space()
    if (yield from reader.peek(r"\{")):
        leak = _leak(name, (yield from _json(reader)))
        yield from reader.closing("</function>")
        return leak
    values = yield from _tagged(reader, f"<parameter=({_KEY})>", "</parameter>", "</function>")
    return Leak(name, {key: re.sub(r"\A\r?\n|\r?\n\Z", "", value) for key, value in values.items()})


def _function(reader: Reader) -> Leaks:
    return [(yield from _function_body(reader))]


def _section(opener: str, parameter: str, closer: str, end_call: str, end: str) -> Callable[[Reader], Leaks]:
    """Calls whose opener captures the name, with tagged values."""

    def parse(reader: Reader) -> Leaks:
        leaks = []
        while call := (yield from reader.accept(opener)):
            start = len(reader.taken) - 1
            arguments = yield from _tagged(reader, parameter, closer, end_call)
            leaks.append(Leak(call[1], arguments, reader.since(start)))
        yield from reader.closing(end)
        return leaks

    return parse


def _json_section(opener: str, end_call: str, end: str) -> Callable[[Reader], Leaks]:
    """Calls whose opener captures the name, with a JSON object that may be in a fence."""

    def parse(reader: Reader) -> Leaks:
        leaks = []
        while call := (yield from reader.accept(opener)):
            start = len(reader.taken) - 1
            fenced = yield from reader.accept("```json")
            arguments = yield from _json(reader)
            if fenced:
                yield from reader.expect("```")
            yield from reader.expect(end_call)
            leaks.append(_leak(call[1], arguments, reader.since(start)))
        yield from reader.closing(end)
        return leaks

    return parse


def _minimax_m3(reader: Reader) -> Leaks:
    leaks = []
    yield from reader.expect("<tool_call>")
    while call := (yield from reader.accept(f'{_M3}<invoke name="{_NAME}">')):
        start = len(reader.taken) - 1
        value = yield from _m3_value(reader, "invoke", 0)
        leaks.append(_leak(call[1], {} if isinstance(value, str) and not value.strip() else value, reader.since(start)))
    yield from reader.closing(f"{_M3}</tool_call>")
    return leaks


def _m3_value(reader: Reader, name: str, depth: int) -> Parser[Any]:
    children: list[tuple[str, Any]] = []
    while depth < _MAX_DEPTH:
        text, _ = yield from reader.until(_M3)
        tag = yield from reader.expect(f"<({_KEY})>")
        if tag[1] == f"/{name}":
            is_list = depth and children and all(key == "item" for key, _ in children)
            return [value for _, value in children] if is_list else dict(children) or text
        if tag[1].startswith("/") or text.strip():
            break
        children.append((tag[1], (yield from _m3_value(reader, tag[1], depth + 1))))
    raise NotACall


def _mistral(reader: Reader) -> Leaks:
    if name := (yield from reader.accept(rf"{_NAME}(?:\[CALL_ID\]\w{{1,40}})?\[ARGS\]")):
        return [_leak(name[1], (yield from _json(reader)))]
    return (yield from _json_calls(reader))


def _python_tag(reader: Reader) -> Leaks:
    leaks = yield from _json_calls(reader)
    while separator := (yield from reader.peek(r" ?; ?(?=\{)")):
        reader.take(separator.end())
        leaks += yield from _json_calls(reader)
    return leaks


def _gemma(reader: Reader) -> Leaks:
    name, pieces = (yield from reader.expect(rf"call:{_NAME}(?=\{{)"))[1], []
    while True:
        text, mark = yield from reader.until(r'<\|"\|>|<tool_call\|>')
        pieces.append(re.sub(r"([{,]\s*+)([\w$.-]++)(?=\s*+:)", r'\1"\2"', text))
        if mark == "<tool_call|>":
            return [_leak(name, jsonio.loads_lenient("".join(pieces)))]
        pieces.append(jsonio.dumps((yield from reader.until(r'<\|"\|>'))[0]))


def _harmony(reader: Reader) -> Leaks:
    header = yield from reader.expect(HARMONY_HEADER)
    if not (recipient := re.search(r"to=([\w.-]+)", header[0])):
        raise NotACall
    reader.names.append(recipient[1])
    leak = _leak(recipient[1], (yield from _json(reader)))
    yield from reader.closing(r"<\|(?:call|end)\|>")
    return [leak]


def unmarked(reader: Reader) -> Leaks:
    """Bare JSON or a Python list of calls. Either could be an answer, so it counts only as the whole reply."""
    leaks: list[Leak] = []
    if (yield from reader.peek(rf"\[{_GAP}{_NAME}\(")):
        leaks = _pythonic((yield from reader.bracketed()))
    while (yield from reader.peek(_BARE)):
        leaks += _described((yield from _json(reader)), bare=True)
        yield from reader.accept("[;,]|</tool_call>")
        yield from reader.space()
    yield from reader.space()
    if not reader.exhausted:
        raise NotACall
    return leaks


_BARE = (
    rf'(?:\[{_GAP})?\{{{_GAP}"(?:name"{_GAP}:{_GAP}"{_NAME}"|arguments"|parameters"|function"'
    rf'|type"{_GAP}:{_GAP}"function")'
)


def _pythonic(source: str) -> list[Leak]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
            listed = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError):
        raise NotACall from None
    leaks = []
    for call in listed.elts if isinstance(listed, ast.List) else ():
        if not isinstance(call, ast.Call) or call.args or not all(keyword.arg for keyword in call.keywords):
            raise NotACall
        arguments = {str(k.arg): ast.literal_eval(_JsonConstants().visit(k.value)) for k in call.keywords}
        leaks.append(Leak(ast.unparse(call.func), arguments))
    return leaks


class _JsonConstants(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(jsonio.loads(node.id))


def _deepseek(name: str) -> str:
    return f"<{_BAR}tool[▁_]{name.replace(' ', '[▁_]')}{_BAR}>"


_INVOKE = (f'<invoke name="{_NAME}">', f'<parameter name="({_KEY})">', "</parameter>", "</invoke>")

#: The marker that opens each form, and the parser for what follows it.
FORMS: dict[str, Callable[[Reader], Leaks]] = {
    "<tool_call>": _tool_call,
    "<function=": _function,
    "<minimax:tool_call>": _section(*_INVOKE, "</minimax:tool_call>"),
    _M3: _minimax_m3,
    _deepseek("calls begin"): _json_section(
        rf"{_deepseek('call begin')}(?|function{_deepseek('sep')}{_NAME}\s|{_NAME}{_deepseek('sep')}(?=\s?\{{))",
        _deepseek("call end"),
        _deepseek("calls end"),
    ),
    f"<{_DSML}(?:function_|tool_)?calls>": _section(
        f'<{_DSML}invoke name="{_NAME}">',
        f'<{_DSML}parameter name="({_KEY})"(?: string="(?:true|(?P<json>false))")?>',
        f"</{_DSML}parameter>",
        f"</{_DSML}invoke>",
        f"</{_DSML}(?:function_|tool_)?calls>",
    ),
    r"<\|tool_calls_section_begin\|>": _json_section(
        rf"<\|tool_call_begin\|>{_GAP}(?P<tool>[\w.-]{{1,128}})(?::\d{{1,9}})?{_GAP}<\|tool_call_argument_begin\|>",
        r"<\|tool_call_end\|>",
        r"<\|tool_calls_section_end\|>",
    ),
    r"<\|open\|>tools<\|sep\|>": _section(
        rf'<\|open\|>call tool="{_NAME}"(?: index="\d{{1,9}}")?<\|sep\|>',
        rf'<\|open\|>argument key="({_KEY})"(?: type="(?:string|(?P<json>\w{{1,16}}))")?<\|sep\|>',
        r"<\|close\|>argument<\|sep\|>",
        r"<\|close\|>call<\|sep\|>",
        r"<\|close\|>tools<\|sep\|>",
    ),
    r"\[TOOL_CALLS\]": _mistral,
    r"<\|python_tag\|>": _python_tag,
    r"<\|tool_call>": _gemma,
    HARMONY_START: _harmony,
}
