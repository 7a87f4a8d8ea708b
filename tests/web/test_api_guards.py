"""Who may call the server, and what it says to requests that it cannot use."""

import pytest
from api_client import ANN, BOB, SALES, Api, refusal
from model_server import HELD

from rosesql.errors import InputError
from rosesql.home import home
from rosesql.models import load_model
from rosesql.web.server import listen
from rosesql.web.shared_model import SharedModel
from rosesql.web.tokens import Tokens, read_tokens

JSON = {"Content-Type": "application/json"}
HEADERS = [
    ({"Host": "localhost:9"}, 200),
    ({"Host": "[::1]:9"}, 200),
    ({"Host": "localhost", "Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
    ({"Host": "site.example"}, 403),
    ({"Host": "localhost.site.example"}, 403),
    ({"Host": "127.0.0.1.site.example:80"}, 403),
    ({"Host": "localhost:80@site.example"}, 403),
    ({"Origin": "http://site.example"}, 403),
    ({"Origin": "null"}, 403),
    ({"Host": "localhost:8", "Origin": "http://localhost:9"}, 403),
    ({"Sec-Fetch-Site": "cross-site"}, 403),
    ({"Sec-Fetch-Site": "same-site"}, 403),
]
ODD_BODIES = [
    b"",
    b"{",
    b"\xff\xfe\xfd",
    b"null",
    b"[]",
    b"[" * 100_000 + b"]" * 100_000,
    b'{"\\ud800": 1}',
    b'{"type": "\\ud800"}',
    b'{"type": ["ask"]}',
    b'{"type": "ask"}',
    b'{"type": "ask", "text": 7}',
    b'{"type": "ask", "text": "a\\u0000b"}',
    b'{"type": "ask", "text": "a\\ud800b"}',
    b'{"type": "ask", "text": "a", "path": "b"}',
    b'{"type": "choose", "option": -1}',
    b'{"type": "choose", "option": true}',
    b'{"type": "choose", "option": NaN}',
    b'{"type": "choose", "option": ' + b"9" * 30 + b"}",
    b'{"type": "choose", "option": ' + b"9" * 9000 + b"}",
    b'{"type": "revisit", "after": 99}',
    b'{"type": "point", "row": 99, "column": 99}',
    b'{"type": "edit", "at": "filters/' + b"9" * 9000 + b'"}',
    b'{"title": "\\udfff"}',
    b'{"source": "\\u0000"}',
    b'{"kind": "bar", "x": 99, "y": [99]}',
    b'{"values": {"country": 1e999}}',
    b'{"values": {"country": [[1]]}}',
    b'{"values": {"\\ud800": 1}}',
    b'{"name": "../kept", "conversation": "x", "turn": 0}',
]
ODD_ADDRESSES = [
    "/nothing",
    "/conversations/%00",
    "/conversations/%ED%A0%80",
    "/sources/%00/schema",
    "/sources/%2E%2E/starters",
    "CHAT/turns",
    "CHAT/turns/1/rows",
    "CHAT/turns/-1/rows",
    f"CHAT/turns/{'9' * 5000}/rows",
    "CHAT/turns/0/rows?row=99",
    "CHAT/turns/0/rows?row=x",
    "CHAT/turns/0/export?format=../x",
]


def test_host_and_origin_are_checked(api):
    assert [(sent, api.get("/sources", headers=sent).status_code) for sent, _ in HEADERS] == HEADERS
    assert refusal(api.get(api.url, headers={"Host": "site.example"}))[0] == 403
    assert api.get(api.url, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_every_reply_has_the_policy_and_nothing_else_is_served(api):
    for path, status in {
        "/": 200,
        "/api/v1/sources": 200,
        "/docs": 404,
        "/redoc": 404,
        "/static/%2E%2E/app.py": 404,
        "/static/%00": 404,
    }.items():
        response = api.get(api.url + path)
        assert response.status_code == status
        assert response.headers["content-security-policy"].startswith("default-src 'none';")
        assert response.headers["x-content-type-options"] == "nosniff"


def test_a_body_must_be_declared_as_json(api):
    for headers in ({}, {"Content-Type": "text/plain"}):
        assert refusal(api.post("/conversations", content=b"{}", headers=headers))[0] == 415


def test_odd_input_gets_a_short_sentence_and_changes_nothing(api):
    chat = api.start()
    api.ask(chat, "How many customers are in Germany?")
    api.save_report("kept", chat)
    before = api.ok("GET", chat), api.ok("GET", "/conversations")
    routes = [
        *(
            ("POST", p)
            for p in (f"{chat}/turns", "/conversations", "/reports", "/reports/kept/run")
        ),
        ("PATCH", chat),
        ("PUT", f"{chat}/turns/0/chart"),
    ]
    replies = [api.request(*to, content=body, headers=JSON) for to in routes for body in ODD_BODIES]
    replies += [api.get(path.replace("CHAT", chat)) for path in ODD_ADDRESSES]
    for reply in replies:
        assert reply.is_client_error, (reply.url, reply.request.content[:80], reply.text[:200])
        assert 20 < len(refusal(reply)[1]) < 300
    assert (api.ok("GET", chat), api.ok("GET", "/conversations")) == before


def test_a_mistake_is_named_by_its_field(api):
    reply = api.post(f"{api.start()}/turns", json={"type": "edit", "at": "a", "values": [[1]]})
    assert refusal(reply) == (400, "Check edit.values.0: input should be a valid string.")


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(api):
    body = b" " * (2**20 + 1)
    for content in (body, iter([body])):
        reply = api.post("/conversations", content=content, headers=JSON)
        assert refusal(reply) == (413, "The request is over 1 MiB. Send less.")


def test_another_address_needs_tokens():
    for host in ("0.0.0.0", "::", "", "site.example"):
        with pytest.raises(InputError, match="--tokens"):
            listen(host, 0, Tokens())


def test_tokens_come_from_a_file_or_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("ROSESQL_TOKENS", f"{ANN}, {BOB}")
    assert read_tokens(None).owner_of(f"Bearer {BOB}")
    (file := tmp_path / "tokens").write_text(f"# The team\n{ANN}  # Ann\n\n")
    owners = [read_tokens(file).owner_of(f"Bearer {token}") for token in (ANN, BOB)]
    assert [bool(owner) for owner in owners] == [True, False]
    for text, words in {"hunter2": "Token 1 is not 24", "# none": "no token"}.items():
        file.write_text(text)
        with pytest.raises(InputError, match=words) as raised:
            read_tokens(file)
        assert text not in str(raised.value)
    with pytest.raises(InputError, match="Cannot read") as raised:
        read_tokens(tmp_path / ANN)
    assert ANN not in str(raised.value)


def test_the_api_needs_a_token_and_the_page_does_not(start):
    (ann,) = start(tokens=[ANN])
    with Api(ann.url) as stranger:
        for value in (b"", b"Bearer", f"Bearer {BOB}", f"Basic {ANN}", f"Bearer {ANN}x", b"B \xff"):
            reply = stranger.get("/sources", headers={"Authorization": value})
            assert (refusal(reply)[0], reply.headers["www-authenticate"]) == (401, "Bearer")
        assert stranger.upload().status_code == 401
        assert stranger.get(ann.url).status_code == 200
    assert ann.get("/sources", headers={"Host": "data.example"}).status_code == 200


def test_what_one_token_has_is_not_found_by_another(start):
    ann, bob = start(tokens=[ANN, BOB])
    chat, source = ann.start(), ann.upload().json()["id"]
    ann.ask(chat, "How many customers are in Germany?")
    ann.save_report("mine", chat)
    replies = [
        *(bob.get(chat + tail) for tail in ("", "/turns/0/export", "/turns/0/rows")),
        *(bob.post(chat + tail) for tail in ("/stop", "/turns/0/confirm")),
        *(bob.get(f"/sources/{source}/{tail}") for tail in ("schema", "starters")),
        *(bob.delete(path) for path in (chat, f"/sources/{source}", "/reports/mine")),
        bob.post(f"{chat}/turns", json={"type": "ask", "text": "And in France?"}),
        *(bob.post(f"{at}/typing", json={"text": "And "}) for at in (chat, f"/sources/{source}")),
        bob.patch(chat, json={"title": "Mine now"}),
        bob.put(f"{chat}/turns/0/chart", json={"kind": "table"}),
        bob.post("/conversations", json={"source": source}),
        bob.post("/reports/mine/run", json={}),
        bob.save_report("copy", chat),
    ]
    assert {refusal(reply)[0] for reply in replies} == {404}
    lists = ("/sources", "/conversations", "/reports")
    assert [[len(each.ok("GET", path)) for path in lists] for each in (ann, bob)] == [
        [2, 1, 1],
        [1, 0, 0],
    ]
    stored = [bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in home().rglob("*")]
    assert not any(ANN.encode() in each for each in stored)


def test_a_confirmed_answer_or_a_metric_does_not_reach_another_token(start):
    ann, bob = start(tokens=[ANN, BOB])
    chat, vague = ann.start(), "Who is the best employee?"
    ann.ask(chat, vague)
    ann.act(chat, type="choose", option=1)
    assert ann.ok("POST", f"{chat}/turns/1/confirm") == {"saved": True, "question": vague}
    assert [each.ask(each.start(), vague)["kind"] for each in (ann, bob)] == ["answer", "clarify"]
    [own], theirs = (each.ok("GET", "/sources/main/confirmed") for each in (ann, bob))
    assert (own["question"], own["kind"], theirs) == (vague, "own", [])
    assert bob.delete(f"/sources/main/confirmed/{own['id']}").status_code == 404
    assert ann.delete(f"/sources/main/confirmed/{own['id']}").status_code == 204
    assert ann.ask(ann.start(), vague)["kind"] == "clarify"
    assert "headroom" in ann.ask(chat, "headroom is price minus cost")["message"]
    assert ann.ask(chat, "save it to the glossary")["kind"] == "refused"
    assert not list(home().rglob("*.glossary"))


def test_clients_with_tokens_are_not_shown_the_servers_folders(start, make_database, tmp_path):
    path = make_database("CREATE TABLE staff (salary INT); INSERT INTO staff VALUES (2)")
    model = SharedModel(lambda: load_model(tmp_path / "absent.gguf"))
    (ann,) = start(path, model, tokens=[ANN])
    chat = ann.start()
    ann.act(chat, type="sql", sql="SELECT count(*) FROM staff")
    assert "no model at absent.gguf" in ann.ask(chat, HELD)["message"]
    ann.save_report("kept", chat)
    (report,) = home().rglob("kept.toml")
    report.with_stem("damaged").write_text("[")
    replies = [ann.get(chat), ann.get("/reports"), ann.post("/reports/damaged/run", json={})]
    replies += [ann.upload(f"sales.{ending}", SALES) for ending in ("parquet", "xlsx", "json")]
    listing = {"type": "sql", "sql": "SELECT * FROM pragma_database_list"}
    replies.append(ann.post(f"{chat}/turns", json=listing))
    path.unlink()
    replies += [ann.get(chat), ann.get(f"{chat}/turns/0/export"), ann.get("/sources/main/schema")]
    assert [reply.text for reply in replies if str(tmp_path.parent) in reply.text] == []


def test_a_hide_that_is_added_while_serving_holds_at_once(start, make_database):
    path = make_database("CREATE TABLE staff (name, pin); INSERT INTO staff VALUES ('a', 'secret')")
    api = start(path)
    chat = api.start()
    assert api.act(chat, type="sql", sql="SELECT pin FROM staff")["rows"]
    path.with_suffix(".sqlite.glossary").write_text("hide staff.pin")
    assert api.act(chat, type="sql", sql="SELECT pin FROM staff")["kind"] == "error"
    for route in (chat, f"{chat}/turns/0/export?format=csv"):
        assert "secret" not in api.get(route).text
