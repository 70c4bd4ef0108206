import pytest
from PySide6.QtWidgets import QFileDialog

from addi_desktop.agent.chat import ChatEntry, Header
from addi_desktop.gui.chat.text_views import TextView
from tests.gui.chat.support import answered, confirm_candidate, say, shown, top_of


@pytest.fixture
def saved(service):
    """Asked for before `page`, it is there when the page opens."""

    def save(title, *texts):
        header = Header(model="m", title=title)
        for number, text in enumerate(texts):
            service.agent.chats.append(header, ChatEntry(role=("user", "assistant")[number % 2], text=text))
        return header

    edited = save("Travel", "Where to?", 'Try "ÉCOSSE" or 成都 (a+b)')
    service.agent.chats.append(edited, ChatEntry(role="user", text="Where else?", after=-1))
    save("Long", *(f"<{number}>\na\nb" for number in range(80)))
    return save("成都 food", "Hungry", "Noodles")


def titles(page):
    return [line.title for line in page.chats.list.lines]


def test_search_finds_titles_and_text_and_opens_the_version_with_it(saved, user, page):
    user.until(lambda: len(titles(page)) == 3)
    user.press(page.composer, "Ctrl+F")
    assert page.chats.search.hasFocus()
    for query, found in (("成都", ["成都 food", "Travel"]), ("assistant", []), ("FOOD noodles", ["成都 food"])):
        user.type("Search chats", query)
        user.until(lambda found=found: titles(page) == found)
    user.type("Search chats", '"écosse" (a+b')
    user.until(lambda: titles(page) == ["Travel"])
    assert "ÉCOSSE" in page.chats.list.lines[0].detail
    user.press(page.chats.search, "Return")
    user.until(lambda: "ÉCOSSE" in shown(page) and "1 / 2" in user.text())


def test_a_long_chat_opens_where_the_words_are_and_goes_on_at_its_end(saved, user, page):
    user.type("Search chats", "<31>")
    user.until(lambda: titles(page) == ["Long"])
    user.press(page.chats.search, "Return")
    user.until(lambda: "<28>" in shown(page) and "<38>" in shown(page))
    (view,) = (view for view in page.findChildren(TextView) if "<31>" in view.toPlainText())
    user.until(lambda: 0 <= top_of(view, page.transcript) < 40)
    assert "<79>" not in shown(page)
    say(user, "More")
    answered(user, page, "<79>\na\nb\nMore\nHello")


def test_a_new_title_outlasts_the_next_turn_and_an_input_methods_enter_does_not_save(user, page, service):
    say(user, "First")
    answered(user, page, "Hello")
    user.press(page.chats.list, "F2")
    user.type("Title", " ")
    user.click("Rename")
    user.sees("Enter a title")
    user.type("Title", "My ")
    confirm_candidate(user, user.find("Title"), "计划")
    user.qtbot.keySequence(user.find("Title"), "Return")
    user.until(lambda: titles(page) == ["My 计划"])
    say(user, "Second")
    answered(user, page, "Second\nHello")
    assert [header.title for header in service.agent.chats.headers()] == ["My 计划"]


def test_ctrl_p_opens_a_chat_and_it_is_exported(saved, user, page, tmp_path):
    (offer,) = (offer for offer in page.offers(page.context) if offer.title == saved.title)
    user.window.reveal("chat", offer.key)
    answered(user, page, "Noodles")
    next(item for item in user.find("More").menu().actions() if "Export" in item.text()).trigger()
    dialog = user.until(lambda: page.findChild(QFileDialog))
    dialog.setDirectory(str(tmp_path))
    dialog.accept()
    user.until((file := tmp_path / "成都 food.md").exists)
    assert file.read_text("utf-8") == "# 成都 food\n\n## You\n\nHungry\n\n## Assistant\n\nNoodles\n"
