"""Tells what kind of failure a provider's answer is. Adding a wording is adding it to a row."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import KINDS, Fault
from addi_desktop.llm.quirks.hints import hinted_kind
from addi_desktop.llm.quirks.named_limits import OUTPUT_LIMIT, read_limit, read_rate

#: The first row whose pattern is in the provider's code or words decides; failing that, the status does.
_PHRASES = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in (
        (
            "client_refused",
            r"only (available|allowed|authorized|permitted|supported|be used) (for|to|in|with|from|by)\b.{0,40}"
            r"\b(coding (agent|tool)s?|claude code|codex|clients?)\b|(unauthorized|unsupported|unapproved) client"
            r"|client (is )?not (allowed|permitted)|[仅只](限|允许|供|支持|能).{0,30}(claude code|编[程码]工具|客户端)",
        ),
        ("billing", r"\[\w+PerDay[\w-]*\]|free-models-per-day|(小时|[每本][日周月]).{0,4}使用上限|套餐已[到过]期"),
        ("rate_limit", r"\bRetryInfo\b"),
        (
            "bad_tool_call",
            r"\[(tool_use_failed|MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)\]"
            r"|not in request\.tools|failed to call a function"
            r"|(failed to parse|error parsing) (the )?tool.?call(?!.{0,40}arguments)",
        ),
        (
            "billing",
            r"insufficient[ _](quota|balance|credit|fund)|credit balance|(balance|credits?) (is |are )?insufficient"
            r"|exceeded your current quota|payment required|\barrearage|please recharge|more credits|billing_"
            r"|billing details|exceeded_current_quota|(usage|spend(ing)?) (limit|cap)|out of credits"
            r"|budget has been exceeded|(余额|额度|配额).{0,3}(不足|用[尽完])|欠费|请充值|\[(1113|1008|2056|2067)\]",
        ),
        ("region", r"unsupported_country|location is not supported|not available in your (country|region)"),
        (
            "auth",
            r"(invalid|incorrect|missing|no) (x-)?api[ _-]?key|api[ _-]?key\b.{0,20}(not valid|invalid|expired)"
            r"|authentication[ _](error|fail)|\bunauthenticated|身份验证失败|令牌.{0,6}(过期|无效)|\[(1004|2049)\]",
        ),
        ("rate_limit", r"rate[ _-]?limit|too many requests|RESOURCE_EXHAUSTED|\[(1002|1302|1303|1305)\]"),
        ("overloaded", r"overloaded|insufficient_system_resource|\[UNAVAILABLE\]|server is busy|loading model"),
        (
            "content_filter",
            r"content[ _](filter|policy|management)|data_?inspection_?failed|\[(1301|1026|1027|sensitive|refusal"
            r"|(IMAGE_)?(SAFETY|RECITATION|PROHIBITED_CONTENT)|BLOCKLIST|SPII|MODEL_ARMOR)\]"
            r"|\b(input|content|prompt) (was|has been) flagged|content violates|content exists risk"
            r"|sensitive[ _]?(words|content)[ _]?detected|\[cyber_policy\]",
        ),
        (
            "no_vision",
            r"unknown variant `?image_url|image(s| input|_url)?\b.{0,30}\b(not|only) supported|not a multimodal"
            r"|(not|n't) support.{0,20}\b(images?|vision|multimodal)\b(?! (format|type))|that support image input"
            r"|not a VLM|\bmodel (is text.only|only (supports|accepts) text)"
            r"|(不是|非)(多模态|视觉)模型|模型不支持(多模态|视觉)"
            r"|(vision|multi-?modal)( inputs?)? (is |are )?not (supported|enabled)",
        ),
        (
            "no_tools",
            r"(not|n't) support (tools|tool (use|call)|function call)|enable-auto-tool-choice|requires --jinja"
            r"|that support tool use"
            r"|(^|\]) (tools?|function calling|tool (use|calling)) (is|are) not (supported|enabled)",
        ),
        ("wrong_address", r"unexpected endpoint or method"),
        (
            "unknown_model",
            r"model_not_found|DeploymentNotFound|(unknown|invalid|no such) model|model not exist|not a valid model"
            r"|\bmodels?\b.{0,100}(not found|not exist)|\[not_found_error\] model:|模型不存在|\[1211\]",
        ),
    )
]
#: A validation error quotes the request, and a developer's prompt may well speak of rate limits or balances.
#: So may the names of their tools and arguments.
_QUOTED_INPUT = re.compile(
    r"""(['"]input['"]: |input_value=).*|\b(function|tool) ['"`][\w.-]+|\btools(\.|\[)\d\S*""", re.DOTALL
)
#: These statuses leave few causes, whatever else the words mention.
_ONLY = {
    401: {"auth", "client_refused", "billing", "region", "unknown_model"},
    402: {"billing"},
    429: {"rate_limit", "client_refused", "billing", "overloaded"},
}
_STATUSES = {
    401: "auth",
    403: "auth",
    402: "billing",
    404: "wrong_address",
    405: "wrong_address",
    407: "proxy",
    **dict.fromkeys((408, 409, 499), "overloaded"),  # Timed out, aborted, cancelled: no fault of the request.
    413: "context_overflow",
    429: "rate_limit",
    **dict.fromkeys((502, 503, 504, 529), "overloaded"),
}
#: Gateways pass on a refusal as a 403 or 5xx of their own. Its words still name a part of the request.
_NAMES_REQUEST = re.compile(
    r"(unsupported|unknown|unrecognized|invalid)[ _](request )?(param|argument|field)|extra inputs|参数"
    r"|temperature|top_[pk]\b|max_\w*tokens|tool_choice|reasoning_(content|effort)|thought_signature|stream_options"
    r"|response_format|cache_control|_penalty|system (message|role)|must alternate|non-empty|must not be empty",
    re.IGNORECASE,
)
#: Words about one part of the request are left to the repairs, whatever else they hint at.
_NAMES_PART = re.compile(
    rf"{_NAMES_REQUEST.pattern}|{OUTPUT_LIMIT}|output.?token| completion|budget|最大.?token"
    r"|tool|function|schema|image|\b(file|role|stop)s?\b|thinking|reasoning|(?<!up)stream"
    r"|\w\[\d|[a-z]\.\d+\.[a-z]|工具|图[片像]|文件|思考",
    re.IGNORECASE,
)
#: With a 5xx, it is the provider's own check of the key, the balance or the content that has failed.
_BROKE_DOWN = re.compile(r"timed? ?out|unavailable|connection (refused|reset)|超时", re.IGNORECASE)
_CHECKS = ("auth", "billing", "content_filter")
#: With a 403 these would prove nothing: OpenAI calls a missing permission an invalid request.
_WRAPS_400 = re.compile(r"(\[|(status|code|HTTP)\W{1,3})(400|422)\b|invalid_request|bad[ _]?request", re.IGNORECASE)


#: Words that promise an end to the failure. A 4xx often ends in "try again" too, and means a changed request.
_TEMPORARY = re.compile(r"temporar|for now|at the moment|暂时", re.IGNORECASE)
_REFUSAL = re.compile(
    r"unsupported|(not|n't) (be |yet |currently )?(support|allow|permit|accept)|only\b.{0,60}(support|allow)"
    r"|deprecated|(unknown|unrecognized|invalid|unexpected)[ _](request )?(param|arg|field|role|value|keyword)"
    r"|\b(must|should)\b|too (large|high|big)|\balternate|is (missing|required)|不支持|不允许"
    r"|extra inputs|必须|非法|不合法|[仅只]支持",
    re.IGNORECASE,
)
_PASSING = re.compile(r"try again|\bretry\b|timed? ?out|unavailable|稍后|重试|超时|繁忙", re.IGNORECASE)
_FAILED = re.compile(
    r"error|fail|abort|cancel|time_?out|filter|sensitive|safety|refus|block|prohibit|recitation|malformed|exceed"
    r"|insufficient|unexpected|missing",
    re.IGNORECASE,
)
_FAILURE_FIELDS = frozenset(("error", "success", "object", "base_resp", "code"))
_SHORT_WAIT = 120
_SPENT = re.compile(r"PerDay|insufficient|balance|余额", re.IGNORECASE)
#: Each with its unit, in seconds.
_WAIT_FIELDS = {
    "retry_after_ms": 0.001,
    **dict.fromkeys(("retryDelay", "retry_after", "retry_after_seconds", "retryAfter", "resets_in_seconds"), 1),
}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "milli": 0.001, "小时": 3600, "分": 60, "秒": 1}
_SPAN = r"(?<![\d.])(\d{1,9}(?:\.\d+)?) ?(milli|ms|[hms]|小时|分|秒)(?:ec|s?econd|in|inute|our)?s?(?![a-z])钟?"
_WAIT = re.compile(
    rf"(?:(?:again|retry|try|resets?|available|back)[ -](?:in|after):?|wait(?: for)?|limited for|cool.?down:?|等待)"
    r" ?(?:about |at least |~)?"
    rf"((?:{_SPAN} ?){{1,3}})"
    rf"|((?:{_SPAN}){{1,3}}) ?(?:[之以]?[后後]|later)",
    re.IGNORECASE,
)


def sounds_refused(words: str) -> bool:
    """A server's failure often quotes the request without minding it. These words plainly refuse something."""
    return bool(_REFUSAL.search(words[:4000]))


def sounds_passing(words: str, status: int) -> bool:
    return bool(_TEMPORARY.search(words[:4000]) or (status >= 500 and _PASSING.search(words[:4000])))


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> Fault:
    try:
        payload = jsonio.loads(body)
    except ValueError:
        payload = body.decode(errors="replace")
    return from_payload(payload, status, _retry_after(headers))


def from_payload(payload: Any, status: int = 0, wait: float | None = None) -> Fault:
    codes: list[str] = []
    found: dict[str, str] = {}
    words = _dig(payload, codes, found, 0)
    # A failure inside a 200 often carries the status that it should have had.
    status = status or next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), 0)
    codes += re.findall(r"\((\d{4})\)$", words)
    if (param := found.get("param", "")) not in words:
        words = f"{'Unsupported parameter ' * ('unsupported_parameter' in codes)}{param}: {words}"
    if "n_ctx" in found and found["n_ctx"] not in words:
        words += f" (n_ctx: {found['n_ctx']})"
    text = f"{''.join(f'[{code}]' for code in codes)} {words[:4000]}"
    possible, own = _ONLY.get(status, KINDS), _QUOTED_INPUT.sub("", text)
    kind = next((kind for kind, pattern in _PHRASES if kind in possible and pattern.search(own)), "")
    if read_rate(text):
        kind = "over_rate_limit"
    elif status not in _ONLY and kind not in ("billing", "rate_limit", "bad_tool_call") and (limit := read_limit(text)):
        kind = "rejected" if limit.kind == "output" else "context_overflow"
    if not kind and status in (403, 502, 503):
        names_request = _NAMES_REQUEST.search(text) and (status < 500 or sounds_refused(text))
        kind = "rejected" if names_request or (status != 403 and _WRAPS_400.search(text)) else ""
    refused = 400 <= status < 500 or (
        not status and re.search(r"(?i)invalid|illegal|unsupported|bad_?request|非法|\[(1210|2013)\]", text)
    )
    if not kind and status == 403 and re.search(r"(?i)<(html|!doctype)", text):
        kind = "region"  # A firewall's page. The API never saw the key.
    if not (kind or status in (*_ONLY, 413) or (status != 403 and _NAMES_PART.search(text))):
        hint = hinted_kind(own)
        kind = hint if status < 500 or hint == "content_filter" else ""
    if status >= 500 and kind in _CHECKS and _BROKE_DOWN.search(text):
        kind = ""
    kind = kind or _STATUSES.get(status) or ("rejected" if refused else "server_error")
    wait = _wait_in(words, found) if wait is None else wait
    if kind == "billing" and status == 429 and wait and wait <= _SHORT_WAIT and not _SPENT.search(text):
        kind = "rate_limit"  # A quota that is back so soon is one for each minute.
    return Fault(kind, words or " ".join(codes), status, param, wait)


def is_failure(reason: str) -> bool:
    """Of a finish reason. Servers have many words of their own for an ordinary end, such as `eos`."""
    return bool(_FAILED.search(reason))


def from_finish(reason: str, detail: str = "") -> Fault:
    return from_payload({"code": reason, "message": f"{reason} {detail}".strip()})


def check_payload(payload: Any) -> None:
    """Raises if this part of a 200 is a failure."""
    if isinstance(payload, Fault):
        raise payload
    if not isinstance(payload, dict):
        if isinstance(payload, list) and payload and isinstance(payload[0], dict) and "error" in payload[0]:
            raise from_payload(payload)
        raise Fault("unreadable", jsonio.dumps(payload))
    if payload.get("choices") and not payload.get("error") and "base_resp" not in payload:
        return
    if _FAILURE_FIELDS.isdisjoint(payload) and payload.get("type") != "error":
        return
    if (
        payload.get("error")
        or payload.get("success") is False
        or "error" in (payload.get("type"), payload.get("object"))
        or (payload.get("base_resp") or {}).get("status_code")
        or (
            payload.get("code") not in (None, "", 0, "0", 200, "200") and (payload.get("message") or payload.get("msg"))
        )
    ):
        raise from_payload(payload)


def _dig(value: Any, codes: list[str], found: dict[str, str], depth: int) -> str:
    """The message in an error of any provider's shape, which may be wrapped in lists, objects and JSON strings."""
    if depth > 8 or value is None:
        return ""
    if isinstance(value, str):
        with suppress(ValueError):
            if value.lstrip().startswith(("{", "[")):
                return _dig(jsonio.loads(value), codes, found, depth + 1) or value
        return value
    if isinstance(value, list):
        return "; ".join(filter(None, (_dig(item, codes, found, depth + 1) for item in value[:5])))
    if not isinstance(value, dict):
        return ""
    for name in ("code", "status_code", "status", "type", "@type", "reason", "quotaId"):
        if isinstance(code := value.get(name), str | int) and code and code != "error":
            codes.append(str(code))
    found.update(
        {
            name: str(value[name])
            for name in ("param", "n_ctx", *_WAIT_FIELDS)
            if isinstance(value.get(name), str | int | float)
        }
    )
    inner = (
        "error",
        "errors",
        "base_resp",
        "message",
        "msg",
        "status_msg",
        "detail",
        "details",
        "metadata",
        "raw",
        "violations",
    )
    parts = [_dig(value.get(name), codes, found, depth + 1) for name in inner]
    place = ".".join(map(str, value["loc"])) if isinstance(value.get("loc"), list) else ""
    return ": ".join(dict.fromkeys(filter(None, (place, *parts))))


def _wait_in(words: str, found: dict[str, str]) -> float | None:
    """In seconds, from a field of the error or else from its words."""
    for name, unit in _WAIT_FIELDS.items():
        if delay := re.fullmatch(r"(\d+(?:\.\d+)?)s?", found.get(name, "")):
            return float(delay[1]) * unit
    if not (said := _WAIT.search(re.sub(r"\b(?:a|one) minute", "1 minute", words[:4000]))):
        return None
    return sum(float(amount) * _SECONDS[unit.lower()] for amount, unit in re.findall(_SPAN, said[0], re.IGNORECASE))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
