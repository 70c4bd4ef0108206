import httpx

from addi_desktop.llm.http import pool
from tests.support import sockets

BODY = bytes(range(256)) * 8192


def client(proxy=None, timeout=20):
    return httpx.AsyncClient(transport=pool.Pool(proxy), trust_env=False, timeout=timeout)


def whole(body):
    return sockets.STREAM_HEAD + sockets.framed(body) + sockets.END


def sending(data, then=None):
    """An `answer` for the server."""

    async def answer(_request, writer):
        writer.write(data)
        if then:
            then(writer)

    return answer
