import threading
from queue import Queue

import pytest
from scripted import ScriptedModel

from rosesql.errors import ModelError
from rosesql.models.base import Request
from rosesql.models.reading_ahead import reading_ahead
from rosesql.turn_control import check_stopped, stop_signal

PATIENCE = 30


def saying(text):
    return Request(({"role": "user", "content": text},))


def opening(text):
    return lambda model: saying(text)


class SlowReader(ScriptedModel):
    """Reads "endless" until it is stopped, and fails on "broken"."""

    def __init__(self, *replies):
        super().__init__(*replies)
        self.events = Queue()

    def read(self, opening):
        check_stopped()
        self.events.put(text := opening.messages[0]["content"])
        if text == "broken":
            raise ModelError("The runtime is down.")
        if text == "endless" and stop_signal().wait(PATIENCE):
            self.events.put("stopped")

    def close(self):
        self.events.put("closed")

    def next(self):
        return self.events.get(timeout=PATIENCE)


@pytest.fixture
def busy():
    reader = SlowReader("a reply")
    model = reading_ahead(reader)
    model.read_ahead(opening("endless"))
    assert reader.next() == "endless"
    return reader, model


def test_a_request_ends_the_reading_and_the_next_turn_takes_it_up(busy):
    reader, model = busy
    assert model.complete(saying("a question")) == "a reply"
    assert reader.next() == "stopped"
    model.read_ahead(opening("next"))
    assert reader.next() == "next"


def test_a_later_turn_replaces_what_is_being_read(busy):
    reader, model = busy
    model.read_ahead(opening("newer"))
    assert {reader.next(), reader.next()} == {"stopped", "newer"}


def test_the_runtime_is_closed_only_after_the_reading_and_none_follows(busy):
    reader, model = busy
    model.close()
    model.read_ahead(opening("too late"))
    model.close()
    assert list(reader.events.queue) == ["stopped", "closed", "closed"]


def test_nothing_is_read_while_another_conversation_waits_for_the_model():
    class Interrupted(SlowReader):
        def complete(self, request):
            model.read_ahead(lambda model: asked_for_an_opening.set() or saying(""))
            return "a reply"

    asked_for_an_opening = threading.Event()
    model = reading_ahead(Interrupted())
    model.complete(saying("a question"))
    model.close()
    assert not asked_for_an_opening.is_set()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_fault_while_reading_ahead_costs_nothing():
    model = reading_ahead(reader := SlowReader("a reply"))
    model.read_ahead(opening("broken"))
    assert reader.next() == "broken"
    assert model.complete(saying("a question")) == "a reply"
    model.close()


def test_a_server_is_sent_nothing_ahead():
    assert reading_ahead(server := ScriptedModel()) is server
