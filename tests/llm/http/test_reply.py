"""Replies as servers write them, cut anywhere."""

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.http.reply import MOST_FRAMING, HttpReply

OK, CHUNKED, HI = b"HTTP/1.1 200 OK\r\n", b"Transfer-Encoding: chunked\r\n", b"2\r\nhi\r\n0\r\n\r\n"
SOUND = [
    OK + b"X-A: b \r\nContent-Length: 2\r\n\r\nhi",
    OK + b"X-A: b\r\n" + CHUNKED + b"\r\n1;note=x\r\nh\r\n1 \r\ni\r\n0\r\nX-A: trailer\r\n\r\n",
    OK + b"X-A: b\r\nContent-Length: 9\r\n" + CHUNKED + b"\r\n" + HI,
    b"HTTP/1.1 200\nX-A: b\nContent-Length: 2\n\nhi",
    b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nX-A: c\r\n\r\n" + OK + b"X-A: b\r\n" + CHUNKED + b"\r\n" + HI,
]


def fed(data, cuts=()):
    reply, ends = HttpReply(), sorted({cut % len(data) for cut in cuts} - {0})
    for start, end in zip([0, *ends], [*ends, None], strict=True):
        reply.feed(data[start:end])
    return reply


@given(st.sampled_from(SOUND), st.sampled_from([b"", b"x", *SOUND]), st.lists(st.integers(0, 300)))
def test_a_reply_reads_the_same_however_it_is_cut_and_whatever_follows(data, surplus, cuts):
    reply = fed(data + surplus, cuts)
    reply.raise_failure()
    assert (reply.status, httpx.Headers(reply.headers)["x-a"], reply.body) == (200, "b", b"hi")
    assert reply.is_over and reply.keeps_alive == (not surplus)


@pytest.mark.parametrize("data", SOUND)
def test_a_reply_that_ends_early_fails(data):
    for length in range(len(data)):
        reply = fed(data[:length])
        reply.feed_eof()
        with pytest.raises(httpx.RemoteProtocolError):
            reply.raise_failure()


@pytest.mark.parametrize(
    "begun",
    [OK + b"X-A: ", OK + CHUNKED + b"\r\n1;", OK + CHUNKED + b"\r\n0\r\nX-A: "],
    ids=["header", "note", "trailer"],
)
def test_only_a_body_may_be_endless(begun):
    reply = fed(begun + b"x" * MOST_FRAMING, range(0, MOST_FRAMING, 1000))
    with pytest.raises(httpx.RemoteProtocolError, match="too long"):
        reply.raise_failure()


def test_long_headers_and_many_small_chunks_are_not_endless():
    data = OK + b"X-A: " + b"x" * 60_000 + b"\r\n" + CHUNKED + b"\r\n" + b"1\r\nx\r\n" * 50_000 + b"0\r\n\r\n"
    reply = fed(data, range(0, len(data), 1000))
    assert reply.keeps_alive and len(reply.body) == 50_000


@pytest.mark.parametrize(
    "data", [b"SSH-2.0-OpenSSH\r\n", b"HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n", OK + b"a b\r\n"]
)
def test_what_is_not_a_reply_fails_at_once(data):
    with pytest.raises(httpx.RemoteProtocolError, match="not valid HTTP"):
        fed(data).raise_failure()
