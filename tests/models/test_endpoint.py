"""Faults on the way to a server, and what must never leave by that way."""

import socket
import traceback
from contextlib import closing

import pytest
from stand_ins import SQL, Router

from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.base import Request
from rosesql.models.endpoint import Endpoint

ASK = Request(({"role": "user", "content": "Names?"},))
KEY = "sk-not-a-real-key"
DONE = (200, {"done": True})


@pytest.fixture
def post(serve, waits):
    """Posts to a server that gives these replies in turn."""

    def send(*replies):
        queue = list(replies)
        with closing(Endpoint(serve(lambda call: queue.pop(0)).url)) as endpoint:
            return endpoint.post("/", {})

    return send


@pytest.mark.parametrize("fault", [(408, {}), (429, {}), (500, {}), (503, b"busy"), None])
def test_a_passing_fault_is_retried_with_growing_waits(post, waits, fault):
    assert post(fault, fault, fault, DONE) == {"done": True}
    assert 0.25 <= waits[0] <= 0.5 <= waits[1] <= 1 <= waits[2] <= 2


def test_retries_end(post, waits):
    with pytest.raises(ModelError, match=r"429: Slow down\. It is busy"):
        post(*[(429, {"error": "Slow down."})] * 4)
    assert len(waits) == 3


@pytest.mark.parametrize(("header", "wait"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0)])
def test_retry_after_is_honoured(post, waits, header, wait):
    post((429, {}, {"Retry-After": header}), DONE)
    assert waits == [wait]


@pytest.mark.parametrize("header", ["soon", "-1", "²"])
def test_a_retry_after_that_makes_no_sense_is_ignored(post, waits, header):
    post((429, {}, {"Retry-After": header}), DONE)
    assert 0.25 <= waits[0] <= 0.5


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ((400, {"message": "bad\nfield"}), "bad field. See its log"),
        ((400, {"error": "context canceled"}), "See its log"),
        ((401, b"<html>"), "Unauthorized. Set ROSESQL_API_KEY"),
        ((402, {"error": {"message": "x" * 9999}}), "credit is spent"),
        ((404, {"error": None}), "Check the URL"),
        ((429, {}, {"Retry-After": "3600"}), "try again later"),
    ],
)
def test_a_final_no_is_one_line_and_is_not_retried(post, waits, reply, advice):
    with pytest.raises(ModelError, match=advice) as raised:
        post(reply)
    assert not isinstance(raised.value, UnfinishedError)
    assert "\n" not in str(raised.value)
    assert len(str(raised.value)) < 400
    assert waits == []


def test_a_server_that_is_down(load):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"at http://{address} does not answer. Start it"):
            load(f"http://user:{KEY}@{address}/v1?key={KEY}")


@pytest.mark.parametrize("url", ["http://", "http://localhost:port", "http://localhost:99999"])
def test_a_url_that_is_not_valid(load, url):
    with pytest.raises(ModelError, match="Write http://HOST:PORT"):
        load(url)


def test_the_key_is_sent_and_never_shown(serve, load, monkeypatch):
    def locked(call):
        given = call.headers["Authorization"]
        return Router()(call) if given == f"Bearer {KEY}" else (401, {"error": f"Bad key {given}"})

    url = serve(locked).url
    monkeypatch.setenv("ROSESQL_API_KEY", f"{KEY}\n")
    assert load(url).complete(ASK) == SQL
    for wrong in (f"{KEY}-old", f"{KEY}\nsecond line", f"{KEY}é"):
        monkeypatch.setenv("ROSESQL_API_KEY", wrong)
        with pytest.raises(ModelError, match="ROSESQL_API_KEY") as raised:
            load(url)
        assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_redirect_is_not_followed(serve, load):
    elsewhere = serve(Router())
    server = serve(lambda call: (307, {}, {"Location": elsewhere.url + call.path}))
    with pytest.raises(ModelError, match="Redirects are not followed"):
        load(server.url, "any").complete(ASK)
    assert elsewhere.calls == []


@pytest.mark.parametrize("host", ["127.0.0.1", "LOCALHOST", "0.0.0.0"])
def test_a_proxy_never_sees_a_local_conversation(serve, load, monkeypatch, host):
    proxy = serve(Router())
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, proxy.url)
    monkeypatch.setenv("no_proxy", "")
    assert load(f"http://{host}:{serve(Router()).server_port}").complete(ASK) == SQL
    assert proxy.calls == []
