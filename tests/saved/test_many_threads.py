import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from saved_support import SHOP, act, ask, opened
from scratch import scratch_database

from rosesql import database as database_module
from rosesql.errors import CancelledError
from rosesql.models.endpoint import Endpoint
from rosesql.turn_control import controlled

COUNTRIES = ["Norway", "Peru", "Chile"]
ENDLESS = "SELECT sum(a.n + b.n + c.n + d.n + e.n) FROM t AS a, t AS b, t AS c, t AS d, t AS e"


def test_twenty_clients_share_one_database_that_is_read_once(make_database, monkeypatch):
    built, linker = [], database_module.Linker
    monkeypatch.setattr(
        database_module, "Linker", lambda *a, **k: built.append(1) or linker(*a, **k)
    )
    together = threading.Barrier(20)

    def talk(client):
        chat, country = library.create(), COUNTRIES[client % 3]
        together.wait(60)
        ask(chat, f"How many customers are in {country}?")
        ask(chat, "What are their names?")
        act(chat, "sql", sql=f"SELECT {client} FROM regions LIMIT 1")
        return [turn.to_dict()["rows"] for turn in library.open(chat.id).turns()]

    with opened(make_database(SHOP)) as library, ThreadPoolExecutor(20) as pool:
        results = list(pool.map(talk, range(20)))
    names = [[["Ann Lee"], ["Bo O'Neil"]], [["Ann Lee"], ["Ed Fox"]], [["Di Moss"]]]
    assert results == [[[[len(names[n % 3])]], names[n % 3], [[n]]] for n in range(20)]
    assert built == [1]


def test_turns_of_one_conversation_follow_each_other(library):
    chat = library.create()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: ask(library.open(chat.id), "List the products"), range(8)))
    assert [turn.to_dict()["parent"] for turn in chat.turns()] == [None, *range(7)]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres"])
def test_stop_ends_one_query_and_no_other(engine):
    with scratch_database(engine) as data:
        rows = ", ".join(f"({n})" for n in range(500))
        data.execute("CREATE TABLE t (n INTEGER)", f"INSERT INTO t VALUES {rows}")
        with opened(data.url, timeout=100) as library, ThreadPoolExecutor(2) as pool:
            chats, stops = [library.create() for _ in range(3)], [threading.Event() for _ in "ab"]
            running = threading.Semaphore(0)

            def progress(step):
                if step == "Running the query":
                    running.release()

            first, second = (
                pool.submit(chat.act, {"type": "sql", "sql": ENDLESS}, progress, stop)
                for chat, stop in zip(chats, stops, strict=False)
            )
            try:
                assert all(running.acquire(timeout=60) for _ in stops)
                assert act(chats[2], "sql", sql="SELECT count(*) FROM t")["rows"] == [[500]]
                stops[0].set()
                assert isinstance(first.exception(60), CancelledError)
                assert act(chats[0], "sql", sql="SELECT max(n) FROM t")["number"] == 0
                assert not second.done()
            finally:
                for stop in stops:
                    stop.set()
            assert isinstance(second.exception(60), CancelledError)


def test_stop_hangs_up_on_the_model_for_that_turn_alone():
    def post(stop):
        with controlled(steps.append, stop):
            return endpoint.post("/", {})

    steps, stops, calls, peers = [], [threading.Event(), threading.Event()], [], []
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(2) as pool:
        endpoint = Endpoint(f"http://127.0.0.1:{server.getsockname()[1]}")
        for stop in stops:
            calls.append(pool.submit(post, stop))
            peers.append(server.accept()[0])
        with peers[0], peers[1]:
            stops[0].set()
            assert isinstance(calls[0].exception(60), CancelledError)
            peers[0].settimeout(60)
            while peers[0].recv(4096):
                pass
            peers[1].sendall(b'HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n{"a": 1}')
            assert calls[1].result(60) == {"a": 1}
    assert steps == ["Asking the model"] * 2


def test_progress_names_the_steps_that_ran(library):
    chat, steps = library.create(), []
    chat.act({"type": "ask", "text": "How many customers are in Germany?"}, steps.append)
    chat.act({"type": "remove", "at": "filters/0"}, steps.append)
    assert steps == [
        *("Reading the tables", "Reading the question"),
        *("Trying: The number of customers where country is 'Germany'.", "Checking the answer"),
        *("Running the query", "Checking the answer"),
    ]
