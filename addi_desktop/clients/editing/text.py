"""A settings file's text, whatever its syntax."""

from abc import ABC, abstractmethod
from typing import Any

#: A key, or a list's item. That is given as `[value]`, or as `[{some of its fields}]`.
Step = str | list[Any]
KeyPath = tuple[Step, ...]
ABSENT: Any = object()


class SettingsText(ABC):
    """Changes are splices, and each has an exact inverse. Anything raises `ValueError` if the text is not valid."""

    def __init__(self, text: str) -> None:
        self._set(text)

    def get(self, *path: Step) -> Any:
        value = self.value
        for step in path:
            if (place := place_of(step, value)) is None:
                return ABSENT
            value = value[place]
        return value

    @abstractmethod
    def put(self, path: KeyPath, value: Any) -> None:
        """Its container must have been opened."""

    def put_entry(self, path: KeyPath, fields: dict[str, Any]) -> None:
        self.put(path, fields)

    @abstractmethod
    def drop(self, path: KeyPath) -> None: ...

    @abstractmethod
    def source(self, path: KeyPath) -> str:
        """The value as it is written, for `restore`."""

    @abstractmethod
    def restore(self, path: KeyPath, source: str) -> None: ...

    @abstractmethod
    def open(self, path: KeyPath, kind: type) -> None:
        """Makes an empty container."""

    @abstractmethod
    def is_bare(self, path: KeyPath) -> bool:
        """Whether it is a container that holds nothing, not even a comment."""

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    def _set(self, text: str) -> None:
        self.value: Any = self._parse(text)
        self.text: str = text


def place_of(step: Step, container: Any) -> str | int | None:
    if isinstance(step, str):
        return step if isinstance(container, dict) and step in container else None
    (wanted,) = step
    for index, item in enumerate(container if isinstance(container, list) else ()):
        if item == wanted or (isinstance(item, dict) and isinstance(wanted, dict) and item | wanted == item):
            return index
    return None


def dotted(path: KeyPath) -> str:
    return ".".join(step for step in path if isinstance(step, str))
