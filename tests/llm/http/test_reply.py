"""Replies as servers write them, cut anywhere."""

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.http.reply import MOST_FRAMING, HttpReply, Unreadable

OK, CHUNKED, HI = b"HTTP/1.1 200 OK\r\n", b"Transfer-Encoding: chunked\r\n", b"2\r\nhi\r\n0\r\n\r\n"
SOUND = [
    OK + b"X-A: b \r\nContent-Length: 2\r\n\r\nhi",
    OK + b"X-A: b\r\n" + CHUNKED + b"\r\n1;note=x\r\nh\r\n1 \r\ni\r\n0\r\nX-A: trailer\r\n\r\n",
    OK + b"X-A: b\r\nContent-Length: 9\r\n" + CHUNKED + b"\r\n" + HI,
    OK + b"Content-Length: 2\r\nX-A: b\r\ncontent-length:2 \r\nX-Content-Length: 2\r\n\r\nhi",
    OK + b"Content-Length: 2, 2\r\nX-A: b\r\n\r\nhi",
    OK + b"X-Folded: a\r\n c\r\n\td\r\nX-A: b\r\nContent-Length:\r\n 2\r\n\r\nhi",
    OK + "X-Odd: a\x01\x7f中\r\nX-A: b\r\nContent-Length: 2\r\n\r\nhi".encode(),
    b"HTTP/1.2 200 OK\r\nUpgrade: h2,h2c\r\nConnection: Upgrade\r\nX-A: b\r\nContent-Length: 2\r\n\r\nhi",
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
        with pytest.raises(httpx.RemoteProtocolError, match="closed the connection"):
            reply.raise_failure()


def test_a_body_that_looks_like_headers_is_left_alone():
    body = b"Content-Length: 40\r\n" * 2
    assert fed(OK + body + b"\r\n" + body).body == body


@pytest.mark.parametrize(
    "begun",
    [OK + b"X-A: ", OK + CHUNKED + b"\r\n1;", OK + CHUNKED + b"\r\n0\r\nX-A: "],
    ids=["header", "note", "trailer"],
)
def test_only_a_body_may_be_endless(begun):
    reply = fed(begun + b"x" * MOST_FRAMING, range(0, MOST_FRAMING, 1000))
    with pytest.raises(Unreadable, match="too long"):
        reply.raise_failure()


def test_long_headers_and_many_small_chunks_are_not_endless():
    data = OK + b"X-A: " + b"x" * 60_000 + b"\r\n" + CHUNKED + b"\r\n" + b"1\r\nx\r\n" * 50_000 + b"0\r\n\r\n"
    reply = fed(data, range(0, len(data), 1000))
    assert reply.keeps_alive and len(reply.body) == 50_000


@pytest.mark.parametrize(
    "data",
    [
        b"SSH-2.0-OpenSSH\r\n",
        b"\x15\3\1",
        b"HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n",
        OK + b"a b\r\n",
        OK + b"Content-Length: 2\r\nContent-Length: 22\r\n",
        OK + b"Content-Length: 2, 22\r\n",
    ],
)
def test_what_is_not_a_reply_fails_at_once(data):
    with pytest.raises(Unreadable, match="not valid HTTP"):
        fed(data).raise_failure()
