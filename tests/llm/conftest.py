from functools import partial

import httpx
import pytest

from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider
from tests.support.strict import editor


class Proxy:
    """A service whose routes are called in this process, which is much quicker than opening and closing a port."""

    def __init__(self):
        self._service = Service(Paths.find())

    def __getattr__(self, name):
        return getattr(self._service, name)

    def post(self, route, **options):
        async def post():
            state, transport = self.home.state.value, httpx.ASGITransport(self._app)
            headers = {"authorization": f"Bearer {state.token}"}
            async with httpx.AsyncClient(transport=transport, base_url=state.url, headers=headers) as client:
                return await client.post(route, **options)

        return self.submit(post()).result()

    def restart(self):
        self.stop()
        self.__init__()


@pytest.fixture
def proxy():
    proxy = Proxy()
    yield proxy
    proxy.stop()


@pytest.fixture
def ask(proxy):
    """Sends a request as VS Code does, and reads the reply as strictly."""
    return partial(editor.ask, proxy)


@pytest.fixture
def acme(proxy, upstream):
    """A generic provider with the model `m`."""
    return add_provider(proxy.home, upstream.url)


@pytest.fixture
def learned(proxy):
    return lambda model="m": {
        lesson.quirk: lesson.value for lesson in proxy.home.state.value.learned(*proxy.home.find(model))
    }
