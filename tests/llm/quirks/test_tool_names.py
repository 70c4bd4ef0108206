import pytest

from tests.support.upstream import calls


def tools(*names):
    return [{"type": "function", "function": {"name": name}} for name in names]


@pytest.mark.parametrize(
    ("offered", "called", "expected"),
    [
        *(
            (["read_file", "read_files"], called, "read_file")
            for called in (
                "read_file<|channel|>commentary",
                "read_filecommentary",
                "read_file\n<arg_key>",
                "read_fileread_file",
                "tools.read_file",
                "Read_file",
                "readFile",
                "functions.read_file:0",
                " read-file\n",
            )
        ),
        (["fs.read"], "fs.read", "fs.read"),
        (["fs.read"], "FS_READ", "fs.read"),
        (["read_file", "Read_File"], "Read_File", "Read_File"),
        (["read_file", "readFile"], "READ_FILE", "READ_FILE"),
        (["read_file"], "read", "read"),
        (["add"], "add_commentary", "add_commentary"),
        (["read_file"], "unread_file", "unread_file"),
        (["_"], "<|channel|>", "<|channel|>"),
    ],
)
def test_a_mangled_name_is_the_offered_tools_if_only_one_fits(upstream, ask, acme, offered, called, expected):
    upstream.script(calls(called, {"path": "a"}))
    assert ask(tools=tools(*offered)).functions == [(expected, {"path": "a"})]
