"""What the catalogue says of a provider and of a model. It is stored under these names, without the defaults."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

WireName = Literal["chat", "responses", "messages", "gemini"]


class PublicProvider(NamedTuple):
    id: str
    name: str
    #: A part that each user fills in is in braces.
    address: str = ""
    documentation: str = ""
    #: None if no wire of Addi's can reach it with a key.
    wire: WireName | None = None
    #: A subscription, whose models are listed at no cost.
    is_plan: bool = False


class PublicModel(NamedTuple):
    """A limit of 0 is unknown."""

    id: str
    name: str = ""
    window: int = 0
    input: int = 0
    output: int = 0
    vision: bool = False
    tools: bool = False
    thinking: bool = False
    efforts: Sequence[str] = ()
    #: Thinking has a switch of its own, apart from the effort.
    toggles: bool = False
    #: The least thinking budget, if it takes one.
    least_budget: int | None = None
    fixed_temperature: bool = False
    #: The field in which reasoning must go back, if the catalogue names one.
    reasoning_field: str = ""
    #: Rows of: the input tokens above which the row holds, then US dollars for a million tokens of input, output, cache
    #: reads and cache writes. The last two may be None. The first row holds from 0.
    prices: Sequence[Sequence[float | None]] = ()
    #: Where they are not its provider's.
    wire: WireName | None = None
    address: str = ""
    #: It answers in text, unlike an embedding, speech or image model.
    chats: bool = True
    retired: bool = False
    released: str = ""
    open_weights: bool = False


class Match(NamedTuple):
    """`provider` is the one at the address, or else the model's maker, whose entry stands in behind a relay."""

    model: PublicModel
    provider: PublicProvider
    by_address: bool
