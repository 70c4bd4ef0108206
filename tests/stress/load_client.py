"""Clients that read, dawdle or hang up, and judge what they get."""

import asyncio
import random
import re
from typing import NamedTuple

import orjson

from tests.stress.load_provider import BROKEN, SOUND, UNREADABLE, words
from tests.support import sockets
from tests.support.client import EDITOR, request
from tests.support.streams import STREAMS
from tests.support.systems import SLOWDOWN

HABITS = {"reads": 70, "reads slowly": 10, "hangs up": 17, "hangs up while sending": 3}
#: A request that takes longer than this has hung.
SECONDS = 60 * SLOWDOWN
_TOOLS = [{"type": "function", "function": {"name": "read"}}]


class Job(NamedTuple):
    number: int
    kind: str
    habit: str
    wire: str
    streams: bool
    from_editor: bool


def jobs(numbers):
    """Every kind comes at least once. A job depends on its number alone, so a failure can be repeated."""
    kinds = SOUND | BROKEN
    for index, number in enumerate(numbers):
        chance = random.Random(number)
        [kind], [habit] = (chance.choices([*table], [*table.values()]) for table in (kinds, HABITS))
        if index < len(kinds):
            kind, habit = [*kinds][index], "reads"
        yield Job(number, kind, habit, chance.choice([*STREAMS]), chance.random() < 0.8, chance.random() < 0.5)


class Client:
    """Keeps its connection from one request to the next."""

    def __init__(self, port, token):
        self._port, self._headers = port, {"authorization": f"Bearer {token}"}
        self._reader = self._writer = None

    async def do(self, job):
        """How the request ended. Anything wrong raises."""
        if not self._writer:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        body = request(f"@@{job.kind} {job.number}@@", model=job.wire, stream=job.streams, tools=_TOOLS)
        headers = self._headers | (EDITOR if job.from_editor else {})
        data = sockets.post(self._port, "/v1/chat/completions", headers, orjson.dumps(body))
        chance, reply = random.Random(-job.number), sockets.response()
        self._writer.write(data[: chance.randrange(len(data))] if job.habit == "hangs up while sending" else data)
        hangs_up = job.habit.startswith("hangs up")
        try:
            async with asyncio.timeout(chance.choice((0, 0.002, 0.02, 0.3)) * chance.random() if hangs_up else SECONDS):
                while not reply.is_complete:
                    await reply.read_some(self._reader, 100_000)
                    if job.habit == "reads slowly":
                        await asyncio.sleep(0.05)
                    elif hangs_up and job.kind == "long":
                        await asyncio.sleep(SECONDS)
        except TimeoutError:
            assert hangs_up, "it never ended"
        finally:
            if not reply.is_complete:
                self.close()
        assert set(re.findall(rb"\br(\d+)-\d", reply.body)) <= {b"%d" % job.number}, "it got another's words"
        return _judge(job, reply) if reply.is_complete else "hung up"

    def close(self):
        if self._writer:
            self._writer.transport.abort()
            self._writer = None


def _judge(job, reply):
    body, right = reply.body, b"".join(words(job.number, job.kind)).decode()
    if job.streams and reply.status == 200:
        assert body.endswith(b"data: [DONE]\n\n"), "the stream has no end"
        payloads = [orjson.loads(line[6:]) for line in body.split(b"\n") if line.startswith(b"data: {")]
    else:
        payloads = [orjson.loads(body)]
    choices = [choice for payload in payloads for choice in payload.get("choices", ())]
    text = "".join(choice.get("delta", choice.get("message")).get("content", "") for choice in choices)
    error = payloads[-1].get("error")
    if error and job.from_editor:
        text = text.partition("\n\n[Addi: this reply broke off.")[0]
    if job.kind in SOUND:
        assert not error, error
        assert (text, choices[-1]["finish_reason"]) == (right, "stop"), f"a wrong answer: {text[:100]}"
        return "right answer"
    assert error and right.startswith(text), f"no error, or wrong text before it: {body[-300:]}"
    assert error["code"] != "internal" and job.wire in error["message"], f"it does not name the provider: {error}"
    assert job.kind not in UNREADABLE or error["code"] == "unreadable", f"it names another cause: {error}"
    return f"error: {error['code']}"
