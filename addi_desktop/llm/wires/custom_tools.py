"""OpenAI's custom tools take free text. Every model can call one as a function with that text as its `input`."""

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json

_HOW = "Here this is a function, whatever is said above: pass the raw text as the JSON string `input`."


def as_function(name: str, tool: Json) -> Json:
    """Chat has the grammar one level deeper than Responses."""
    wanted = tool.get("format") or {}
    grammar = wanted.get("grammar") or wanted
    text: Json = {"type": "string"}
    if grammar.get("definition"):
        text["description"] = f"It must follow this {grammar.get('syntax', '')} grammar:\n{grammar['definition']}"
    return {
        "name": name,
        "description": f"{tool.get('description') or ''}\n\n{_HOW}".lstrip(),
        "parameters": {"type": "object", "properties": {"input": text}, "required": ["input"]},
    }


def as_arguments(text: str) -> str:
    return jsonio.dumps({"input": text})


def input_of(arguments: Json) -> str:
    """A model may give the only argument another name. Anything else goes to the tool, which says what is wrong."""
    value = next(iter(arguments.values())) if len(arguments) == 1 else arguments.get("input")
    return value if isinstance(value, str) else jsonio.dumps(arguments)
