import asyncio

import pytest

from addi_desktop.server import stream


@pytest.fixture(autouse=True)
def all_is_one_burst(monkeypatch):
    monkeypatch.setattr(stream, "BURST_SECONDS", 1.0)


class Connection:
    def __init__(self):
        self.writes, self.has_room = [], asyncio.Event()
        self.has_room.set()

    async def __call__(self, message):
        await self.has_room.wait()
        if "body" in message:
            self.writes.append((message["body"], message["more_body"]))


async def test_the_first_piece_leaves_at_once_and_the_rest_at_the_next_wait():
    box = stream.Outbox(connection := Connection())
    for piece in (b"a", b"b", b"c"):
        await box.write(piece)
    assert connection.writes == [(b"a", True)]
    await asyncio.sleep(0)
    await box.write(b"d")
    await box.close(b"e")
    await asyncio.sleep(0)
    assert connection.writes == [(b"a", True), (b"bc", True), (b"de", False)]


async def test_a_client_that_does_not_read_holds_up_the_writer_and_loses_nothing():
    box, pieces, taken = stream.Outbox(connection := Connection()), [bytes([n]) * 10_000 for n in range(100)], []

    async def write():
        for piece in pieces:
            await box.write(piece)
            if not taken:
                connection.has_room.clear()
            taken.append(piece)
            await asyncio.sleep(0)
        await box.close()

    task = asyncio.create_task(write())
    await asyncio.sleep(0.02)
    assert len(taken) < 10
    connection.has_room.set()
    await task
    assert b"".join(data for data, _ in connection.writes) == b"".join(pieces)
