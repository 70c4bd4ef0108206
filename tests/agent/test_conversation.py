import threading

import pytest

from addi_desktop.errors import AddiError
from tests.support.client import eventually
from tests.support.upstream import Answer, calls, says


@pytest.fixture
def act(talk, upstream):
    """Has the model run a command and write a file. Tells whether the command was asked about, and the file written."""

    def act():
        talk.asked.clear()
        talk.answers, file = ["chat"], talk.chat.header.workspace / "made"
        file.unlink(missing_ok=True)
        steps = calls("run_in_terminal", {"command": "whoami"}), calls("write_file", {"path": "made", "content": "x"})
        upstream.script(*steps, says("Done"))
        talk.send()
        return bool(talk.asked), file.exists()

    talk.conversation.session.may_write = True
    assert act() == (True, True)
    return act


def test_what_was_allowed_in_one_folder_is_not_allowed_in_the_next(talk, act, tmp_path_factory):
    talk.chat.header.pinned = talk.root / "made"
    talk.conversation.work_in(tmp_path_factory.mktemp("next"))
    assert (talk.conversation.session.may_write, talk.chat.header.pinned) == (False, None)
    assert act() == (True, False)
    talk.conversation.session.may_write = True
    assert act() == (False, True)


def test_that_also_holds_for_a_front_end_that_edits_the_header(talk, act, tmp_path_factory):
    talk.chat.header.workspace = tmp_path_factory.mktemp("next")
    assert act() == (True, False)


def test_choosing_the_same_folder_again_takes_nothing_back(talk, act):
    talk.conversation.work_in(talk.root / ".." / talk.root.name)
    assert act() == (False, True)


def test_a_chat_does_not_move_during_a_turn(talk, upstream):
    upstream.script(Answer([threading.Event()]))
    talk.start()
    eventually(lambda: upstream.requests)
    with pytest.raises(AddiError, match="Wait for the reply"):
        talk.conversation.work_in(None)
    talk.stop()
    assert talk.chat.header.workspace == talk.root
