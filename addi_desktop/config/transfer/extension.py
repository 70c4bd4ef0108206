"""Converts the Addi extension's provider records, of every version, to ours."""

import re
import uuid
from dataclasses import dataclass, field
from typing import Any, get_args

from addi_desktop.config.parsing import (
    clean_headers,
    clean_key,
    is_secret_header,
    parse_object,
    parse_tokens,
    secret_fields,
)
from addi_desktop.config.presets import complete_endpoint, default_endpoint
from addi_desktop.config.secrets.access import MAX_KEYS, ApiKey, clean_label, too_many_keys
from addi_desktop.config.store import describe
from addi_desktop.config.transfer.spelling import Raw, Vocabulary, number, one_line
from addi_desktop.config.types import (
    INPUT,
    WINDOW,
    Capabilities,
    Model,
    Origin,
    Price,
    Provider,
    ProviderType,
    ScrubSettings,
    WireName,
)
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN

#: On a provider or a model: the names of the secret headers that it needs, and whose values the file does not have.
NEEDED_HEADERS = "neededHeaders"
#: Input and output limits that the extension filled in or guessed, which say nothing about the model.
GUESSED_LIMITS = {(4028, 1024), (80_000, 128_000), (256_000, 512_000)}
_TYPES: dict[str, tuple[ProviderType, WireName | None]] = {
    **{name: (name, None) for name in get_args(ProviderType)},
    "openai-completions": ("generic", None),
    "openai-responses": ("openai", "responses"),
    "anthropic-messages": ("anthropic", None),
    "google-generatecontent": ("google", None),
}
_TYPE_BY_HOST = {"openai.com": "openai", "anthropic.com": "anthropic", "googleapis.com": "google"}
_OPTIONS = {
    "temperature": "temperature",
    "topP": "top_p",
    "topK": "top_k",
    "maxOutputTokens": "max_tokens",
    "stopSequences": "stop",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
    "seed": "seed",
    "reasoningEffort": "reasoning_effort",
}
#: Options for what Addi always does, and fields that only served the extension's own display.
_OBSOLETE = {
    *("reasoningContentAdapt", "reasoningContentInject", "extractReasoningContent", "order", "tooltip", "detail"),
    *("speedHistory", "averageSpeed"),
    "links",  # From a copy of config.json. In a file, the names alone count.
}
_REFERENCE = re.compile(r"(?i:bearer )?(\$\{.*\}|\$[A-Z_]+|%\w+%|(env:|os\.environ/)\w+)")
_MASKED = re.compile(r"(?i:bearer )?[\w-]{0,12}\*{3,}[\w-]{0,8}")
_PROVIDER_FIELDS = ("description", "website", "defaultModel", "hasApiKey", "enabled")
_MODEL_FIELDS = (
    *("name", "publicId", "contextWindow", "origins", "reasoningEfforts", "streaming"),
    *("rescueToolCalls", "isUserSelectable", "fallbacks"),
)
_FIELDS = Vocabulary(
    [
        *(
            field.alias or ""
            for kind in (Provider, Model, Capabilities, ScrubSettings, Price)
            for field in kind.model_fields.values()
        ),
        *_OPTIONS,
        *("rates", "apiKeys"),
        *("apiKey", "rid", "options", "vision", "requestAdditional", "toolChoice", "responseFormat", NEEDED_HEADERS),
    ]
)
_KEYWORDS = Vocabulary(
    [*_TYPES, *get_args(WireName), "retry", "stop", "auto", "none", "required", "json", "json_object"]
)
_KEY_FIELDS = Vocabulary(("key", "label"))
_EFFORTS = Vocabulary(("none", "minimal", "low", "medium", "high", "xhigh", "max"))
_NUMERIC = {"temperature", "top_p", "top_k", "max_tokens", "presence_penalty", "frequency_penalty", "seed"}


@dataclass
class Incoming:
    """A provider from a file, still holding its secret headers; `notes` say what was changed or left behind."""

    provider: Provider
    key: str = field(default="", repr=False)
    notes: list[Phrase] = field(default_factory=list)
    #: The whole list, if the file gives one. `key` is then its first.
    keys: tuple[ApiKey, ...] = ()
    #: The id that the file gives it, if it is imported under another.
    copy_of: str = ""


