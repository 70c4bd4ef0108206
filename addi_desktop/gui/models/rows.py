"""What the tree shows of a provider or a model."""

from typing import NamedTuple

from addi_desktop.config.facts import Facts
from addi_desktop.config.home import Home, Ref
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import Model, Provider
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.balance.balances import Balances
from addi_desktop.llm.errors import cause_text
from addi_desktop.llm.routing.condition import Condition, trouble_text

#: This many rows are worked out at a time, so that a long list does not hold up the window.
SLICE = 25
#: Between two steps of such work, so that the window can finish what has queued up.
TURN_SECONDS = 0.005
ABILITIES = {"tools": Phrase("Tools"), "vision": Phrase("Vision"), "thinking": Phrase("Thinking")}
STATES = {"hidden": Phrase("Hidden"), "unverified": Phrase("Unverified"), "failing": Phrase("Failing")}
ICONS = {
    "tools": "tools",
    "vision": "eye",
    "thinking": "lightbulb",
    "hidden": "hidden",
    "unverified": "unverified",
    "failing": "warning",
}


class ModelRow(NamedTuple):
    """`traits` has names from `ABILITIES` and `STATES`. `detail` is a provider's balance or key, or what is wrong."""

    ref: Ref
    title: str
    #: The ids or the address, which the search reads too.
    names: str
    detail: str
    traits: frozenset[str]
    #: Its health in full.
    state: str = ""
    input: int = 0
    output: int = 0
    window: int = 0
    is_assumed: bool = False

    @property
    def window_text(self) -> str:
        return "~" * self.is_assumed + format_tokens(self.window)

    @property
    def description(self) -> str:
        """All that the row shows, in words."""
        if not self.ref[1]:
            return "\n".join(filter(None, (self.state, "" if self.detail in self.state else self.detail, self.names)))
        words = [str(word) for trait, word in (ABILITIES | STATES).items() if trait in self.traits]
        return "\n".join(filter(None, (self.state, self.names, " · ".join([self.window_text, *words]))))


def abilities_of(has: Facts) -> list[str]:
    return [str(word) for trait, word in ABILITIES.items() if getattr(has, trait)]


def model_row(home: Home, provider: Provider, model: Model, condition: Condition) -> ModelRow:
    """Where the window is unknown, the input limit stands for it."""
    facts, troubles = home.knowledge.facts(provider, model), condition.troubles
    limits, own = facts.limits, [rest for rest in troubles if rest.model == model.id]
    keys = range(max((rest.keys for rest in troubles), default=1))
    is_ill = all(any(rest.covers(model, key) for rest in troubles) for key in keys)
    holds = {trait: getattr(facts, trait) for trait in ABILITIES} | {
        "hidden": not (provider.enabled and model.is_user_selectable),
        "unverified": not model.is_verified,
        "failing": is_ill or condition.state in ("needs_key", "needs_address"),
    }
    window, source = facts.window or (limits.input, limits.input_source)
    return ModelRow(
        (provider.id, model.sid),
        facts.name.value,
        model.public_id,
        cause_text(own[-1].cause) if own and is_ill else "",
        frozenset(trait for trait, is_so in holds.items() if is_so),
        ("\n".join(map(trouble_text, own)) or condition.text) if holds["failing"] else "",
        limits.input,
        limits.output,
        window,
        source == "assumed",
    )


def provider_row(
    home: Home, balances: Balances, provider: Provider, condition: Condition, models: list[ModelRow]
) -> ModelRow:
    key = tr("variable") if home.vault.grant(provider).key_variable else home.vault.hint(provider)
    reading = balances.of(provider)
    return ModelRow(
        (provider.id, None),
        provider.name,
        f"{provider.api_endpoint}\n{provider.description}".strip(),
        ((reading and reading.text) or key) if condition.state == "ok" else condition.brief,
        frozenset({"ok": [], "off": ["hidden"]}.get(condition.state, ["failing"])),
        "\n".join(map(trouble_text, condition.troubles[:8])) or condition.text,
        max((row.input for row in models), default=0),
        max((row.output for row in models), default=0),
    )
