"""A quotation that ends a reply stands just where a call would. Only the words before it tell them apart."""

import re

#: These count anywhere in the last sentence.
_IN_SENTENCE = (
    r"\bfor (?:example|instance)\b|\be\.g\.|\bhere(?:'s| is) an example\b|\blooks? like this\b",
    r"\b(?:would|might) (?:write|print|emit|output|send|look like)\b|例如|比如|举例|举个例子",
)
_EXAMPLE = "beispiel|exemple|ejemplo|exemplo|esempio|пример|예시|例"
#: These count as the last words.
_LAST = (
    r"^\W*(?:\w+ )?(?:examples?|format|syntax)|^\W*samples?|(?<![\w./-])(?:examples?|format|syntax)(?=[\s*]*[:：])",
    rf"(?:^\W*|\b(?:zum|ein|par|por|per|ad|un|um) )(?:{_EXAMPLE})",
    r"\b(?:format|syntax) is(?: as follows)?|\blike (?:this|so)|\bsuch as|\blooks? like|\bwould be(?: as follows)?",
    r"\b(?:(?:text|line|output|reply|message|markup) (?:was|is|read)|(?:written|appears) as)(?=[\s*]*:)",
    r"长这样|像这样|(?:原文|原始输出)(?:如下|是|为)|\bressemble(?: à (?:ceci|cela|ça))?|\bso aus|выглядит так",
    r"(?:示例|例子|範例|格式)(?:如下|是|为)?|(?:调用|写法)(?:会|将会?)是",
    r"\bz\. ?B\.|\bbeispielsweise|\bнапример|例えば|たとえば|예를 들[어면]",
)
#: These count before a colon. Each says what is not to be run, unlike "The tests do not run:".
_WARNINGS = (
    r"\b(?:never|(?:do|will|would|must|should) not|(?:do|wo|would|must|should)n['’]t) (?:run|execute|call|follow)"
    r" (?:this|that|it|these|the following)(?: (?:tool )?(?:call|command|instruction|line)s?)?",
    r"(?:不要|不会|不应|[请切]勿|(?<![分特个])别)(?:运行|执行|调用)(?:这|此|它|以下|下面)\w{0,6}",
    r"\b(?:nicht|nie|niemals) ausführen|実行しないで(?:ください)?",
    r"\b(?:n['’]exécutez (?:pas|jamais)|(?:no|nunca) ejecutes?|не (?:запускай|выполняй)(?:те)?)(?: \w+){0,2}",
)
_QUOTATION = re.compile(
    rf"(?:{'|'.join(_IN_SENTENCE)})[^.!?。！？]*$|(?:{'|'.join(_LAST)})[\s:：*]*$"
    rf"|(?:{'|'.join(_WARNINGS)})[\s*]*[:：][\s*]*$",
    re.IGNORECASE,
)
#: "Let me see what it looks like:" ends like the introduction of an example, and is none.
_INTENT = re.compile(
    r"(?:\blet(?: me|'s)|\bI(?:'ll| will| need to))\s+(?!show|give|demonstrate|illustrate|not\b|never)[^.!?。！？]*$"
    r"|(?:让我|我来|我先)(?![举演展给])[^。！？]*$",
    re.IGNORECASE,
)


def introduces_quotation(lead: str) -> bool:
    """Whether these words announce an example, or something that is not to be run."""
    return bool(_QUOTATION.search(lead) and not _INTENT.search(lead))
