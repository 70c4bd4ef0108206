"""Cuts models.dev's `api.json` down to the file that `Catalog` reads.

That file is JSON Lines, so that only what is needed is ever parsed: a header with the providers, a line of models for
each of them, and last the index from spellings to makers' entries.
"""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

import orjson

from addi_desktop.catalog.names import plain, undated
from addi_desktop.catalog.types import PublicModel, PublicProvider, WireName

VERSION = 1
_MOST_TOKENS = 100_000_000

Json = dict[str, Any]
#: A provider's id and a model's.
_Place = tuple[str, str]

#: The source names each provider's protocol by a JavaScript package.
_WIRES: dict[str, WireName] = {
    "@ai-sdk/openai-compatible": "chat",
    "@openrouter/ai-sdk-provider": "chat",
    "@ai-sdk/openai": "responses",
    "@ai-sdk/azure": "responses",
    "@ai-sdk/anthropic": "messages",
    "@ai-sdk/google": "gemini",
}
_SHAPES: dict[str, WireName] = {"completions": "chat", "responses": "responses"}
#: Providers whose package holds their address. Those with a package of their own also speak Chat there.
_ADDRESSES = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com/v1beta",
    "azure": "https://{resource}.openai.azure.com/openai/v1",
    "azure-cognitive-services": "https://{resource}.cognitiveservices.azure.com/openai/v1",
    "aihubmix": "https://aihubmix.com/v1",
    "cerebras": "https://api.cerebras.ai/v1",
    "cohere": "https://api.cohere.ai/compatibility/v1",
    "deepinfra": "https://api.deepinfra.com/v1/openai",
    "groq": "https://api.groq.com/openai/v1",
    "mistral": "https://api.mistral.ai/v1",
    "perplexity": "https://api.perplexity.ai",
    "togetherai": "https://api.together.xyz/v1",
    "venice": "https://api.venice.ai/api/v1",
    "vercel": "https://ai-gateway.vercel.sh/v1",
    "xai": "https://api.x.ai/v1",
}
#: They speak a known protocol, but admit only their own sign-in.
_NEED_SIGN_IN = {"github-copilot"}
_PLAN = re.compile(r"\bplan\b", re.IGNORECASE)
#: Such a variant does not have its maker's window.
_NAMES_A_WINDOW = re.compile(r"-\d+k$")
_NOT_FOR_CHAT = re.compile(r"embed|rerank|moderation|whisper|transcri|(?<![a-z])(tts|asr|bge)(?![a-z])", re.IGNORECASE)


def condense(source: bytes, saved: str) -> bytes:
    """`saved` is today's date. An entry of the wrong form is left out. Raises `ValueError` if no model remains."""
    # Not orjson, whose cache of keys would keep much of this memory from being given back.
    listed = _object(json.loads(source))
    providers, models, canonical = [], dict[str, dict[str, PublicModel]](), dict[_Place, str]()
    dates = [""]
    for provider_id, entry in sorted(listed.items()):
        providers.append(provider := _provider(provider_id, _object(entry)))
        models[provider_id] = {}
        for model_id, fields in sorted(_object(_object(entry).get("models")).items()):
            if isinstance(fields, dict) and isinstance(fields.get("limit"), dict):
                models[provider_id][model_id] = _model(model_id, fields, provider)
                canonical[provider_id, model_id] = _text(fields.get("canonical_model_id"))
                dates.append(_text(fields.get("last_updated")))
    if not canonical:
        raise ValueError
    header = {"version": VERSION, "date": max(dates), "saved": saved, "providers": [*map(_stored, providers)]}
    lines = [header, *([*map(_stored, found.values())] for found in models.values()), _index(models, canonical)]
    return b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)


def _provider(provider_id: str, entry: Json) -> PublicProvider:
    address = _address(entry.get("api")) or _ADDRESSES.get(provider_id, "")
    wire = _WIRES.get(_text(entry.get("npm"))) or ("chat" if provider_id in _ADDRESSES else None)
    name, link = _text(entry.get("name")) or provider_id, _text(entry.get("doc"))
    return PublicProvider(
        provider_id,
        name,
        address,
        link if link.startswith("https://") else "",
        wire if address and provider_id not in _NEED_SIGN_IN else None,
        bool(_PLAN.search(f"{provider_id} {name}")),
    )


