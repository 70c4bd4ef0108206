"""What Fetch offers: a provider's list, set against the catalogue, the saved models and the list before."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from typing import Literal, NamedTuple

from addi_desktop.catalog.types import Match
from addi_desktop.config.home import Home
from addi_desktop.config.presets import all_presets
from addi_desktop.config.seen import swap_seen
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.llm.address import api_beside, finds_nothing
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.listing import Listed, list_models

#: `gone` was in an earlier list. `unlisted` never was, and may well work: some lists leave models out.
Mark = Literal["", "new", "gone", "unlisted"]
#: For models of which neither the list nor the catalogue says what they do.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|whisper|transcri|realtime|dall-?e|stable-?diffusion|imagen|cog(view|video)"
    r"|seed(ream|ance|edit)|cosyvoice|sensevoice|paraformer"
    r"|(?<![a-z])(tts|asr|stt|bge|gte|speech|image|flux|sdxl|kolors|sora|veo|wanx?|[ti]2[vi])(?![a-z])",
    re.IGNORECASE,
)


class Offered(NamedTuple):
    id: str
    #: With only what the provider's list states. None if it is not in the list.
    listed: Model | None
    saved: Model | None
    mark: Mark
    chats: bool = True
    retired: bool = False
    #: In ISO form, or empty.
    released: str = ""


class ModelOffer(NamedTuple):
    #: With the address at which the list was found.
    provider: Provider
    models: list[Offered]
    #: The provider has no list, so the catalogue's stands in.
    from_catalogue: bool = False


async def fetch_offer(home: Home, transport: Transport, target: Target) -> ModelOffer:
    from_catalogue = False
    try:
        entries = await list_models(transport, target)
    except ProviderError as error:
        if finds_nothing(error) and (entries := await asyncio.to_thread(_catalogued, home, target.provider)):
            from_catalogue = True
        elif beside := await api_beside(transport, target, error):
            target, entries = beside, await list_models(transport, beside)
        else:
            raise
    models = await asyncio.to_thread(_compared, home, target.provider, entries, from_catalogue)
    return ModelOffer(target.provider, models, from_catalogue)


def _catalogued(home: Home, provider: Provider) -> list[Listed]:
    """Only at a preset's own address. At any other, a missing list more likely means a wrong address."""
    catalog, address = home.catalog.value, provider.api_endpoint
    known = catalog.providers_at(address) if any(preset.is_at(address) for preset in all_presets(catalog)) else []
    return [Listed(Model(id=model.id)) for public in known[:1] for model in catalog.models_of(public).values()]


def _compared(home: Home, provider: Provider, entries: list[Listed], from_catalogue: bool) -> list[Offered]:
    """What is new, then saved models that are missing, then the rest from the newest down."""
    listed = {_key(entry.model.id): entry for entry in entries}
    saved = {_key(model.id): model for model in reversed(provider.models)}
    seen = None
    if listed and not from_catalogue:
        with suppress(AddiError):  # Then nothing is marked, which is no reason to withhold the list.
            seen = swap_seen(home, provider, set(listed), keep=set(saved))
    # Relays give every model one made-up date, and some providers the time of the request.
    dates = Counter(entry.created for entry in entries)
    made_up = {date for date, count in dates.items() if count > max(1, len(entries) / 2)}
    offered = []
    for key, entry in listed.items():
        match = home.knowledge.public(provider, entry.model)
        says_chats = match.model.chats if match else entry.chats or not _NOT_FOR_CHAT.search(key.rpartition("/")[2])
        offered.append(
            Offered(
                entry.model.id,
                entry.model,
                saved.get(key),
                "new" if seen is not None and key not in seen else "",
                chats=entry.chats is not False and says_chats,
                retired=_is_retired(match) if entry.retired is None else entry.retired,
                released=(entry.created not in made_up and entry.created) or (match.model.released if match else ""),
            )
        )
    for key in () if from_catalogue else (saved.keys() | (seen or set())) - listed.keys():
        model = saved.get(key)
        offered.append(Offered(model.id if model else key, None, model, "gone" if key in (seen or ()) else "unlisted"))
    offered.sort(key=lambda model: model.id.casefold())
    offered.sort(key=lambda model: model.released, reverse=True)
    offered.sort(key=lambda model: 0 if model.mark == "new" else 2 if model.listed else 1 if model.saved else 3)
    return offered


def _is_retired(match: Match | None) -> bool:
    """Open weights live on elsewhere after their maker has stopped serving them."""
    return bool(match and match.model.retired and (match.by_address or not match.model.open_weights))


def _key(model_id: str) -> str:
    """Gemini and Ollama each have two spellings of an id."""
    return model_id.removeprefix("models/").removesuffix(":latest")
