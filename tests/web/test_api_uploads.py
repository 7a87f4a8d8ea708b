"""Uploaded files: kept with their conversations, within limits, and gone without a trace."""

import io
import json
import os
import threading
from concurrent.futures import Future
from contextlib import closing
from http.client import HTTPConnection

import httpx
import openpyxl
import pyarrow.parquet
import pytest
from api_client import ANN, SALES, Api, holds, refusal
from scripted import ScriptedModel
from serving import served

import rosesql
from rosesql.home import home
from rosesql.turn_control import stop_signal
from rosesql.web import responses

TOTAL = "What is the total amount?"
UNREADABLE = {"a.xlsx": SALES, "b.parquet": SALES, "c.json": b"{", "d.csv": b""}
BAD_NAMES = [
    "",
    "../sales.csv",
    "..\\sales.csv",
    "/sales.csv",
    "https://site.example/sales.csv",
    ".csv",
    "sales.csv\0.exe",
    "nul.csv",
    "sales",
    "sales.sqlite",
    "sales.duckdb",
    "sales.csv.glossary",
    "é" * 200 + ".csv",
]


def traces():
    folders = [home() / name for name in ("files", "index")] + list(home().glob("uploads/*"))
    return sorted(path for folder in folders for path in folder.glob("*"))


def test_an_upload_and_its_conversation_survive_a_restart():
    with served(None, ScriptedModel()) as url, Api(url) as api:
        source = api.upload("my: sales.csv", b"region;amount\nNorth;1,500\n", decimal="comma")
        chat = api.start(source.json()["id"])
        assert (source.status_code, api.ask(chat, TOTAL)["rows"]) == (201, [[1.5]])
    with served(None, ScriptedModel()) as url, Api(url) as api:
        assert api.ok("GET", "/sources")[1] == source.json()
        assert api.ok("GET", "/conversations")[0]["source"] == source.json()["id"]
        assert api.ask(chat, "And the average amount?")["rows"] == [[1.5]]


def test_a_workbook_in_chunks_and_a_report_on_another_upload(api):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "sales"
    for row in (["region", "amount"], ["East", 4], ["West", 5]):
        book.active.append(row)
    book.save(data)
    chunks = iter([data.getvalue()[:100], data.getvalue()[100:]])
    first, second = api.upload("sales.xlsx", chunks).json()["id"], api.upload().json()["id"]
    chat = api.start(first)
    assert api.ask(chat, TOTAL)["rows"] == [[9]]
    assert api.save_report("total", chat).json()["source"] == first
    assert api.ok("POST", "/reports/total/run", {"source": second})["rows"] == [[47]]


@pytest.mark.parametrize("tokens", [[], [ANN]])
def test_deleting_an_upload_deletes_what_was_made_from_it(start, tokens):
    api = start(tokens=tokens)[0] if tokens else start()
    source = api.upload().json()["id"]
    chat = api.start(source)
    assert api.ask(chat, "What is the total amount in Northmarch?")["rows"] == [[15]]
    api.ok("POST", f"{chat}/turns/0/confirm")
    api.ok("DELETE", f"/sources/{source}")
    assert (refusal(api.get(chat))[0], traces()) == (404, [])
    assert not [path for path in home().glob("examples/*") if b"Northmarch" in path.read_bytes()]
    assert [api.delete(f"/sources/{each}").status_code for each in (source, "main")] == [404, 400]


def test_a_report_reads_the_next_upload_with_its_options_and_leaves_no_copy(api):
    sales = b"region,amount\nNorth,1.250\nSouth,5.500\n"
    first, second = (
        api.upload(content=sales, **o).json()["id"] for o in ({"decimal": "comma"}, {})
    )
    api.act(chat := api.start(first), type="sql", sql="SELECT SUM(amount) FROM sales")
    api.save_report("total", chat)
    assert api.ok("POST", "/reports/total/run", {"source": second})["rows"] == [[6750]]
    for source in (first, second):
        api.ok("DELETE", f"/sources/{source}")
    assert traces() == []


