"""Gives an expression's value."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.expressions import values
from addi_desktop.tools.actions.expressions.syntax import ExpressionError, SyntaxNode
from addi_desktop.tools.actions.expressions.values import Filtered, fold, is_primitive, is_truthy, to_text

#: Characters of text that functions may build for one call, its arguments included. GitHub allows 1 MiB of UTF-16.
MAX_BUILT = 512 * 1024
Functions = Mapping[str, Callable[..., Any]]
_ORDERS = {"==": (0,), "!=": (-1, 1, None), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def evaluate(node: SyntaxNode, contexts: Mapping[str, Any], functions: Functions) -> Any:
    """`functions` has those that depend on the run: `hashfiles` and the status functions."""

    def value(node: SyntaxNode) -> Any:
        match node.kind:
            case "literal":
                return node.value
            case "context":
                return contexts[node.value]
            case "!":
                return not is_truthy(value(node.operands[0]))
            case "&&" | "||":
                for operand in node.operands:
                    if is_truthy(result := value(operand)) == (node.kind == "||"):
                        break
                return result
            case "*":
                base = value(node.operands[0])
                return Filtered(
                    c for item in (base if isinstance(base, Filtered) else [base]) for c in values.children(item)
                )
            case "index":
                base, key = map(value, node.operands)
                if isinstance(base, Filtered):
                    return Filtered(found for item in base for found in values.lookup(item, key))
                return next(iter(values.lookup(base, key)), None)
            case "call":
                return choose(*node.operands) if node.value == "case" else call(node)
        return values.compare(*map(value, node.operands)) in _ORDERS[node.kind]

    def choose(*operands: SyntaxNode) -> Any:
        for test, result in zip(operands[:-1:2], operands[1::2], strict=True):
            if not isinstance(passed := value(test), bool | values.Flag):
                raise ExpressionError("evaluation", Phrase("The tests of case() must be true or false."))
            if is_truthy(passed):
                return value(result)
        return value(operands[-1])

    def call(node: SyntaxNode) -> Any:
        arguments, built = [], 0
        for operand in node.operands:
            arguments.append(argument := value(operand))
            if operand.kind == "call" and isinstance(argument, str):
                _check_size(built := built + len(argument))
        return (_FUNCTIONS.get(node.value) or functions[node.value])(*arguments)

    try:
        return value(node)
    except RecursionError:
        raise ExpressionError("evaluation", Phrase("The JSON is nested too deeply.")) from None


def _check_size(size: int) -> None:
    if size > MAX_BUILT:
        raise ExpressionError("evaluation", Phrase("An expression builds over {limit} characters.", limit=MAX_BUILT))


def _text_test(test: Callable[[str, str], bool]) -> Callable[[Any, Any], bool]:
    return lambda a, b: is_primitive(a) and is_primitive(b) and test(fold(to_text(a)), fold(to_text(b)))


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return any(values.compare(item, part) == 0 for item in whole)
    return _text_test(str.__contains__)(whole, part)


def _format(pattern: Any, *arguments: Any) -> str:
    size = 0

    def fill(match: re.Match[str]) -> str:
        nonlocal size
        if match[0] in ("{{", "}}"):
            return match[0][0]
        if not match[1] or int(match[1]) >= len(arguments):
            phrase = Phrase("format() has a stray brace or too few arguments: {text}", text=match.string[:200])
            raise ExpressionError("evaluation", phrase)
        text = to_text(arguments[int(match[1])])
        _check_size(size := size + len(text))
        return text

    return re.sub(r"\{\{|\}\}|\{([0-9]{1,3}):?\}|[{}]", fill, to_text(pattern))


def _join(items: Any, separator: Any = ",") -> str:
    if not isinstance(items, list):
        return to_text(items) if is_primitive(items) else ""
    separator = to_text(separator) if is_primitive(separator) else ","
    _check_size(len(separator) * len(items))
    return str(separator).join(map(to_text, items))


def _from_json(text: Any) -> Any:
    try:
        return json.loads(to_text(text), parse_int=float, strict=False)
    except ValueError as error:
        raise ExpressionError("evaluation", Phrase("fromJSON() got invalid JSON: {cause}", cause=error)) from None


_FUNCTIONS: Functions = {
    "contains": _contains,
    "startswith": _text_test(str.startswith),
    "endswith": _text_test(str.endswith),
    "format": _format,
    "join": _join,
    "tojson": values.to_json,
    "fromjson": _from_json,
}
