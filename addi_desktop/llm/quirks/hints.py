"""Guesses the kind of a failure from everyday words, where no provider's known wording or code has settled it.

The status alone would mislead: a 400 would end a turn that a fallback could save, and a 403 would blame the key and
send a refused prompt elsewhere.
"""

import re

_SPENT = r"exhausted|used up|depleted|not enough|too low|run out|expired"
_FUNDS = r"\b(balance|credits?|quota|funds|free tier|subscription|plan)\b"
_GONE = r"decommissioned|discontinued|retired|disabled|deprecated|offline|(not|no longer) (supported|available)"
_OWN_CLIENT = r"claude code|codex|coding (agent|tool)s?"

#: The first row that fits decides.
_ROWS = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in (
        (
            "client_refused",
            rf"(\bonly|restricted|exclusive|limited to|请使用|请在).{{0,40}}({_OWN_CLIENT})"
            rf"|({_OWN_CLIENT}).{{0,20}}\bonly",
        ),
        (
            "content_filter",
            r"\b(request|prompt|input|output|content)\b.{0,50}(\bviolat.{0,30}(polic|guideline|terms)|moderation"
            r"|safety (system|filter|polic)|high risk)"
            r"|(inappropriate|sensitive|unsafe|prohibited|harmful) (content|word)"
            r"|\bcontent\b.{0,50}\bblocked|(?<!写)敏感|内容.{0,6}(审核|违规|不合规|安全)|(违规|不安全).{0,4}内容",
        ),
        (
            "rate_limit",
            r"throttl|too frequent|(concurrency|concurrent requests?|\b(qps|rpm|tpm))\b.{0,20}(limit|exceed)"
            r"|too many concurrent|per (second|minute)|频繁|频率(?!惩罚)|限流|并发(?![送生布起现出])|速率",
        ),
        (
            "billing",
            rf"{_FUNDS}.{{0,40}}({_SPENT})|(not enough|out of|\bno|n't have any) {_FUNDS}|quota exceeded"
            r"|key limit exceeded|overdue|good standing|(余额|餘額|额度|額度|配额).{0,4}(不足|不够|耗尽|用[尽完盡])",
        ),
        (
            "auth",
            r"\bapi[ _-]?key\b.{0,30}(revoked|disabled|wrong|incorrect)|wrong api[ _-]?key|(^|\]) ?unauthorized\W*$"
            r"|invalid (access |auth |bearer )?token\W*$|鉴权失败|认证失败|无效的?(令牌|密钥)|密钥.{0,4}(无效|错误)",
        ),
        (
            "unknown_model",
            rf"(^|[\]:.]) ?(the |this )?(requested )?model (\S+ )?((is|was|has been) )?({_GONE})\W*($|and |please )"
            r"|end of life|unsupported model|supported (api )?model names|no endpoints found for|not found the model"
            r"|access (to )?(the |this )?model\b|(不支持的|无权[访使][问用]该?)模型|模型.{0,60}(不存在|已下线)",
        ),
        (
            "context_overflow",
            r"\b(prompt|input|context|conversation|messages|request)( \w+){0,2} too (long|large)"
            r"|too many (\w+ )?tokens|token limit exceeded|(tokens|message size).{0,50}exceed"
            r"|exceeds? .{0,30}token limit|context overflow"
            r"|(上下文|输入|对话|消息|prompt|token).{0,20}(过长|太长|超长|超限|超[过出].{0,20}(限|长度|最大))",
        ),
        (
            "overloaded",
            r"at capacity|capacity exceeded|(service|server) (is )?(temporarily )?(unavailable|busy)|繁忙|过载",
        ),
    )
]


def hinted_kind(text: str) -> str:
    """Empty if the words suggest none."""
    return next((kind for kind, pattern in _ROWS if pattern.search(text)), "")