def convert(records: list[Any]) -> list[Incoming]:
    converted = []
    for place, record in enumerate(records, 1):
        try:
            converted.append(_provider(_FIELDS.fields(record)))
        except ValueError as error:
            name = record.get("name") if isinstance(record, dict) else None
            phrase = Phrase(
                "Provider {number} ({name}) cannot be imported: {cause}",
                number=place,
                name=one_line(str(name or "?"))[:80],
                cause=describe(error),
            )
            raise InvalidInput(phrase) from None
    if len({incoming.provider.id for incoming in converted}) < len(converted):
        raise InvalidInput(Phrase("Two providers in the file have the same id."))
    return converted


def _provider(raw: Raw) -> Incoming:
    """Each field is taken out of `raw` as it is carried over, so what remains was not."""
    notes: list[Phrase] = []
    name, endpoint = one_line(_text(raw, "name")), _text(raw, "apiEndpoint")
    guess = next((kind for host, kind in _TYPE_BY_HOST.items() if host in endpoint.lower()), "generic")
    type_name = _KEYWORDS.word(_text(raw, "providerType")) or guess
    if type_name not in _TYPES:
        notes.append(
            Phrase("{name}: the unknown type {type} is treated as OpenAI-compatible.", name=name, type=type_name)
        )
    provider_type, wire = _TYPES.get(type_name, ("generic", None))  # Which has no address to send the key to.
    in_address = match[1] if (match := re.search(r"[?&]key=([\w-]+)$", endpoint, re.ASCII)) else ""
    endpoint = endpoint[: match.start()] if match else endpoint
    fallback = default_endpoint("openai" if type_name == "openai-completions" else provider_type)
    if any(re.search(r"(?i)url|endpoint|base|host", field) for field, value in raw.items() if value):
        fallback = ""  # Its address is under a name that Addi does not know, so the key is not for the usual one.
    endpoint = complete_endpoint(endpoint or fallback) if endpoint or fallback else ""
    if not endpoint:
        notes.append(Phrase("{name}: the file gives no address. Enter its endpoint in Addi.", name=name))
    records = raw.pop("models", None)
    if not isinstance(records, list):
        raise InvalidInput(Phrase("{field} is missing", field="models"))
    options, key = _object(raw, "options", name, notes), _key(raw, name, notes) or in_address
    keys = _keys(raw, key, name, notes)
    key = keys[0].value if keys else key
    provider = Provider.model_validate(
        {
            "id": _text(raw, "id") or str(uuid.uuid5(uuid.NAMESPACE_URL, f"{name} {endpoint}")),
            "name": name,
            "providerType": provider_type,
            "wire": _KEYWORDS.word(raw.pop("wire", wire)),
            "apiEndpoint": endpoint,
            "extraHeader": _headers(raw, name, notes),
            "extraBody": _body(raw, "extraBody", name, notes),
            "priceMultiplier": _figure(raw.pop("priceMultiplier", 1)),
            **{field: raw.pop(field) for field in _PROVIDER_FIELDS if field in raw},
        }
    )
    whole = any("rid" in _FIELDS.fields(record) for record in records if isinstance(record, dict))
    bodies = []
    for place, record in enumerate(records, 1):
        try:
            model, body = _model(_FIELDS.fields(record), options, notes)
        except ValueError as error:
            raise InvalidInput(Phrase("model {number}: {cause}", number=place, cause=describe(error))) from None
        provider.models.append(model)
        bodies.append(body)
    if whole:
        _hand_down(provider, "extra_body")
        _hand_down(provider, "extra_header")
    for model, body in zip(provider.models, bodies, strict=True):
        model.extra_body = {k: v for k, v in body.items() if k not in provider.extra_body} | model.extra_body
    _note_leftovers(name, raw, notes)
    provider.has_api_key |= bool(key)
    return Incoming(provider, key, notes, keys)


