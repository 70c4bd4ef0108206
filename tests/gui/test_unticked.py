import pytest
from PySide6.QtCore import Qt

from addi_desktop.config.unticked import unticked
from tests.support.catalog import know
from tests.support.client import add_provider, stored_by_0_1_0

OFFER = "The catalogue knows of vision or thinking"


@pytest.fixture
def home(service, user):
    know(service.home)
    add_provider(service.home, "https://relay.example.com/v1", stored_by_0_1_0("m"))
    user.sees(OFFER)
    return service.home


def abilities(home):
    facts = home.knowledge.facts(*home.find("m"))
    return facts.vision, facts.thinking


def test_some_of_the_offer_is_accepted(user, home):
    user.click("Review…")
    user.click("Cancel")
    assert len(unticked(home)) == 2
    user.click("Review…")
    user.until(lambda: user.find("Tick none"))
    user.front.list.topLevelItem(1).setCheckState(0, Qt.CheckState.Unchecked)
    user.click("Save")
    user.until(lambda: user.front is user.window and OFFER not in user.text())
    assert (abilities(home), unticked(home)) == ((True, False), [])


def test_dismissing_the_offer_declines_it_for_good(user, home):
    user.click("Dismiss")
    user.until(lambda: OFFER not in user.text())
    assert (abilities(home), unticked(home)) == ((False, False), [])
