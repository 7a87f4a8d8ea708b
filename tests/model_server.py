"""A stand-in model server on loopback, which replies as the scripted model does."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripted import REPLIES, question_in, reply_to

HELD = "What is the highest stipend?"
"""The server does not reply to this question until `free` is set."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200 if self.path == "/v1/models" else 404, {"data": [{"id": "stand-in"}]})

    def do_POST(self):
        server = self.server
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        server.requests.append(messages)
        if question_in(messages) == HELD:
            server.asked.release()
            server.free.wait()
        try:
            reply = server.replies.pop(0) if server.replies else reply_to(messages, server.table)
        except AssertionError as unknown:
            self._send(400, {"error": str(unknown)})
        else:
            self._send(200, {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]})

    def _send(self, status, body):
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.table, self.requests = [], dict(REPLIES), []
        self.asked = threading.Semaphore(0)
        self.free = threading.Event()

    def wait_until_asked(self):
        assert self.asked.acquire(timeout=60), "the model was never asked"


@contextmanager
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.free.set()
            server.shutdown()