def _model(raw: Raw, provider_options: Raw, notes: list[Phrase]) -> tuple[Model, Raw]:
    """The model, and the request fields that its options stand for."""
    local, upstream = _text(raw, "id"), _text(raw, "rid")
    label = upstream or local
    abilities: Raw = {flag: raw.pop(flag) for flag in ("imageInput", "toolCalling") if flag in raw}
    abilities |= _FIELDS.fields(raw.pop("capabilities", {}))
    if "vision" in abilities:
        abilities["imageInput"] = abilities.pop("vision")
    if "scrubSettings" in abilities:
        abilities["scrubSettings"] = guard = _FIELDS.fields(abilities["scrubSettings"])
        guard["strategy"] = _KEYWORDS.word(guard.get("strategy", "retry"))
    if isinstance(abilities.get("toolCalling"), int | float):
        abilities["toolCalling"] = abilities["toolCalling"] > 0
    capabilities = Capabilities.model_validate(abilities)
    extras = capabilities.model_extra or {}
    raw |= {name: value for name, value in extras.items() if value}
    extras.clear()

    limits = {name: _tokens(raw.pop(name, None)) for name in ("maxInputTokens", "maxOutputTokens")}
    if tuple(limits.values()) in GUESSED_LIMITS and "origins" not in raw:
        phrase = Phrase(
            "{name}: the limits {input} and {output} were the extension's guess, so they were left out.",
            name=label,
            input=limits["maxInputTokens"],
            output=limits["maxOutputTokens"],
        )
        notes.append(phrase)
        limits = {}

    free = _body(raw, "requestAdditional", label, notes)
    if isinstance(free.get("stream"), bool):
        raw.setdefault("streaming", free.pop("stream"))
    options = provider_options | _object(raw, "options", label, notes)
    options |= {name: free.pop(name) for name in (*_OPTIONS, "maxSteps") if name in free}
    body = free | request_options(
        {_OPTIONS[name]: options.pop(name) for name in _OPTIONS if name in options}, label, notes
    )
    options |= {name: _KEYWORDS.word(options[name]) for name in ("toolChoice", "responseFormat") if name in options}
    if options.get("toolChoice") in ("auto", "none", "required"):
        body["tool_choice"] = options.pop("toolChoice")
    if options.get("responseFormat") in ("json", "json_object", {"type": "json"}, {"type": "json_object"}):
        body["response_format"] = {"type": "json_object"}
        del options["responseFormat"]

    model = Model.model_validate(
        {
            "id": label,
            "sid": _text(raw, "sid") or (local if upstream else ""),
            "capabilities": capabilities,
            "extraBody": _body(raw, "extraBody", label, notes),
            "extraHeader": _headers(raw, label, notes),
            **limits,
            **{name: _price(raw.pop(name), label, notes) for name in ("price", "rates") if name in raw},
            **{name: text for name in ("family", "version") if (text := _text(raw, name))},
            **{field: raw.pop(field) for field in _MODEL_FIELDS if field in raw},
        }
    )
    model.reasoning_efforts = list(map(_EFFORTS.word, model.reasoning_efforts))
    model.name = "" if one_line(model.name) == model.id else one_line(model.name)
    # An export has to give the extension a number even where we have none.
    for name, attribute in (("maxInputTokens", "max_input_tokens"), ("maxOutputTokens", "max_output_tokens")):
        if name in model.origins and model.origins[name].source == "assumed":
            del model.origins[name]
            setattr(model, attribute, None)
    if model.context_window and not model.origins.keys() & {WINDOW, INPUT}:
        model.origins[WINDOW] = Origin(source="typed")
    _note_leftovers(label, raw | options, notes)
    return model, body


def request_options(given: Raw, owner: str, notes: list[Phrase]) -> Raw:
    """By their names in a request. A number that is none would have every request refused, so it is left out."""
    options = {}
    for name, value in given.items():
        if name not in _NUMERIC:
            options[name] = _EFFORTS.word(value) if name == "reasoning_effort" else value
        elif (figure := number(value)) is not None:
            options[name] = figure
        else:
            notes.append(_left_out(owner, name, Phrase("It is not a number.")))
    return options


def _price(given: object, owner: str, notes: list[Phrase]) -> Raw:
    raw = _FIELDS.fields(given)
    names = (field.alias or "" for field in Price.model_fields.values())
    price = {name: _figure(raw.pop(name)) for name in names if name in raw}
    _note_leftovers(owner, raw, notes)
    return price


def _figure(value: object) -> object:
    """What is no number stays, for the error to name it."""
    return value if (figure := number(value)) is None else figure


def _hand_down(provider: Provider, attribute: str) -> None:
    """In the extension a model's extras replace its provider's; here they add to them. This keeps the meaning."""
    shared = getattr(provider, attribute)
    if any((own := getattr(model, attribute)) and not shared.keys() <= own.keys() for model in provider.models):
        for model in provider.models:
            setattr(model, attribute, getattr(model, attribute) or dict(shared))
        setattr(provider, attribute, {})


def _text(raw: Raw, name: str) -> str:
    value = raw.pop(name, "")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InvalidInput(Phrase("{field} has a wrong type or value", field=name))
    return str(value).strip()


