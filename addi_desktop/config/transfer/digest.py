"""Tells whether providers have changed since an import, in a way that is the same in every release.

It covers the fields that 0.1.0 had, and any other field only while it is not at its default. So a release can add
fields without making the last import look edited. The lists here never change.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.alias_generators import to_camel

from addi_desktop.config.state import Grant
from addi_desktop.config.types import Capabilities, Model, Origin, Price, Provider, ScrubSettings

_FIRST_FIELDS: dict[type, str] = {
    Provider: "id name provider_type wire description website api_endpoint has_api_key default_model extra_header "
    "extra_body models",
    Model: "id sid public_id name family version max_input_tokens max_output_tokens context_window capabilities "
    "origins reasoning_efforts streaming rescue_tool_calls is_user_selectable extra_header extra_body price",
    Capabilities: "image_input tool_calling reasoning scrub_settings",
    ScrubSettings: "enabled patterns strategy flags tool_name_group",
    Origin: "source evidence",
    Price: "input output cached",
    Grant: "provider_id origin names in_key_file revision key_hint key_variable proxy",
}


def digest(providers: Iterable[tuple[Provider, Grant]], as_0_1_0: bool = False) -> str:
    """Saving a synced config can reorder an object's keys, and keeps 1 for 1.0. Only 0.1.0 counted such things."""
    to_json = TypeAdapter[Any](Any).dump_json
    parts = [to_json(_stable(part)) for pair in providers for part in pair]
    if not as_0_1_0:
        parts = sorted(json.dumps(json.loads(part, parse_int=float), sort_keys=True).encode() for part in parts)
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _stable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_stable, value))
    if isinstance(value, dict):
        return {name: _stable(item) for name, item in value.items()}
    if not isinstance(value, BaseModel):
        return value
    first = _FIRST_FIELDS.get(type(value), "").split()
    # A grant's revision follows all of its secrets, whatever else comes to describe them.
    later = {} if isinstance(value, Grant) else value.model_dump(exclude=set(first), exclude_defaults=True)
    return {to_camel(name): _stable(getattr(value, name)) for name in first} | later
