"""What a run may cost, before it starts."""

from collections.abc import Iterable
from typing import NamedTuple

from addi_desktop.activity.pricing import tariff_of
from addi_desktop.activity.records import Cost
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.events import Usage
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.verify.abilities import ANSWER_LIMIT, THINKING_LIMIT
from addi_desktop.verify.lessons import MOST_PROMPT_TOKENS

#: The prompts of a run, with what providers add for a tool and two small images.
USUAL_INPUT, HIGH_INPUT = 800, 4000
USUAL_OUTPUT, USUAL_THINKING = 200, 1000
#: Tools and vision ask twice each and thinking once. One of them may have run out at the small limit before.
HIGH_OUTPUT = 5 * THINKING_LIMIT + 4 * ANSWER_LIMIT


class Estimate(NamedTuple):
    """`high` is for a model that uses up every output limit."""

    tokens: int = 0
    usual: Cost = Cost()
    high: Cost = Cost()
    unpriced: int = 0


def total_of(estimates: Iterable[Estimate]) -> Estimate:
    def added(costs: list[Cost]) -> Cost:
        return Cost(sum(cost.usd for cost in costs), sum(cost.cny for cost in costs))

    every = list(estimates)
    usual, high = added([one.usual for one in every]), added([one.high for one in every])
    return Estimate(sum(one.tokens for one in every), usual, high, sum(one.unpriced for one in every))


def estimate(home: Home, provider: Provider, model: Model) -> Estimate:
    facts, tariff = home.knowledge.facts(provider, model), tariff_of(home, provider, model)
    learned = (facts.learned.get(quirk.name, 0) for quirk in (Quirks.window, Quirks.input_limit))
    long_prompts = sum(limit for limit in learned if limit <= MOST_PROMPT_TOKENS)
    usual = Usage(input=USUAL_INPUT, output=USUAL_OUTPUT + USUAL_THINKING * facts.thinking)
    high = Usage(input=HIGH_INPUT + long_prompts, output=HIGH_OUTPUT)
    return Estimate(usual.input + usual.output, tariff.cost(usual), tariff.cost(high), tariff.source == "unknown")
