"""The command runs as a real process, against a scripted model server on loopback."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "COLUMNS", "LINES", "TTY_COMPATIBLE", "ROSESQL_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def rosesql():
    def run(*arguments, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "rosesql", *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=120,
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    return run


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200 if self.path == "/v1/models" else 404, {"data": [{"id": "stand-in"}]})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.replies.pop(0) if self.server.replies else 400
        if reply is None:
            self.server.hanging.set()
            self.server.closing.wait()
        elif isinstance(reply, int):
            self._send(reply, {"error": "scripted failure"})
        else:
            self._send(200, {"choices": [{"message": {"content": reply}}]})

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model(monkeypatch):
    """Each of its `replies` is text, an HTTP status to fail with, or None never to answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.hanging, server.closing = [], threading.Event(), threading.Event()
        # With these the model writes each query, once, whatever the reasoning could do alone.
        server.flags = ("--decoding", "free", "--effort", "low")
        monkeypatch.setenv("ROSESQL_MODEL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
