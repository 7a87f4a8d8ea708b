import json
import threading
import time
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from rosesql.models import load_model


class _Handler(BaseHTTPRequestHandler):
    def _respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = SimpleNamespace(
            method=self.command, path=self.path, headers=self.headers, body=json.loads(sent or "{}")
        )
        self.server.calls.append(call)
        if (reply := self.server.answer(call)) is None:
            return
        status, body, *extra = reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(*extra)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = _respond

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Serves `answer(call)`, which gives (status, body[, headers]), or None to hang up."""
    with ExitStack() as stack:

        def start(answer):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.answer, server.calls = answer, []
            server.url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def load():
    """`load_model`, with each model closed after the test."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(closing(load_model(*arguments)))


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the test asked for, none of which is taken. A driver's threads sleep on."""
    asked, sleep, own = [], time.sleep, threading.current_thread()

    def pause(seconds):
        (asked.append if threading.current_thread() is own else sleep)(seconds)

    monkeypatch.setattr(time, "sleep", pause)
    return asked
