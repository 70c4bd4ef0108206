"""Fits the thinking effort that was chosen to those that a model takes."""

import re
from collections.abc import Collection, Iterator

from addi_desktop.llm.events import Json

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

_ABOUT_THINKING = re.compile(r"effort|thinking|reasoning|budget|思考|推理", re.IGNORECASE)
_MUST_THINK = re.compile(
    r"disabl|turned off|mandatory|always|only works in thinking|\bminimal\b|关闭|始终", re.IGNORECASE
)


def nearest(body: Json, taken: Collection[str]) -> Json:
    """Between two that are as near, the higher. Only `none` itself ever becomes `none`."""
    asked = body.get("reasoning_effort")
    others = [effort for effort in EFFORTS[1:] if effort in taken]
    if asked in taken or asked not in EFFORTS or not others:
        return body
    place = EFFORTS.index(asked)
    return body | {"reasoning_effort": min(reversed(others), key=lambda effort: abs(EFFORTS.index(effort) - place))}


def refused_by(words: str, asked: object) -> Iterator[list[str]]:
    """The efforts that a rejection may be about, fewest first. Nothing, if it is not about the effort's value."""
    if asked not in EFFORTS or not _ABOUT_THINKING.search(words):
        return
    named = [effort for effort in EFFORTS if re.search(rf"(?<![a-z_]){effort}(?![a-z_])", words, re.IGNORECASE)]
    if len([effort for effort in named if effort != asked]) > 1:  # It lists those that it takes.
        yield [effort for effort in EFFORTS if effort == asked or effort not in named]
    elif asked in named or (asked == "none" and _MUST_THINK.search(words)):
        yield [str(asked)]
        if asked == "none":  # On some protocols the two are one.
            yield ["none", "minimal"]
