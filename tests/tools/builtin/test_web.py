"""Only the test's own loopback server is ever contacted."""

import pytest

from addi_desktop.errors import AddiError
from addi_desktop.tools.builtin import web
from tests.support.upstream import Answer

PAGE = """<html><head><meta charset="gbk"><script>x()</script></head><body><nav>Menu</nav>
<main><h1>标题</h1><p>See <a href="next">more</a>.</p><pre>a_b = 1</pre></main><footer>Legal</footer></body></html>"""


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_local_and_private_addresses_are_not_public(address):
    assert not web.is_public(address)


def test_public_addresses_are():
    assert all(map(web.is_public, ("93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822")))


async def test_behind_a_fake_ip_proxy_only_public_names_pass_and_only_over_https(monkeypatch):
    async def addresses_of(_host):
        return ["fc00::5", "198.18.0.5"]

    monkeypatch.setattr(web, "addresses_of", addresses_of)
    assert await web.public_addresses("docs.example.org", "https") == ["198.18.0.5"]
    with pytest.raises(AddiError, match="only its https pages"):
        await web.public_addresses("docs.example.org", "http")
    for host in ("198.18.0.5", "198.18.0.0x5", "router", "nas.local", "nas.lan.", "a.home.arpa"):
        with pytest.raises(AddiError, match="local or private"):
            await web.public_addresses(host, "https")


@pytest.fixture
def site(bench, upstream, monkeypatch):
    """`*.test` are the mock, which passes as public. `inner.test` has a second address, which does not."""

    async def addresses_of(host):
        return ["127.0.0.1", "127.0.0.2"] if host == "inner.test" else ["127.0.0.1"]

    monkeypatch.setattr(web, "addresses_of", addresses_of)
    monkeypatch.setattr(web, "is_public", lambda address: address == "127.0.0.1")
    bench.agrees = True
    return f"http://site.test:{upstream.server_port}"


async def test_loopback_is_refused_even_when_approved(bench, upstream):
    bench.agrees = True
    for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]"):
        assert "private" in await bench.fails("fetch_webpage", url=f"http://{host}:{upstream.server_port}/")
    for url in ("file:///a", "http://", "http://a:b@site.test/"):
        assert "not an http" in await bench.fails("fetch_webpage", url=url)
    assert upstream.requests == []


async def test_the_main_text_comes_as_markdown_once_approved(bench, upstream, site):
    upstream.script(Answer([PAGE.encode("gbk")], 200, {"content-type": "text/html"}))
    bench.agrees = False
    assert "approval" in await bench.fails("fetch_webpage", url=site) and not upstream.requests
    bench.agrees = True
    text = await bench.ok("fetch_webpage", url=f"{site}/docs/")
    assert text.endswith(f"\n\n# 标题\n\nSee [more]({site}/docs/next).\n\n```\na_b = 1\n```")
    assert upstream.requests[0].headers["host"] == site.removeprefix("http://")


async def test_a_sloppy_page_is_still_read(bench, upstream, site):
    upstream.script(Answer([b'<a href="//[">x</a>' + b"<font>word " * 2000], 200, {"content-type": "text/html"}))
    assert (await bench.ok("fetch_webpage", url=site)).count("word") == 2000


async def test_each_redirect_is_checked_and_a_new_host_asked_about(bench, upstream, site):
    hops = ("/same", site.replace("site", "other"), site.replace("site", "inner"))
    upstream.script(*(Answer([], 302, {"location": location}) for location in hops))
    assert "inner.test is a local or private" in await bench.fails("fetch_webpage", url=site)
    assert len(upstream.requests) == 3
    assert [approval.scopes for approval in bench.asked] == [("site.test",), ("other.test",), ("inner.test",)]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer([], 404, {}), "404"),
        (Answer([], 302, {"location": "/"}), "redirects more than"),
        (Answer([], 302, {"location": "file:///a"}), "file:///a"),
        (Answer([b"x"], 200, {"content-type": "image/png"}), "not text"),
        (Answer([b"x" * 2**20] * 6, 200, {"content-type": "text/plain"}), "5 MB"),
    ],
)
async def test_failures_name_their_cause(bench, upstream, site, answer, cause):
    upstream.script(answer)
    assert cause in await bench.fails("fetch_webpage", url=site)
