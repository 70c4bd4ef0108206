"""The shapes in which models print a call to `read_file` with the path `a.py`."""

CALL = ("read_file", {"path": "a.py"})
M3 = "]<]minimax[>["
HERMES = '<tool_call>\n{"name":"read_file","arguments":{"path":"a.py"}}\n</tool_call>'
QWEN = "<tool_call>\n<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>\n</tool_call>"
DSML = (
    '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="read_file">\n<｜DSML｜parameter name="path" string="true">a.py'
    "</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
)
MARKED = [
    HERMES,
    QWEN,
    QWEN.removeprefix("<tool_call>\n"),
    QWEN.replace("\n", "\r\n"),
    "<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n</tool_call>",
    "<tool_call>read_file<arg_key>path</arg_key><arg_value>a.py</arg_value></tool_call>",
    '<minimax:tool_call><invoke name="read_file"><parameter name="path">a.py</parameter></invoke></minimax:tool_call>',
    f'{M3}<tool_call>\n{M3}<invoke name="read_file">{M3}<path>a.py{M3}</path>{M3}</invoke>\n{M3}</tool_call>',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\n{"path":"a.py"}\n```'
    "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path":"a.py"}'
    "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    DSML,
    DSML.replace("tool_calls", "function_calls"),
    DSML.replace("tool_calls", "calls").replace("DSML｜", "DSML｜ "),
    *(DSML.replace("｜", bar) for bar in ("｜｜", "|", "‖")),
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>"
    '{"path":"a.py"}<|tool_call_end|><|tool_calls_section_end|>',
    '<|open|>tools<|sep|><|open|>call tool="read_file" index="1"<|sep|><|open|>argument key="path" type="string"'
    "<|sep|>a.py<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>",
    '[TOOL_CALLS] [{"name":"read_file","arguments":{"path":"a.py"}}]',
    '[TOOL_CALLS]read_file[ARGS]{"path":"a.py"}',
    '<|python_tag|>{"name":"read_file","parameters":{"path":"a.py"}}',
    '<function=read_file>{"path":"a.py"}</function>',
    "<|start|>assistant<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>"
    '{"path":"a.py"}<|call|>',
    '<|channel|>commentary to=functions.read_file<|constrain|>json<|message|>{"path":"a.py"}<|call|>',
    '<|start|>assistant to=functions.read_file<|channel|>commentary json<|message|>{"path":"a.py"}<|call|>',
    '<|tool_call>call:read_file{path:<|"|>a.py<|"|>}<tool_call|>',
]
BARE = [
    '{"name":"read_file","arguments":{"path":"a.py"}}',
    '\n{\n  "name": "read_file",\n  "parameters": {"path": "a.py"}\n}\n',
    '[{"type": "function", "function": {"name": "read_file", "arguments": "{\\"path\\": \\"a.py\\"}"}}]',
    '[read_file(path="a.py")]',
]
