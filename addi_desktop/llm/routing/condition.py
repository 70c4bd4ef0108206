"""A provider's health in plain words, the same for the tree, the tray and `addi status`."""

import time
from typing import Literal, NamedTuple

from addi_desktop.config.home import Home
from addi_desktop.config.types import Provider
from addi_desktop.i18n import tr
from addi_desktop.llm.errors import cause_text
from addi_desktop.llm.routing.health import Health, Rest
from addi_desktop.system.instance import Running

#: "ok" is also a provider that has not been used yet, and "failed" one whose rest is over.
State = Literal["ok", "resting", "failed", "partial", "needs_key", "needs_address", "off"]


class Condition(NamedTuple):
    """`brief` is a word or two, and `text` one line. Neither has the provider's own words."""

    state: State
    brief: str
    text: str
    troubles: tuple[Rest, ...] = ()


def condition_of(home: Home, health: Health, provider: Provider, running: Running | None = None) -> Condition:
    """It never blocks. If Addi is `running` in another process, that one's variables count."""
    if not provider.enabled:
        return _plainly("off", tr("switched off"))
    if not provider.api_endpoint:
        return _plainly("needs_address", tr("needs address"))
    missing = set(home.vault.missing(provider))
    if running and (variable := home.vault.grant(provider).key_variable):
        missing = missing - {variable} if running.has_variable(variable) else {variable}
    if missing:
        return _plainly("needs_key", tr("needs key"))
    if not (rests := tuple(health.troubles(provider))):
        return _plainly("ok", tr("working, or not yet used"))
    keys = range(max(rest.keys for rest in rests))
    ways = [[rest for rest in rests if rest.covers(model, key)] for model in provider.models for key in keys]
    if ways and all(ways):
        first_back = min((max(way, key=_until) for way in ways), key=_until)
        return Condition(
            "failed" if first_back.is_over else "resting", cause_text(first_back.cause), _state_text(first_back), rests
        )
    models = {rest.model for rest in rests}
    if keys[1:] and len({rest.key for rest in rests}) == 1 and rests[0].key is not None:
        brief = tr("one key fails")
    else:
        brief = tr("one model fails") if len(models) == 1 and "" not in models else tr("partly failing")
    return Condition("partial", brief, brief, rests)


def trouble_text(rest: Rest, most_words: int = 300) -> str:
    """One line: what is affected, why, until when, and what the provider said."""
    scope = " · ".join(filter(None, (rest.model, rest.key_name and tr("key {name}", name=rest.key_name))))
    text = tr("{name}: {state}", name=scope, state=_state_text(rest)) if scope else _state_text(rest)
    words = rest.words if len(rest.words) <= most_words else f"{rest.words[:most_words]}…"
    return f"{text} — “{words}”" if words and most_words else text


def _state_text(rest: Rest) -> str:
    if rest.is_over:
        return tr("{cause}, the next request tries again", cause=cause_text(rest.cause))
    until = time.strftime("%H:%M:%S", time.localtime(rest.until))
    return tr("{cause}, resting until {time}", cause=cause_text(rest.cause), time=until)


def _plainly(state: State, text: str) -> Condition:
    return Condition(state, text, text)


def _until(rest: Rest) -> tuple[bool, float]:
    return not rest.is_over, rest.until
