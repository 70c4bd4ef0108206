import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.agent import chats
from addi_desktop.agent.chat import Chat, ChatEntry
from addi_desktop.agent.figures import figures_of
from addi_desktop.agent.history import tokens_held
from addi_desktop.config.types import Model, Price
from addi_desktop.errors import AddiError
from tests.support.upstream import calls, error, says


def resend(talk, turn, text, images=(), undo_first=False):
    talk.service.submit(talk.conversation.resend(turn, text, images, undo_first=undo_first)).result()
    return [message["content"] for message in talk.messages[1:]]


def texts(chat):
    return [entry.text for entry in chat.entries]


@pytest.fixture
def wrote(talk, upstream):
    """Two turns, at 0 and 4, which each rewrote the file a."""
    talk.put({"a": "0"})
    talk.conversation.session.may_write = True
    for content in "12":
        upstream.script(calls("write_file", {"path": "a", "content": content}), says("Done"))
        talk.send(f"Write {content}")
    return talk.root / "a"


def test_an_edit_keeps_the_earlier_version_with_all_that_followed_it(talk, upstream):
    upstream.script(*map(says, "ABCD"))
    talk.send("One")
    talk.send("Two")
    (sent,) = resend(talk, 0, "Uno")
    assert sent.startswith("<workspace") and sent.endswith("Uno")
    talk.reopen()
    assert texts(talk.chat) == ["Uno", "C"]
    talk.conversation.show(talk.chat.versions(0)[0])
    talk.service.agent.chats.save(talk.chat.header)
    talk.reopen()
    assert "Uno" not in str(talk.send("Three"))
    talk.reopen()
    assert texts(talk.chat) == ["One", "A", "Two", "B", "Three", "D"] and talk.chat.versions(2) == [2]


@given(st.lists(st.tuples(st.sampled_from(["send", "resend", "show"]), st.integers(0, 99)), max_size=20))
def test_whatever_is_done_every_version_can_be_shown_as_it_was(steps):
    chat, histories = Chat(), []
    for step, number in steps:
        turn = 2 * (number % (len(chat.entries) // 2)) if chat.entries else None
        if step == "show" and chat.log:
            chat.show(chat.versions(turn)[number % len(chat.versions(turn))])
        else:
            kept = texts(chat)[: turn if step == "resend" else None]
            chat.add(chat.placed(ChatEntry(role="user", text=f"q{len(chat.log)}"), len(kept)))
            chat.add(chat.placed(ChatEntry(role="assistant", text=f"a{len(chat.log)}")))
            assert texts(chat)[:-2] == kept
            histories.append(texts(chat))
        assert texts(chat.copy()) == texts(chat)
    for history in histories:
        for turn in range(0, len(history), 2):  # By the arrows alone.
            chat.show(next(line for line in chat.versions(turn) if chat.log[line].text == history[turn]))
        assert texts(chat)[: len(history)] == history


def test_a_new_version_does_not_start_out_shortened(talk, upstream):
    talk.put({"a": "word " * 200})
    talk.send("One")
    talk.chat.header.slimmed = talk.chat.header.trimmed = 2
    assert "removed to save room" not in resend(talk, 0, "@a")[0]


def test_undoing_first_takes_back_the_later_turns_too(talk, wrote):
    (sent,) = resend(talk, 0, "Anew", undo_first=True)
    assert wrote.read_text() == "0" and "undid" not in sent and "changed" not in sent
    talk.reopen()
    talk.conversation.show(0)
    assert talk.chat.standing(0) == [] and talk.send()[-1]["content"].count("undid your changes to: a") == 2
    assert "undid" not in talk.send()[-1]["content"]


def test_changes_that_are_kept_are_told_of_once_and_can_still_be_undone(talk, wrote):
    assert "has already changed: a]" in resend(talk, 4, "Anew")[-1] and wrote.read_text() == "2"
    assert "changed" not in talk.send()[-1]["content"]
    talk.conversation.show(4)
    talk.service.submit(talk.conversation.undo(4)).result()
    assert wrote.read_text() == "1" and talk.chat.standing(0) == [0]


@pytest.mark.parametrize(("content", "images", "cause"), [("mine", [], "later changes"), ("2", ["data:,"], "images")])
def test_if_it_cannot_be_both_undone_and_sent_then_neither_happens(talk, wrote, content, images, cause):
    wrote.write_text(content)
    before = list(talk.chat.log)
    with pytest.raises(AddiError, match=cause):
        resend(talk, 0, "Anew", images, undo_first=True)
    assert wrote.read_text() == content and talk.chat.entries == talk.chat.log == before


def test_a_line_that_a_full_disk_cut_short_does_not_shift_the_versions(talk, upstream, monkeypatch):
    def full(opening):
        with opening() as file:
            file.write(b'\n{"role":"us')
        raise OSError(28, os.strerror(28))

    talk.send("One")
    with monkeypatch.context() as patch, pytest.raises(AddiError):
        patch.setattr(chats, "patiently", full)
        talk.send("Two")
    talk.send("Three")
    resend(talk, 3, "Tres")
    talk.reopen()
    assert texts(talk.chat) == ["One", "Hello", "Two", "Tres", "Hello"]


def test_a_reply_names_the_model_that_really_answered_and_its_cost(talk, upstream):
    spare = Model(id="spare", price=Price(input=1000, output=2000, currency="CNY"))
    talk.service.home.save_models(talk.provider.id, [spare])
    talk.use(fallbacks=["spare"])
    upstream.script(error(404, "The model `other` does not exist"), calls("list_dir", {"path": "."}), says("Done"))
    talk.send()
    talk.reopen()
    model, tokens, seconds, cost = figures_of(talk.chat.answer(0)).split(" · ")
    assert (model, tokens, cost) == ("spare (Acme)", "22 tokens in, 14 out", "¥0.05") and seconds.endswith(" s")


def test_the_meter_goes_by_the_providers_count_and_by_the_shown_version(talk, upstream):
    upstream.script(says("x" * 4000), says("Short"))
    talk.send()
    assert 1011 <= tokens_held(talk.chat) < 1020
    resend(talk, 0, "Go")
    assert 11 < tokens_held(talk.chat) < 20 and tokens_held(Chat()) == 0
