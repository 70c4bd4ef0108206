"""A provider with known limits and abilities, which refuses what it cannot do in a real provider's words."""

import base64
import zlib

from tests.support.upstream import Answer, as_json, calls, chunk, ending, error

NAMES = {(255, 0, 0): "Red", (0, 160, 0): "Green", (0, 0, 255): "Blue", (255, 255, 0): "Yellow"}
RANGE = "Invalid max_tokens value, the valid range of max_tokens is [1, {N}]"


class Fake:
    """`on` overrides the answer to one kind of probe: tools, image, thinking or plain."""

    def __init__(self, limit=8192, refusal=RANGE, listed=None, routes=None, **on):
        self.limit, self.refusal, self.on = limit, refusal, on
        self.routes = {"/v1/models": {"data": [{"id": "m", **(listed or {})}]}, **(routes or {})}
        self.billed, self.asked = 0, []

    def __call__(self, seen):
        if not seen.path.endswith("/chat/completions"):
            return as_json(self.routes[seen.path]) if seen.path in self.routes else error(404, "Not Found")
        body = seen.body
        content, asked = body["messages"][0]["content"], body.get("max_tokens", body.get("max_completion_tokens"))
        self.asked.append(asked)
        if self.limit and asked > self.limit:
            return error(400, self.refusal.format(N=self.limit, M=asked, X=self.limit + 1, T=asked + 1))
        kind = "tools" if "tools" in body else "image" if b"image_url" in seen.raw else "plain"
        kind = "thinking" if "reasoning_effort" in body else kind
        if override := self.on.get(kind):
            return override(body) if callable(override) else override
        if kind == "tools":
            self.billed += 100
            return calls("get_weather", {"city": "Paris"})
        words = [f"{n} " for n in range(1, 31)] if "Count" in content else ["OK"]
        words = [colour_of(content[1]["image_url"]["url"])] if kind == "image" else words
        prompt = len(seen.raw) // 10 + (200 if kind == "image" else 0)
        self.billed += prompt + 2 * len(words)
        return Answer([*(chunk(content=word) for word in words), *ending("stop", prompt, 2 * len(words))])


def colour_of(url):
    data = base64.b64decode(url.removeprefix("data:image/png;base64,"), validate=True)
    return NAMES[tuple(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :])[1:4])]