def _model(model_id: str, fields: Json, provider: PublicProvider) -> PublicModel:
    limit, kinds, own = fields["limit"], _object(fields.get("modalities")), _object(fields.get("provider"))
    options = {_text(option.get("type")): option for option in map(_object, _list(fields.get("reasoning_options")))}
    wire = _SHAPES.get(_text(own.get("shape"))) or _WIRES.get(_text(own.get("npm")))
    writes_text = "text" in _list(kinds.get("output", ["text"])) and "text" in _list(kinds.get("input", ["text"]))
    return PublicModel(
        model_id,
        _text(fields.get("name")),
        window=_tokens(limit.get("context")),
        input=_tokens(limit.get("input")),
        output=_tokens(limit.get("output")),
        vision="image" in _list(kinds.get("input")),
        tools=fields.get("tool_call") is True,
        thinking=fields.get("reasoning") is True,
        efforts=tuple(filter(None, map(_text, _list(options.get("effort", {}).get("values"))))),
        toggles="toggle" in options,
        least_budget=_tokens(options["budget_tokens"].get("min")) if "budget_tokens" in options else None,
        fixed_temperature=fields.get("temperature") is False,
        reasoning_field=_text(_object(fields.get("interleaved")).get("field")),
        prices=_prices(_object(fields.get("cost"))),
        wire=wire if wire != provider.wire else None,
        address=_address(own.get("api")),
        chats=writes_text and fields.get("type") in (None, "chat") and not _NOT_FOR_CHAT.search(model_id),
        retired=fields.get("status") == "deprecated",
        released=_text(fields.get("release_date")),
        open_weights=fields.get("open_weights") is True,
    )


def _prices(cost: Json) -> tuple[tuple[float | None, ...], ...]:
    tiers = {_tokens(_object(tier.get("tier")).get("size")): tier for tier in map(_object, _list(cost.get("tiers")))}
    if not tiers and "context_over_200k" in cost:
        tiers = {200_000: _object(cost["context_over_200k"])}
    rows = [
        (size, *(_amount(rates.get(name)) for name in ("input", "output", "cache_read", "cache_write")))
        for size, rates in sorted((tiers | {0: cost}).items())
    ]
    return tuple(rows) if all(None not in row[:3] for row in rows) else ()


def _index(models: dict[str, dict[str, PublicModel]], canonical: dict[_Place, str]) -> dict[str, _Place | None]:
    """From each spelling to its maker's entry, or to None where it could mean several models.

    A maker's own id counts first, then the ids that other providers give the same model, then those without a date.
    """
    makers = {name.partition("/")[0] for name in canonical.values()}
    made: defaultdict[str, list[_Place]] = defaultdict(list)
    for (provider_id, model_id), name in canonical.items():
        if provider_id in makers and (name.startswith(f"{provider_id}/") or not (name or "/" in model_id)):
            made[name or f"{provider_id}/{model_id}"].append((provider_id, model_id))
    own, others, dateless = (defaultdict[str, set[_Place | None]](set) for _ in range(3))
    for places in made.values():
        for place in places:
            own[plain(place[1])].add(place)
            dateless[undated(plain(place[1]))].add(place)
    for (_, model_id), name in canonical.items():
        if name:
            namesakes = [place for place in made.get(name, ()) if plain(place[1]) == plain(name)]
            for spelling in (model_id, name):
                others[plain(spelling)].update(namesakes or made.get(name) or [None])
    for spelling, meant in others.items():
        meant.update(own.get(undated(spelling), ()))  # A reseller's `x-latest` may not be the maker's `x`.
        if _NAMES_A_WINDOW.search(spelling):
            meant.add(None)

    def one_of(places: set[_Place | None]) -> _Place | None:
        """Aliases of one model are no ambiguity."""
        known = sorted(filter(None, places))
        facts = {
            models[provider][model]._replace(id="", name="", released="", retired=False) for provider, model in known
        }
        return known[0] if len(facts) == 1 and None not in places else None

    return {spelling: one_of(places) for spelling, places in sorted((dateless | others | own).items())}


def _stored(record: NamedTuple) -> Json:
    defaults = record._field_defaults
    return {name: value for name, value in record._asdict().items() if name not in defaults or value != defaults[name]}


def _address(value: Any) -> str:
    address = re.sub(r"\$\{(\w+)\}", lambda match: f"{{{match[1].lower()}}}", _text(value)).rstrip("/")
    return address if re.fullmatch(r"https?://[\w.{}-]+(:\d{1,4}|:[1-5]\d{4})?(/[\w./{}~-]*)?", address) else ""


def _tokens(value: Any) -> int:
    return int(value) if type(value) in (int, float) and 0 < value <= _MOST_TOKENS else 0


def _amount(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value <= 1_000_000 else None


def _text(value: Any) -> str:
    return " ".join(value[:200].split()) if isinstance(value, str) else ""


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
