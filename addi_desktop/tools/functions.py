"""Makes a tool of one typed function."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.types import Mode, Result, Tool, ToolContext

Function = Callable[..., Awaitable[Result | str] | Result | str]


def tool(*, read_only: bool = False, modes: Iterable[Mode] = ("ask", "agent")) -> Callable[[Function], Tool]:
    """The function's name and docstring describe the tool, and its parameters after the context are the schema.

        @tool(read_only=True)
        def count_lines(context: ToolContext, path: Annotated[str, "Relative to the workspace."]) -> str:
            '''Counts a file's lines.'''

    A coroutine function runs on the loop. Any other runs in a thread, and should watch `context.cancelled`.
    """

    def build(function: Function) -> Tool:
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            name: (_described(hints[name]), ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in list(inspect.signature(function).parameters.items())[1:]
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        model = create_model(function.__name__, __config__=config, **fields)
        schema = model.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]

        async def run(arguments: Mapping[str, Any], context: ToolContext) -> Result:
            try:
                values = dict(model.model_validate({k: v for k, v in arguments.items() if v is not None}))
            except ValidationError as error:
                causes = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                raise AddiError("wrong_arguments", Phrase("The arguments are wrong. {causes}", causes=causes)) from None
            if inspect.iscoroutinefunction(function):
                result = await function(context, **values)
            else:
                result = await asyncio.to_thread(function, context, **values)
            return result if isinstance(result, Result) else Result(str(result))

        return Tool(function.__name__, inspect.getdoc(function) or "", schema, run, read_only, frozenset(modes))

    return build


def _described(hint: Any) -> Any:
    if get_origin(hint) is Annotated and (text := next((a for a in get_args(hint) if isinstance(a, str)), None)):
        return Annotated[hint, Field(description=text)]
    return hint
