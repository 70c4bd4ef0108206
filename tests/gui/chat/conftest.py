import pytest

from addi_desktop.config.types import Capabilities, Model
from tests.support.client import add_provider


@pytest.fixture
def page(user, service, upstream, tmp_path):
    add_provider(service.home, upstream.url, Model(id="m", capabilities=Capabilities(image_input=True)), "blind")
    page = user.window.open("chat")
    page.setup.work_in(tmp_path)
    return page
