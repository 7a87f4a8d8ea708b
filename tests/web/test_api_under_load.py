"""Turns that wait for the model, and everything that must go on meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor

from api_client import ANN, BOB, last, refusal
from model_server import HELD
from scripted import ScriptedModel

from rosesql.errors import ModelError
from rosesql.web.shared_model import SharedModel

SLOW = {"type": "ask", "text": HELD}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n"


def test_reads_and_clicks_go_on_while_the_model_works(start, slow):
    api = start(model=slow.model, questions_at_once=1)
    busy, other = api.start(), api.start()
    with api.streaming(busy, **SLOW) as events:
        slow.wait_until_asked()
        assert [api.ok("GET", chat)["running"] for chat in (busy, other)] == [True, False]
        assert len(api.ok("GET", "/conversations")) == 2
        assert api.act(other, type="sql", sql="SELECT COUNT(*) FROM orders")["rows"] == [[12]]
        slow.free.set()
        assert last(events)[1]["rows"] == [[168000]]
    assert not api.ok("GET", busy)["running"]


def test_stop_ends_running_and_waiting_turns_of_that_conversation_only(start, slow):
    api = start(model=slow.model, questions_at_once=2)
    stopped, spared, queued = api.start(), api.start(), api.start()
    with (
        api.streaming(stopped, **SLOW) as running,
        api.streaming(stopped, **SLOW) as next_in_line,
        api.streaming(spared, **SLOW) as going_on,
        api.streaming(queued, **SLOW) as without_a_thread,
    ):
        slow.wait_until_asked()
        for chat in (queued, stopped):
            assert api.ok("POST", f"{chat}/stop") == {"stopped": True}
        for events in (running, next_in_line, without_a_thread):
            assert last(events) == ("stopped", {})
        slow.free.set()
        assert last(going_on)[0] == "turn"
    assert api.ok("GET", stopped)["turns"] == []
    assert api.ok("POST", f"{stopped}/stop") == {"stopped": False}


def test_a_stopped_turn_with_no_stream_is_a_conflict(start, slow):
    api = start(model=slow.model)
    chat = api.start()
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(api.post, f"{chat}/turns", json=SLOW)
        slow.wait_until_asked()
        api.ok("POST", f"{chat}/stop")
        assert refusal(asking.result())[0] == 409


def test_deleting_a_conversation_or_an_upload_stops_its_query(api):
    source = api.upload().json()["id"]
    on_main, on_upload = api.start(), api.start(source)
    for chat, doomed in ((on_main, on_main), (on_upload, f"/sources/{source}")):
        with api.streaming(chat, type="sql", sql=ENDLESS) as events:
            api.ok("DELETE", doomed)
            assert last(events) == ("stopped", {})


def test_a_client_that_leaves_keeps_its_turn(start, slow):
    api = start(model=slow.model)
    chat = api.start()
    with api.streaming(chat, **SLOW):
        slow.wait_until_asked()
    assert api.ok("GET", chat)["running"]
    slow.free.set()
    assert api.ask(chat, "How many orders are there?")["number"] == 1
    assert api.ok("GET", chat)["turns"][0]["rows"] == [[168000]]


def test_a_full_queue_refuses_its_owner_only_and_drains(start, slow):
    ann, bob = start(model=slow.model, tokens=[ANN, BOB], queue=2)
    chat = ann.start()
    with ann.streaming(chat, **SLOW), ann.streaming(chat, **SLOW) as second:
        for reply in (ann.post(f"{chat}/turns", json=SLOW), ann.upload()):
            assert (refusal(reply)[0], reply.headers["retry-after"]) == (429, "5")
        assert bob.ask(bob.start(), "How many orders are there?")["rows"] == [[12]]
        slow.free.set()
        assert last(second)[1]["number"] == 1
    assert ann.ask(chat, "How many orders are there?")["number"] == 2


def test_clients_that_share_a_conversation_lose_no_turn(api):
    chat = api.start()

    def take(number):
        return api.act(chat, type="sql", sql=f"SELECT id FROM orders WHERE id = {number}")

    with ThreadPoolExecutor(12) as pool:
        turns = list(pool.map(take, range(1, 13)))
    assert [turn["rows"] for turn in turns] == [[[number]] for number in range(1, 13)]
    assert api.ok("GET", chat)["turns"] == sorted(turns, key=lambda turn: turn["number"])


def test_a_model_that_is_loading_or_failed_costs_only_the_turns_that_need_it(start):
    may_load = threading.Event()
    outcomes = [ModelError("No memory."), ScriptedModel()]

    def load():
        may_load.wait()
        if isinstance(outcomes[0], Exception):
            raise outcomes[0]
        return outcomes[0]

    api = start(model=SharedModel(load))
    chat = api.start()
    with api.streaming(chat, **SLOW) as events:
        assert ("progress", {"message": "Loading the model"}) in events
        assert api.act(api.start(), type="sql", sql="SELECT count(*) FROM orders")["rows"] == [[12]]
        api.ok("POST", f"{chat}/stop")
        assert last(events) == ("stopped", {})
    may_load.set()
    assert api.ask(chat, HELD)["message"] == "No memory."
    del outcomes[0]
    assert api.ask(chat, HELD)["rows"] == [[168000]]