def test_what_cannot_be_read_is_refused_and_leaves_nothing(api):
    for name in BAD_NAMES:
        assert refusal(api.upload(name))[0] == 400, name
    for name, content in UNREADABLE.items():
        status, sentence = refusal(api.upload(name, content))
        assert (status, name in sentence) == (400, True)
    for reading in ({"encoding": "hex"}, {"encoding": "idna"}, {"header_row": -1}, {"path": "x"}):
        assert refusal(api.upload(content=SALES + b"\xff,1", **reading))[0] == 400, reading
    assert refusal(api.post("/sources?name=a.csv", files={"file": SALES}))[0] == 415
    assert (traces(), len(api.ok("GET", "/sources"))) == ([], 1)


def test_an_upload_that_is_cut_off_leaves_nothing():
    def cut_off():
        yield SALES
        raise InterruptedError

    with served(None, ScriptedModel()) as url, Api(url) as api:
        with pytest.raises((InterruptedError, httpx.TransportError)):
            api.upload(content=cut_off())
        assert len(api.ok("GET", "/sources")) == 1
    assert traces() == []


def test_the_size_and_the_number_of_uploads_are_limited(start):
    api = start(upload_bytes=2**21, uploads=1)
    for content in (SALES * 2**17, iter([SALES * 2**10] * 2**7)):
        status, sentence = refusal(api.upload(content=content))
        assert (status, "over 2 MiB" in sentence, traces()) == (413, True, [])
    assert api.upload().status_code == 201
    status, sentence = refusal(api.upload())
    assert (status, "Delete one" in sentence) == (413, True)


def test_sql_on_an_upload_reads_no_other_file(api, tmp_path):
    (other := tmp_path / "other.csv").write_text("word\nUnshared\n")
    chat = api.start(api.upload().json()["id"])
    for sql in (
        f"SELECT * FROM '{other}'",
        f"SELECT * FROM read_csv('{other}')",
        f"SELECT * FROM sales, read_text('{other}')",
        f"SELECT * FROM glob('{tmp_path}/*')",
        f"COPY sales TO '{tmp_path}/copy.csv'",
        "SELECT path FROM duckdb_databases()",
        "SELECT path FROM duckdb_databases",
        "SELECT file FROM pragma_database_list",
    ):
        turn = api.act(chat, type="sql", sql=sql)
        assert turn["kind"] in ("refused", "error"), turn
    assert list(tmp_path.iterdir()) == [other]


def test_a_damaged_newer_or_abandoned_upload_hides_no_other():
    with served(None, ScriptedModel()) as url, Api(url) as api:
        good, lost, newer, abandoned = (api.upload().json()["id"] for _ in range(4))
        for source in (good, lost):
            api.start(source)
    root = home() / "uploads" / "local"
    (root / lost / "data" / "sales.csv").unlink()
    record = root / newer / "upload.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 99}))
    (root / abandoned / "upload.json").unlink()
    os.utime(root / abandoned, (0, 0))
    with served(None, ScriptedModel()) as url, Api(url) as api:
        assert [each["source"] for each in api.ok("GET", "/conversations")] == [lost, good]
        assert "sales.csv cannot be read" in refusal(api.get(f"/sources/{lost}/schema"))[1]
        api.ok("DELETE", f"/sources/{lost}")
    assert {folder.name for folder in root.iterdir()} == {good, newer}


def sent(api, name, content=SALES, **more):
    return api.post("/files", params={"name": name}, content=content).json() | more


