"""Every quirk, each declared once. To add one, add an attribute to `Quirks`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar, overload

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import without
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks import history, options, reshaping
from addi_desktop.llm.quirks.efforts import EFFORTS, nearest

T = TypeVar("T")
_DROP = "drop:"


class QuirkValue(NamedTuple):
    """One quirk with a value, as profiles and lessons hold it. `name` is stored, so it never changes."""

    name: str
    value: Any

    @property
    def wording(self) -> Phrase:
        if self.name.startswith(_DROP):
            field = self.name.removeprefix(_DROP)
            if self.value is True:
                return Phrase("Leave out {field}", field=field)
            values = jsonio.dumps(self.value)[1:-1][:80]
            return Phrase("Leave out {field} when it is {values}", field=field, values=values)
        quirk = DECLARED.get(self.name)
        if not (quirk and quirk.says):
            return Phrase("Unknown repair {name}", name=self.name)
        return quirk.says if isinstance(quirk.says, Phrase) else quirk.says(self.value)


def replaces(later: QuirkValue, earlier: QuirkValue) -> bool:
    """Lists of refused values stand beside each other."""
    return later.name == earlier.name and not isinstance(later.value, list)


class Quirk(Generic[T]):
    """`Quirks.name` is the declaration, `Quirks.name(value)` one value of it, and `quirks.name` the value in force.

    `says` describes it to the user, which a quirk that only profiles set does not need. `shapes` applies it to a Chat
    body; without that, the wire or filter that it concerns reads it. One that is `lossless` changes only the form.
    """

    def __init__(
        self,
        default: T,
        says: Phrase | Callable[[T], Phrase] | None = None,
        shapes: Callable[[Json, T], Json] | None = None,
        lossless: bool = False,
    ) -> None:
        self.default, self.says, self.shapes, self.lossless = default, says, shapes, lossless

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    def __call__(self, value: T) -> QuirkValue:
        return QuirkValue(self.name, value)

    @overload
    def __get__(self, quirks: None, _owner: type) -> Self: ...
    @overload
    def __get__(self, quirks: "Quirks", _owner: type) -> T: ...
    def __get__(self, quirks: "Quirks | None", _owner: type) -> Any:
        return self if quirks is None else quirks.values.get(self.name, self.default)


def _switch(
    says: Phrase | None = None, shapes: Callable[[Json], Json] | None = None, lossless: bool = False
) -> Quirk[bool]:
    return Quirk(False, says, shapes and (lambda body, _on: shapes(body)), lossless)


def _messages(reshape: Callable[..., reshaping.Messages]) -> Callable[..., Json]:
    return lambda body, *value: body | {"messages": reshape(body["messages"], *value)}


def _streaming(always: bool | None) -> Phrase:
    return Phrase("Always stream") if always else Phrase("Never stream")


class Quirks:
    """How one model's requests must be shaped. They are applied in the order in which they are declared."""

    __slots__ = ("values",)

    # Limits, in tokens. The window and the input limit shape no request: they replace the limits that are assumed.
    limit_field = Quirk[Literal["max_tokens", "max_completion_tokens"]](
        "max_tokens", lambda value: Phrase("Send the output limit as {value}", value=value)
    )
    needs_limit = _switch(Phrase("Always send an output limit"))
    input_limit = Quirk(0, lambda value: Phrase("The input limit is {value} tokens", value=value))
    window = Quirk(0, lambda value: Phrase("The context window is {value} tokens", value=value))
    #: Raises the output limit, to test whether a learned one still holds.
    trial_output = Quirk(0, None, options.raised)
    output_limit = Quirk(0, lambda value: Phrase("The output limit is {value} tokens", value=value), options.capped)
    within_window = Quirk(
        0, lambda value: Phrase("Keep the output limit below the window of {value} tokens", value=value), options.within
    )
    room = Quirk(
        0,
        lambda value: Phrase("Lower the output limit to {value} tokens to fit the window", value=value),
        options.capped,
    )

    #: Many servers of Messages and Responses know only the oldest part of the protocol, which is all that Addi writes.
    rewrite = _switch(Phrase("Translate the client's request, although the protocol is the same"))

    # Options.
    stream = Quirk[bool | None](None, _streaming, lambda body, always: body | {"stream": always})
    fixed_sampling = _switch(None, lambda body: without(body, "temperature", "top_p"))
    #: Azure takes the key as `api-key`.
    azure_key = _switch()
    #: Claude caches a prompt only up to marks that the request sets.
    cache_marks = _switch()
    no_cache = _switch(Phrase("Send no cache marks"))

    # A history that is refused. These serve one request only.
    without_thinking = Quirk(
        frozenset[int](),
        Phrase("Leave out earlier reasoning that the provider no longer accepts"),
        _messages(history.without_thinking),
    )
    without_images = Quirk(
        frozenset[int](),
        lambda numbers: Phrase("Leave out earlier images ({count})", count=len(numbers)),
        _messages(history.without_images),
    )
    without_files = _switch(Phrase("Leave out earlier files, such as PDFs"), _messages(history.without_files))
    rounds_as_text = Quirk[history.Rounds | None](
        None, Phrase("Quote earlier tool calls and their results as text"), _messages(history.rounds_as_text)
    )

    #: Chat and Gemini take no images in a tool's result.
    lift_tool_images = _switch(None, _messages(reshaping.lift_tool_images))

    # Tools and structured output.
    only_auto_tools = _switch(Phrase("Ask in words for a tool, or for none"), options.choice_in_words)
    no_forced_tool = _switch(Phrase("Ask for a tool in words instead of forcing it"), options.unforced)
    no_json_schema = _switch(Phrase("Describe the JSON schema in words"), options.schema_in_words)
    no_response_format = _switch(Phrase("Ask for JSON in words"), options.json_in_words)
    simple_schemas = _switch(Phrase("Simplify tool schemas"), options.simple_tools)
    short_ids = _switch(Phrase("Use short tool call ids"), lossless=True)
    valid_arguments = _switch(
        Phrase("Make the arguments of earlier calls valid JSON"), _messages(reshaping.valid_arguments), lossless=True
    )
    #: Without `tool_stream`, Zhipu is silent for minutes while it writes long arguments.
    tool_stream = _switch()

    # Thinking.
    #: Messages takes `adaptive` or `enabled`, and Gemini `level` or `budget`.
    thinking_type = Quirk[Literal["adaptive", "enabled", "level", "budget"] | None](
        None, lambda value: Phrase("Ask for thinking of type {value}", value=value)
    )
    #: The efforts that the model takes. Any other becomes the nearest of these.
    efforts = Quirk[Sequence[str]](EFFORTS)
    refused_efforts = Quirk[list[str]](
        [], lambda refused: Phrase("Use the nearest thinking effort in place of {efforts}", efforts=", ".join(refused))
    )
    #: How no thinking is asked for: as the effort `none`, with a type of `thinking`, or with `enable_thinking`, which
    #: then also switches thinking on.
    thinking_off = Quirk[Literal["effort", "disabled", "between_tools", "enable_thinking"]](
        "effort", lambda value: Phrase("Switch thinking off with {value}", value=value)
    )
    #: What the effort `none` comes to on a Gemini model that takes a budget and cannot stop thinking.
    least_budget = Quirk(0, lambda value: Phrase("The least thinking budget is {value} tokens", value=value))
    #: Zhipu ignores earlier reasoning unless `clear_thinking` is off.
    keep_thinking = _switch()
    no_effort_with_tools = _switch(
        Phrase("Turn thinking off beside tools (the Responses protocol allows both)"), options.no_effort_with_tools
    )
    #: How reasoning goes back on Chat if only the client remembers it, as after a restart.
    echo_as = Quirk[Literal["field", "tags", "parts", "nothing"]](
        "field", Phrase("Leave out the reasoning that the client sends back")
    )
    needs_reasoning = _switch(Phrase("Send reasoning back with every assistant message"))
    no_reasoning = _switch(Phrase("Do not send reasoning back"))
    needs_signature = _switch(Phrase("Sign tool calls whose signature is lost"))
    #: The chat template writes the opening tag, so that only the closing one is in the reply.
    opens_thinking = _switch(Phrase("Replies start with reasoning that has no opening tag"))

    # The conversation.
    results_as_user = _switch(Phrase("Send tool results as user messages"), _messages(reshaping.results_as_user))
    single_system = _switch(Phrase("Send one system message, first"), _messages(reshaping.single_system), lossless=True)
    no_system = _switch(Phrase("Send system text as the user's"), _messages(reshaping.no_system))
    end_with_user = _switch(Phrase("End with a user message"), _messages(reshaping.end_with_user))
    alternate = _switch(Phrase("Make roles alternate"), _messages(reshaping.alternate), lossless=True)
    plain_content = _switch(Phrase("Send content as plain text"), _messages(reshaping.plain_content), lossless=True)
    bare_messages = _switch(Phrase("Leave out the optional fields of messages"), _messages(reshaping.bare_messages))
    fill_empty = _switch(Phrase("Fill empty messages"), _messages(reshaping.fill_empty), lossless=True)
    fill_beside_calls = _switch(
        Phrase("Fill empty text beside tool calls"), _messages(partial(reshaping.fill_empty, beside_calls=True))
    )

    @staticmethod
    def drop(field: str, values: list[Any] | Literal[True] = True) -> QuirkValue:
        """Leaves a field, such as `reasoning.summary`, out of the provider's body: always, or for these values."""
        return QuirkValue(_DROP + field, values)

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self.values = values or {}

    def plus(self, more: Iterable[QuirkValue]) -> "Quirks":
        """A later value replaces an earlier one, except that lists of refused values add up."""
        values = dict(self.values)
        for name, value in more:
            earlier = values.get(name)
            values[name] = earlier if earlier is True and isinstance(value, list) else value
            if isinstance(earlier, list) and isinstance(value, list):
                values[name] = earlier + value
        return Quirks(values)

    @property
    def dropped(self) -> Json:
        return {name.removeprefix(_DROP): values for name, values in self.values.items() if name.startswith(_DROP)}

    def fit_effort(self, body: Json) -> Json:
        return nearest(body, set(self.efforts).difference(self.refused_efforts))

    def shape(self, body: Json) -> Json:
        """The Chat body with every quirk applied that does not depend on the wire."""
        body = self.fit_effort(body)
        if "tool_choice" in self.dropped:
            body = options.choice_in_words(body)
        for name, quirk in DECLARED.items():
            if name in self.values and quirk.shapes and self.values[name] != quirk.default:
                body = quirk.shapes(body, self.values[name])
        return body

    def trim(self, sent: Json) -> Json:
        """The provider's own body without the fields that it refuses."""
        for field, values in self.dropped.items():
            sent = options.dropped(sent, field.split("."), values)
        return sent


DECLARED: dict[str, Quirk[Any]] = {name: quirk for name, quirk in vars(Quirks).items() if isinstance(quirk, Quirk)}
#: What to try on a rejection whose words are not understood.
LOSSLESS = [quirk(True) for quirk in DECLARED.values() if quirk.lossless]
