"""A tool's inputs: the schema that models see, and checking what they send."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.expressions.template import Template
from addi_desktop.tools.actions.expressions.values import Flag, to_number, to_text

TYPES = ("string", "number", "boolean", "choice")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,40})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class ActionInput:
    name: str
    description: str = ""
    type: str = "string"
    required: bool = False
    default: Template | None = None
    options: tuple[str, ...] = ()
    #: Its author means it to be run.
    code: bool = False

    def convert(self, value: object) -> str:
        """The text that steps see. Only a string can hold text that the author did not foresee."""
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if self.type == "string":
            if re.search("[\0\ud800-\udfff]", text):
                raise InvalidInput(Phrase("{name} has a null character or half of a surrogate pair.", name=self.name))
            return text
        word = text.strip()
        if self.type == "boolean":
            if word.lower() not in ("true", "false"):
                raise InvalidInput(Phrase("{name} must be true or false.", name=self.name))
            return Flag(word.lower())
        if self.type == "number":
            number = word.removesuffix(".0") if _JSON_NUMBER.fullmatch(word) else to_text(to_number(word))
            if not (word and _JSON_NUMBER.fullmatch(number)):
                raise InvalidInput(Phrase("{name} must be a number.", name=self.name))
            return number
        matches = [text] if text in self.options else [o for o in self.options if o.lower() == word.lower()]
        if len(matches) != 1:
            raise InvalidInput(
                Phrase("{name} must be one of: {options}", name=self.name, options=", ".join(self.options))
            )
        return matches[0]

    @property
    def is_data(self) -> bool:
        """Free text that must not be run."""
        return self.type == "string" and not self.code

    def needs_check(self, text: str) -> bool:
        """Models often send the default, which is the author's own text."""
        return self.is_data and text != (self.default and self.default.constant)

    @property
    def is_needed(self) -> bool:
        return self.required and self.default is None

    @property
    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": "string", "enum": list(self.options)} if self.options else {"type": self.type}
        if self.description:
            schema["description"] = self.description
        if default := self.default and self.default.constant:
            text = self.convert(default)
            schema["default"] = json.loads(text) if self.type in ("number", "boolean") else text
        return schema


def schema_of(inputs: Mapping[str, ActionInput]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": {name: spec.schema for name, spec in inputs.items()}}
    required = [name for name, spec in inputs.items() if spec.is_needed]
    return schema | {"required": required} if required else schema


def accept(inputs: Mapping[str, ActionInput], arguments: Mapping[str, object]) -> dict[str, str]:
    """The arguments that were given, under the names that the file declares."""
    declared = {name.lower(): spec for name, spec in inputs.items()}
    given = {}
    for name, value in arguments.items():
        if not (spec := declared.get(name.strip().lower())):
            raise InvalidInput(
                Phrase("There is no input {name}. The inputs are: {known}", name=name, known=", ".join(inputs) or "-")
            )
        if value is not None and (value != "" or spec.type == "string" or "" in spec.options):
            given[spec.name] = spec.convert(value)
    if missing := [name for name, spec in inputs.items() if spec.is_needed and name not in given]:
        raise InvalidInput(Phrase("A required input is missing: {names}", names=", ".join(missing)))
    return given