def test_a_change_that_fails_leaves_the_data_set_as_it_was(start):
    api = start(upload_bytes=3 * len(SALES), files=4)
    source = api.upload().json()
    route, own = f"/sources/{source['id']}/files", {"name": "sales.csv"}
    for status, files in (
        (400, lambda: [own, sent(api, "b.xlsx")]),
        (400, lambda: [own, sent(api, "SALES.csv")]),
        (400, lambda: [sent(api, "b.csv", continues="sales.csv"), own]),
        (400, lambda: [sent(api, "b.csv") | {"name": "../b.csv"}]),
        (400, lambda: [own | {"sheets": {"": {"header_row": -1}}}]),
        (400, lambda: [own | {"sheets": {"": {"types": {"\ud800": "text"}}}}]),
        (400, lambda: [own | {"reading": {"unknown": 1}}]),
        (404, lambda: [{"name": "../upload.json"}]),
        (404, lambda: [own | {"file": ".."}]),
        (413, lambda: [own, *(sent(api, f"{letter}.csv") for letter in "abc")]),
        (413, lambda: [own] * 5),
    ):
        body, kind = json.dumps({"files": files()}), {"Content-Type": "application/json"}
        assert refusal(api.put(route, content=body, headers=kind))[0] == status, body
    assert api.ok("GET", "/sources")[1] == source
    assert api.ask(api.start(source["id"]), TOTAL)["rows"] == [[47]]
    assert len(list(home().glob("uploads/local/waiting/*"))) <= 4


def test_a_replaced_file_keeps_its_conversation_but_not_its_options_or_its_copy(api):
    old = b"region,amount\nNorthmarch,1.250\n"
    source = api.upload(content=old, decimal="comma").json()["id"]
    assert api.ask(chat := api.start(source), TOTAL)["rows"] == [[1250]]
    new = sent(api, "sales.csv", b"region,amount\nWest,2.500\n")
    holds(responses.Source, api.ok("PUT", f"/sources/{source}/files", {"files": [new]}))
    assert api.act(chat, type="revisit", after=0)["rows"] == [[2.5]]
    assert not [p for p in home().rglob("*") if p.is_file() and b"Northmarch" in p.read_bytes()]


def test_kept_answers_go_with_their_last_conversation(api):
    source = api.ok("POST", "/sources/files", {"files": [sent(api, "sales.csv")]})["id"]
    api.ask(chat := api.start(source), TOTAL)
    api.ok("DELETE", f"/sources/{source}?keep_answers=true")
    kept = holds(responses.Conversation, api.ok("GET", chat))
    assert (kept.deleted_source, kept.turns[0].rows) == ("sales.csv", [[47]])
    assert (
        "was deleted" in refusal(api.post(f"{chat}/turns", json={"type": "ask", "text": TOTAL}))[1]
    )
    assert not list(home().rglob("*.csv"))
    api.ok("DELETE", chat)
    assert [path.name for path in traces()] == ["waiting"]


def test_each_format_is_previewed(api):
    parquet, workbook, book = io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
    pyarrow.parquet.write_table(pyarrow.table({"amount": [4, 5]}), parquet)
    for row in (["amount"], [4], [5]):
        book.active.append(row)
    book.save(workbook)
    contents = {"a.parquet": parquet.getvalue(), "a.xlsx": workbook.getvalue()}
    for name, content in (contents | {"a.jsonl": b'{"amount": 4}\n{"amount": 5}'}).items():
        preview = api.ok("POST", "/files/preview", {"file": sent(api, name, content)})
        [table] = holds(responses.Preview, preview).tables
        assert [line.cells for line in table.lines if line.kind == "record"] == [["4"], ["5"]]


def test_a_client_that_leaves_stops_the_reading(monkeypatch):
    began, stopped = threading.Event(), Future()

    def connect_once_stopped(*arguments, **options):
        began.set()
        stopped.set_result(stop_signal().wait(60))
        return rosesql.connect(*arguments, **options)

    monkeypatch.setattr("rosesql.web.server.connect", connect_once_stopped)
    with served(None, ScriptedModel()) as url, Api(url) as api:
        body = json.dumps({"files": [sent(api, "sales.csv")]})
        with closing(HTTPConnection(url.removeprefix("http://"))) as client:
            client.request(
                "POST", "/api/v1/sources/files", body, {"Content-Type": "application/json"}
            )
            assert began.wait(60)
        assert stopped.result(90)
    assert not list(home().rglob("upload.json"))
