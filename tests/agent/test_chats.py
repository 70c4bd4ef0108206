import json

from tests.support.upstream import Answer, calls, chunk, data, says


def test_a_saved_chat_grows_with_the_edits_and_not_with_the_file(talk, upstream):
    text = "".join(f"line {number} of a large file\n" for number in range(40_000))
    talk.put({"big": text})
    talk.conversation.session.may_write = True
    edits = ({"path": "big", "old_text": f"line {n} of", "new_text": f"行 {n}"} for n in range(1, 40_000, 8000))
    moves = {"path": "big", "destination": "moved"}
    upstream.script(*(calls("insert_edit_into_file", edit) for edit in edits), calls("move_file", moves), says("Done"))
    talk.send()
    assert (talk.root / "moved").read_text("utf-8").count("行") == 5
    assert sum(path.stat().st_size for path in (talk.service.paths.state / "chats").iterdir()) < 12_000
    talk.reopen()
    talk.service.submit(talk.conversation.undo(0)).result()
    assert (talk.root / "big").read_bytes() == text.encode() and not (talk.root / "moved").exists()


def test_a_chat_of_version_1_becomes_version_2_and_a_newer_one_is_left_alone(talk, upstream):
    def version(new=None):
        header = json.loads(file.read_bytes())
        file.write_text(json.dumps(header | {"version": new or header["version"]}))
        return header["version"]

    talk.send()
    (file,) = (talk.service.paths.state / "chats").glob("*.json")
    assert version(1) == 2
    talk.reopen()
    talk.conversation.session.may_write = True
    upstream.script(calls("create_file", {"path": "a", "content": "x"}), says("Done"))
    talk.send()
    keys = {key for line in file.with_suffix(".jsonl").read_bytes().split(b"\n")[1:] for key in json.loads(line)}
    assert "edits" in keys and "changes" not in keys  # Which 0.1.0 would take for whole files.
    assert version(3) == 2 and talk.service.agent.chats.headers() == []


def test_a_reported_cost_is_not_saved_where_0_1_0_would_fail_on_it(talk, upstream):
    usage = {"prompt_tokens": 5, "completion_tokens": 2, "cost": 0.5, "is_byok": False}
    upstream.script(Answer([chunk(content="Hi"), chunk("stop"), data({"choices": [], "usage": usage})]))
    talk.send()
    (file,) = (talk.service.paths.state / "chats").glob("*.jsonl")
    assert json.loads(file.read_bytes().splitlines()[-1])["usage"] == {"input": 5, "output": 2}
