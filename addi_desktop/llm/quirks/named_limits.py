"""Reads token limits out of providers' rejections. Adding a wording is adding a row."""

import re
import unicodedata
from typing import Literal, NamedTuple

Kind = Literal["output", "window", "input"]


class NamedLimit(NamedTuple):
    """`tokens` is the limit and `prompt` the size of the request's input, where the text gives them.

    `counts_output` means that the requested output counted towards the excess, so asking for less may pass.
    """

    kind: Kind
    tokens: int | None
    prompt: int | None
    counts_output: bool


#: What providers call the output limit.
OUTPUT_LIMIT = (
    r"(?:max(?:imum)?[ _]?(?:completion|output|new)?[ _]?tokens|(?:output|completion) (?:token )?(?:limit|length)"
    r"|(?<![入和与加+])(?:输出|生成)(?:长度| ?token)|最大输出)"
)
_AT_MOST = (
    r"(?:<=|≤|less than or equal to|at most|no more than|up to|between {_} and|(?:maximum|limit)(?: \w+)?(?: is| of|:)"
    r"|limited to|capped at|不能超过|不得超过|不能大于|最大值?为?|上限[为是]?|\b1 ?(?:to|[到至~]))"
)
_ABOVE = r"(?<!must be )(?<!should be )(?:greater than|larger than|above)"
_WINDOW = r"maximum context length (?:is|of) {N}"
_INPUT_SIZE = r"(?:prompt|input) (?:token count|tokens|length)"
_FIGURE = r"(?: of| is|:)? \(?{N}"
# {N} is the limit, {P} the prompt's size, {X} a limit that is itself excluded, and {_} any other number.
_ROWS: tuple[tuple[Kind, bool, str], ...] = (
    ("window", True, _WINDOW + r".*?\({P} in (?:the|your) (?:messages|prompt).*? {_} (?:in|for) the completion"),
    ("window", True, _WINDOW + r".*?requested about (?P<total>{_}) tokens \(.*?(?P<out>{_}) in the output"),
    ("window", True, _WINDOW + r".*?request has {P} input tokens"),
    ("window", True, _WINDOW + r".*?{P} tokens from the input"),
    ("window", True, _WINDOW + r".*?requested {_} output tokens"),
    ("window", False, _WINDOW + r".*?(?:resulted in|you requested(?: about)?) {P} tokens"),
    ("window", True, _WINDOW),
    ("window", True, r"exceed context limit: {P} \+ {_} > {N}"),
    ("window", True, r"`inputs` tokens \+ `max_new_tokens` must be <= {N}\. Given: {P}"),
    ("window", True, OUTPUT_LIMIT + r".{0,40}max_(?:seq|model)_len(?:=max_total_tokens)? ?[=(]{N}"),
    ("window", True, r"exceeded model token limit: {N}"),
    ("window", False, r"input tokens \({P}\) has exceeded max_seq_len \({N}\)"),
    ("window", False, r"prompt is too long: {P} tokens > {N}"),
    ("window", False, r"request \({P} tokens\) exceeds the available context size \({N}"),
    ("window", False, r"context length of only {N}"),
    ("window", False, r"n_keep: {P} ?>= ?n_ctx: {N}"),
    ("window", False, r"maximum (?:prompt|model) length (?:is|of) {N}"),
    ("window", False, r"\(n_ctx: {N}\)"),
    ("window", False, r"with {N} maximum context length"),
    ("window", False, r"current length is {P} while limit is {N}"),
    ("window", True, OUTPUT_LIMIT + r".{0,60}(?:exceeds?|than).{0,30}context (?:length|window|size|limit)" + _FIGURE),
    ("window", False, r"(?:exceeds?|exceeded|than) .{0,30}context (?:length|window|size|limit)" + _FIGURE),
    ("window", True, r"context (?:length|window|size|limit) (?:is|of) (?:only )?{N}"),
    ("window", True, r"(?:最大上下文(?:长度|窗口)?(?:限制)?|上下文(?:长度|窗口)?上限)[为是:]? ?\(?{N}"),
    ("window", False, r"prompt_tokens \({P}\) must be less than max_seq_len \({N}"),
    ("input", False, _INPUT_SIZE + r".{0,30}exceeds?.{0,30}(?:limit|length|maximum)" + _FIGURE),
    ("input", False, r"`inputs` must have less than {X} tokens"),
    ("input", False, r"max(?:imum)? input tokens" + _FIGURE),
    ("input", False, r"input tokens exceed the configured limit of {N}"),
    ("input", False, r"input token count.{0,20}exceeds the maximum number of tokens allowed \(?{N}"),
    ("input", False, r"range of input length should be \[{_}, ?{N}\]"),
    ("output", True, r"supports at most {N} (?:completion|output) tokens"),
    ("output", True, r"(?:maximum|limit) (?:is |of )?{N} (?:completion|output) tokens"),
    ("output", True, OUTPUT_LIMIT + r".{0,60}(?:must|should) be (?:less than|<) ?{X}"),
    ("output", True, OUTPUT_LIMIT + r"\D{0,40}{_} > {N}"),
    ("output", True, OUTPUT_LIMIT + r".{0,80}to {X} \(exclusive\)"),
    ("output", True, OUTPUT_LIMIT + r".{0,80}[\[【(]{_}, ?{N}[\]】]"),
    ("output", True, OUTPUT_LIMIT + r"(?:.{0,120}" + _AT_MOST + r"| >) ?[`']?{N}"),
    ("output", True, OUTPUT_LIMIT + r".{0,60}(?:exceeds?|" + _ABOVE + r")\D{0,50}(?=[\d,]{3}|\d+k){N}"),
    ("output", True, r"{_} (?:output|completion) tokens.{0,60}" + _AT_MOST + r" ?{N}"),
    ("output", True, r"(?:output|completion) (?:token )?limit (?:is|of) {N}"),
    ("window", True, r"context window exceeds limit|\[1039\]"),
    (
        "window",
        False,
        r"context_length_exceeded|context_window_exceeded|exceed_context_size|exceeds the (?:available )?context"
        r"|prompt (?:exceeds max length|(?:is )?too long)|(?:longer|greater) than the context length"
        r"|input (?:is )?too long|reduce the length of the messages|context (?:length|window) exceeded"
        r"|context size has been exceeded|exceed max message tokens|\[1261\]|\[request_too_large\]",
    ),
)
#: A number that stands alone, and so is no part of a model's name or of a date.
NUMBER = r"(?<![a-z\d-])(?>\d{1,3}(?:,\d{3})+(?![\d\]】])|\d{1,12})(?:k\b)?+(?!\d|[a-z]\b|[.-]\d)"
_PATTERNS = [
    (kind, counts, re.compile(re.sub(r"\{([NPX])\}", r"(?P<\1>{_})", row).replace("{_}", NUMBER), re.I | re.S))
    for kind, counts, row in _ROWS
]
_RATE = re.compile(
    rf"(?:\bTP[MD]\b|tokens? per (?:min|day|hour)).{{0,40}}?limit:? ({NUMBER}).{{0,40}}?requested:? ~?({NUMBER})", re.I
)


def read_rate(text: str) -> tuple[int, int] | None:
    """A rate limit on tokens, and what the request counted for, if that alone is over it."""
    if match := _RATE.search(text[:4000]):
        limit, requested = map(_count, match.groups())
        return (limit, requested) if requested > limit else None
    return None


def read_limit(text: str) -> NamedLimit | None:
    text = unicodedata.normalize("NFKC", text[:4000]).replace("\\u003c", "<").replace("\\u003e", ">")
    for kind, counts_output, pattern in _PATTERNS:
        if match := pattern.search(text):
            found = {name: _count(value) for name, value in match.groupdict().items() if value}
            prompt = found["total"] - found["out"] if "out" in found else found.get("P")
            return NamedLimit(kind, (found["X"] - 1 if "X" in found else found.get("N")) or None, prompt, counts_output)
    return None


def _count(number: str) -> int:
    """A `k` may stand for 1,024, but the lower reading is the one that is sure to pass."""
    return int(number.lower().replace(",", "").replace("k", "000"))