def _tokens(value: object) -> object:
    if isinstance(value, float):  # A typed 1.1k was stored as 1126.4.
        return int(value) or None
    return parse_tokens(value) if isinstance(value, str) else value or None


def _object(raw: Raw, name: str, owner: str, notes: list[Phrase]) -> Raw:
    """The extension stores these as strings that hold JSON, and ignores them when they do not parse."""
    value = raw.pop(name, {})
    try:
        return (
            _FIELDS.fields(value)
            if name == "options"
            else value
            if isinstance(value, dict)
            else parse_object(str(value))
        )
    except InvalidInput as error:
        notes.append(_left_out(owner, name, error.phrase))
        return {}


def _keys(raw: Raw, single: str, owner: str, notes: list[Phrase]) -> tuple[ApiKey, ...]:
    """Each key once. The `single` one comes first, unless the list gives it a place."""
    listed = raw.pop("apiKeys", [])
    if not isinstance(listed, list):
        raise InvalidInput(Phrase("{field} has a wrong type or value", field="apiKeys"))
    if len(listed) > MAX_KEYS:
        raise too_many_keys()
    labels: dict[str, str] = {}
    for place, item in enumerate(listed):
        name, fields = f"apiKeys[{place}]", _KEY_FIELDS.fields(item) if isinstance(item, dict) else {"key": item}
        raw[name], raw[f"{name}.label"] = fields.get("key"), fields.get("label", "")
        key, label = _key(raw, owner, notes, name), _text(raw, f"{name}.label")
        if key:
            labels[key] = labels.get(key) or label
    if labels and single and single not in labels:
        labels = {single: ""} | labels
    if len(labels) > MAX_KEYS:
        raise too_many_keys()
    for key, label in labels.items():
        try:
            labels[key] = clean_label(label, list(labels))
        except InvalidInput as error:
            labels[key] = ""
            notes.append(_left_out(owner, "label", error.phrase))
    return tuple(ApiKey(key, label) for key, label in labels.items())


def _key(raw: Raw, owner: str, notes: list[Phrase], name: str = "apiKey") -> str:
    text = _text(raw, name)
    if _REFERENCE.fullmatch(text):
        notes.append(Phrase("{name}: the key only refers to one kept elsewhere, and is not followed.", name=owner))
    else:
        try:
            if (key := clean_key(text)) != HIDDEN:
                return key
        except InvalidInput as error:
            notes.append(_left_out(owner, name, error.phrase))
    raw["hasApiKey"] = True
    return ""


def _headers(raw: Raw, owner: str, notes: list[Phrase]) -> dict[str, str]:
    """A secret one whose value the file does not really have comes as `****`, so that it is asked for."""
    given, needed = _object(raw, "extraHeader", owner, notes), raw.pop(NEEDED_HEADERS, [])
    if not isinstance(needed, list):
        raise InvalidInput(Phrase("{field} has a wrong type or value", field=NEEDED_HEADERS))
    headers: dict[str, str] = {}
    for name, value in (given | {str(name): HIDDEN for name in needed if str(name) not in given}).items():
        if is_stand_in := _is_stand_in(name, value):
            notes.append(_left_out(owner, name[:40], Phrase("The file only has a stand-in for its value.")))
        try:
            headers |= clean_headers({name: HIDDEN if is_stand_in else "" if value is None else value})
        except InvalidInput as error:
            notes.append(_left_out(owner, name[:40], error.phrase))
    return headers


def _is_stand_in(name: str, value: object) -> bool:
    text = str(value).strip()
    return (
        is_secret_header(name, text) and text != HIDDEN and bool(_REFERENCE.fullmatch(text) or _MASKED.fullmatch(text))
    )


def _body(raw: Raw, name: str, owner: str, notes: list[Phrase]) -> Raw:
    body = _object(raw, name, owner, notes)
    for secret in secret_fields(body):
        del body[secret]
        notes.append(_left_out(owner, secret, Phrase("It looks like a secret, and the body is saved in clear.")))
    return body


def _left_out(owner: str, name: str, cause: Phrase) -> Phrase:
    return Phrase("{name}: {field} was left out. {cause}", name=owner, field=name, cause=cause)


def _note_leftovers(owner: str, raw: Raw, notes: list[Phrase]) -> None:
    if names := sorted(name for name, value in raw.items() if name not in _OBSOLETE and value not in ("", {}, [])):
        notes.append(Phrase("{name}: not carried over: {fields}.", name=owner, fields=", ".join(names)))
