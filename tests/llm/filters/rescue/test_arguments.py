from addi_desktop.llm.filters.rescue.arguments import typed
from tests.support.work import steps


def test_references_may_be_escaped_and_may_go_in_circles():
    node = {"anyOf": [{"$ref": "#/$defs/a~1b"}, {"type": "integer"}, {"items": {"$ref": "#/$defs/a~1b"}}]}
    schema = {"$defs": {"a/b": node}, "additionalProperties": {"$ref": "#/$defs/a~1b"}}
    assert typed({"x": "1", "y": [["2"], "a"]}, schema) == {"x": 1, "y": [[2], "a"]}


def test_work_is_linear_in_the_schema_and_the_arguments():
    def work(size):
        names = [f"p{n}" for n in range(size)]
        wide = {"allOf": [{"properties": {name: {"type": "integer"}}} for name in names]}
        chain = {name: {"anyOf": [{"$ref": f"#/$defs/p{n + 1}"}] * 2} for n, name in enumerate(names)}
        properties = {name: {"$ref": "#/$defs/p0"} for name in names} | {"rows": {"items": {"$ref": "#/$defs/p0"}}}
        schema = {"properties": properties, "$defs": chain | {f"p{size}": wide}}

        def arguments(one):
            return {name: {name: one} for name in names} | {"rows": [{name: one} for name in names]}

        count, result = steps(typed, arguments("1"), schema)
        assert result == arguments(1)
        return count

    assert work(400) < 5 * work(100)
