"""The real `rosesql serve`, in a process of its own."""

import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from itertools import product
from pathlib import Path
from subprocess import PIPE

import pytest
from api_client import ANN, Api, last
from model_server import HELD

from rosesql.web.server import listen
from rosesql.web.tokens import Tokens

SERVE = [sys.executable, "-m", "rosesql", "serve"]


@pytest.fixture
def serve(stack, slow):
    def serve(port=0, token=None):
        command = [*SERVE, "--port", str(port), "--model", slow.url]
        environment = os.environ | {"ROSESQL_TOKENS": token or ""}
        process = subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=environment)
        stack.enter_context(process)
        stack.callback(process.kill)
        address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
        assert address, process.stderr.read()
        return process, stack.enter_context(Api(address[0], token))

    return serve


def test_every_finished_turn_is_there_after_a_kill_in_mid_turn(serve, slow):
    process, api = serve()
    chat, on_upload = api.start(), api.start(api.upload().json()["id"])
    finished = [api.ask(chat, text) for text in ("How many customers are in Germany?", "And USA?")]
    total = api.ask(on_upload, "What is the total amount?")
    with api.streaming(chat, type="ask", text=HELD):
        slow.wait_until_asked()
        process.kill()
        process.wait()
    _, api = serve(api.base_url.port)
    assert api.ok("GET", chat)["turns"] == finished
    assert api.ok("GET", on_upload)["turns"] == [total]
    assert len(api.ask(chat, "What are their names?")["rows"]) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_turns_and_ends_quietly(serve, slow, ending):
    process, api = serve(token=ANN)
    with api.streaming(api.start(), type="ask", text=HELD) as events:
        slow.wait_until_asked()
        process.send_signal(ending)
        assert last(events) == ("stopped", {})
    assert process.communicate(timeout=60) == ("", "Model: stand-in\n")
    assert process.returncode == 0


def test_replies_do_not_wait_for_a_delayed_ack():
    with listen("127.0.0.1", 0, Tokens()) as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_busy_port_is_one_line(slow):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [*SERVE, "--port", str(port), "--model", slow.url]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    expected = f"Port {port} is in use. Choose another with --port.\n"
    assert (done.returncode, done.stderr) == (1, expected)


@pytest.mark.parametrize(("command", "module", "extra"), [("serve", "fastapi", "web"), ["mcp"] * 3])
def test_a_missing_extra_is_named(command, module, extra):
    program = f"import sys; sys.modules['{module}'] = None; from rosesql.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, command], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert f'pip install "rosesql[{extra}]"' in done.stderr


def test_twenty_clients_lose_no_turn(slow):
    benchmark = Path(__file__).parents[2] / "benchmarks" / "many_clients.py"
    defined = runpy.run_path(benchmark)
    for city, (question, sql) in product(defined["CITIES"], defined["DIALOGUE"].items()):
        # A follow-up learns its city only from the state in the prompt.
        own = sql.replace(":city", f"'{city}'")
        follows = sql.replace("WHERE city = :city", "{where}")
        slow.table[question.format(city=city)] = own if "{city}" in question else follows
    command = [sys.executable, benchmark, "--model", slow.url]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "100 right, 0 misread, 0 lost, 0 mixed up" in done.stdout, done.stderr
    assert done.returncode == 0
