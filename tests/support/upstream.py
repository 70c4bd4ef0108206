"""A provider on loopback whose answers the test scripts."""

import json
import select
import socket
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    """A request as it arrived. Header names are in lower case."""

    method: str
    path: str
    headers: dict
    raw: bytes
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def body(self):
        return json.loads(self.raw)


@dataclass
class Answer:
    """Each part is bytes to send, seconds to pause, an event to wait for, or `CUT`."""

    parts: Iterable
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "text/event-stream"})


CUT = object()


def as_json(value, status=200, **headers):
    return Answer([json.dumps(value).encode()], status, {"content-type": "application/json", **headers})


def error(status, message, **fields):
    return as_json({"error": {"message": message, **fields}}, status)


def data(value):
    return f"data: {json.dumps(value)}\n\n".encode()


def chunk(finish=None, **delta):
    return data({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})


def ending(reason="stop", prompt=11, completion=7):
    usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
    return [chunk(reason), data({"choices": [], "usage": usage}), b"data: [DONE]\n\n"]


def says(*pieces):
    return Answer([*(chunk(content=piece) for piece in pieces), *ending()])


def calls(name, arguments, call_id="call_0"):
    call = {
        "index": 0,
        "id": call_id,
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return Answer([chunk(tool_calls=[call]), *ending("tool_calls")])


def refuse(upstream, condition, words, status=400):
    """Has the provider refuse the bodies that meet the condition, and say "fine" to the others."""
    upstream.answer = lambda seen: error(status, words) if condition(seen.body) else says("fine")


class Upstream(ThreadingHTTPServer):
    """`answer` takes a `Seen` and returns an `Answer`."""

    request_queue_size = 256

    def __init__(self, answer=lambda seen: says("Hello")):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *answers):
        """Gives these answers in turn, and the last one from then on."""
        queue = list(answers)
        self.answer = lambda seen: queue.pop(0) if len(queue) > 1 else queue[0]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # Addi hangs up on purpose.
            super().handle_error(request, client_address)

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = Seen(self.command, self.path, {name.lower(): value for name, value in self.headers.items()}, raw)
        self.server.requests.append(seen)
        answer = self.server.answer(seen)
        try:
            self.send_response(answer.status)
            for name, value in {**answer.headers, "transfer-encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            for part in answer.parts:
                if part is CUT:
                    self.close_connection = True
                    return
                if isinstance(part, bytes):
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part) if part else b"")
                else:
                    self._pause(part)
            self.wfile.write(b"0\r\n\r\n")
        except OSError:
            self.close_connection = True
            seen.hung_up.set()

    do_GET = do_POST

    def _pause(self, part):
        event, seconds = (part, 30) if isinstance(part, threading.Event) else (threading.Event(), part)
        deadline = time.monotonic() + seconds
        while not event.is_set() and (left := deadline - time.monotonic()) > 0:
            readable = select.select([self.connection], [], [], min(left, 0.01))[0]
            if readable and not self.connection.recv(1, socket.MSG_PEEK):
                raise ConnectionResetError

    def log_message(self, *arguments):
        pass
