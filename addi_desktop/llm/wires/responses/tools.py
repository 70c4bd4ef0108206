"""The tools of a Responses request under flat names, which is how every model can be offered them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from addi_desktop.llm.events import Json

#: Holds the tools that are in no group.
_DEFAULT = "functions"
_OFFERING = ("additional_tools", "tool_search_output")
SEARCH = "tool_search"


class GroupedTool(NamedTuple):
    """`group` is the namespace that holds the tool, if one does."""

    tool: Json
    group: Json

    @property
    def flat_name(self) -> str:
        return flat_name(self.group.get("name"), self.tool.get("name", SEARCH))

    @property
    def is_clients(self) -> bool:
        """Whether the client runs it, and says what it takes."""
        kind = self.tool["type"]
        return kind in ("function", "custom") or (kind == SEARCH and self.tool.get("execution") == "client")


def flat_name(namespace: Any, name: str) -> str:
    """OpenAI puts a deferred tool that is in no group into one of its own name."""
    return name if not namespace or namespace in (_DEFAULT, name) else f"{namespace.rstrip('_')}__{name}"


def offered_in(body: Json) -> Iterator[GroupedTool]:
    """Also those that come in the input, such as the ones that a search for tools has found."""
    items = body["input"] if isinstance(body.get("input"), list) else ()
    for holder in (body, *(item for item in items if item.get("type") in _OFFERING)):
        for tool in holder.get("tools") or ():
            yield from offered_by(tool)


def offered_by(tool: Json) -> list[GroupedTool]:
    return (
        [GroupedTool(inner, tool) for inner in tool["tools"]]
        if tool["type"] == "namespace"
        else [GroupedTool(tool, {})]
    )
