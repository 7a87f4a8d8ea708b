"""A stand-in model server on loopback that can be held in mid-turn. It knows one synonym."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NEEDS_MODEL = "What is the highest stipend?"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send({"data": [{"id": "smollm-stand-in"}]} if self.path == "/v1/models" else {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.release()
        self.server.free.wait()
        content = "salary" if "Synonym of" in body["messages"][-1]["content"] else "yes"
        self._send({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})

    def _send(self, body):
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class SlowModel(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked = threading.Semaphore(0)
        self.free = threading.Event()

    def wait_until_asked(self):
        assert self.asked.acquire(timeout=60), "the model was never asked"


@contextmanager
def slow_model():
    """It answers nothing until `free` is set."""
    with SlowModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.free.set()
            server.shutdown()
