"""The least that a proxy on uvicorn and httpx can do: it parses the request and each chunk, and writes them anew."""

import sys

import httpx
import orjson
import uvicorn

http = httpx.AsyncClient(trust_env=False, timeout=60, limits=httpx.Limits(max_keepalive_connections=16))


async def app(_scope, receive, send):
    body, more = bytearray(), True
    while more:
        message = await receive()
        body, more = body + message["body"], message.get("more_body")
    content = orjson.dumps(orjson.loads(body))
    async with http.stream("POST", f"{sys.argv[2]}/chat/completions", content=content) as response:
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                data = b"data: %b\n\n" % orjson.dumps(orjson.loads(line[6:]))
                await send({"type": "http.response.body", "body": data, "more_body": True})
    await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), lifespan="off", log_level="error", timeout_keep_alive=600)
