import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from mongo_data import administrator, scratch, url_of
from servers import PASSWORD

from rosesql.errors import CancelledError, DeadlineError, InputError, RefusedError, SourceError
from rosesql.sources import open_source
from rosesql.sources.base import BATCH_ROWS
from rosesql.turn_control import controlled

ROWS = BATCH_ROWS + 5
ENDLESS = "SELECT COUNT(*) FROM numbers a, numbers b, numbers c WHERE a.id + b.id + c.id < 0"
SCRIPT = {"body": "function() { return 1 }", "args": [], "lang": "js"}
REFUSED = [
    {"$out": "copy"},
    {"$merge": "copy"},
    {"$currentOp": {}},
    {"$limit": 1, "$out": "copy"},
    {"$match": {"$where": "true"}},
    {"$set": {"x": {"$add": [{"$function": SCRIPT}]}}},
    {"$group": {"_id": 1, "x": {"$accumulator": {}}}},
    {"$unionWith": "system.views"},
    {"$unionWith": {"db": "other", "coll": "numbers"}},
    {"$lookup": {"from": {"db": "other", "coll": "numbers"}, "pipeline": [], "as": "x"}},
    {"$graphLookup": {"from": "unlisted"}},
]
NESTINGS = [
    lambda stage: stage,
    lambda stage: {"$facet": {"x": [stage]}},
    lambda stage: {"$lookup": {"from": "numbers", "pipeline": [stage], "as": "x"}},
    lambda stage: {"$unionWith": {"coll": "numbers", "pipeline": [{"$facet": {"x": [stage]}}]}},
]


@pytest.fixture(scope="module")
def database():
    return scratch(numbers=[{"_id": number} for number in range(ROWS)])


@pytest.fixture(scope="module")
def source(database):
    with closing(open_source(url_of(database), 60)) as opened:
        yield opened


def running(database):
    mine = {"ns": f"{database.name}.numbers", "appName": "rosesql"}
    return list(administrator().admin.aggregate([{"$currentOp": {}}, {"$match": mine}]))


@pytest.mark.parametrize("nest", NESTINGS)
@pytest.mark.parametrize("stage", REFUSED, ids=str)
def test_only_reading_stages_on_listed_collections_are_run(source, stage, nest):
    stages = json.dumps([nest(stage), {"$project": {"x": 1}}])
    with pytest.raises(RefusedError):
        source.execute(f"db.numbers.aggregate({stages})", 1, 1)


@pytest.mark.parametrize(
    "text", ["db.numbers.drop()", "db.unlisted.aggregate([])", "db.numbers.aggregate([f()])"]
)
def test_only_a_call_of_aggregate_is_run(source, text):
    with pytest.raises(RefusedError):
        source.execute(text, 1, 1)


def test_sql_that_writes_is_refused(source):
    with pytest.raises(RefusedError):
        source.run("DELETE FROM numbers", 1)


@pytest.mark.parametrize("text", ["$where", "$$ROOT", 'ObjectId("1")', '"}, {"$out": "x', "\\\n"])
def test_a_value_stays_a_value(source, text):
    sql = f"SELECT '{text}', id || '{text}' FROM numbers WHERE id = 1 AND id != '{text}'"
    assert source.run(sql, 1).rows == [[text, f"1{text}"]]


def test_the_row_cap_says_whether_it_cut(source):
    results = [source.run("SELECT id FROM numbers WHERE id < 3", most) for most in (2, 3)]
    assert [(len(result.rows), result.truncated) for result in results] == [(2, True), (3, False)]


def test_a_stream_gives_every_row_in_batches(source):
    assert [len(batch.rows) for batch in source.stream("SELECT id FROM numbers")] == [BATCH_ROWS, 5]
    assert [batch.rows for batch in source.stream("SELECT id FROM numbers WHERE id < 0")] == [[]]


def test_a_query_ends_at_its_deadline(database):
    with closing(open_source(url_of(database), 0.3)) as source:
        with pytest.raises(DeadlineError, match=r"0\.3 s"):
            source.run(ENDLESS, 1)
        with pytest.raises(DeadlineError):
            next(source.stream(ENDLESS))


@pytest.mark.parametrize("how", ["cancel", "stop"])
def test_a_query_is_stopped_on_the_server(database, source, how):
    stop = threading.Event()

    def ask():
        with controlled(None, stop):
            source.run(ENDLESS, 1)

    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ask)
        while not (running(database) or asked.done()):
            pass
        source.cancel() if how == "cancel" else stop.set()
        with pytest.raises(CancelledError):
            asked.result()
    assert not running(database)
    assert source.run("SELECT COUNT(*) FROM numbers", 1).rows == [[ROWS]]


def test_a_dropped_connection_is_reported_and_the_next_query_reconnects(database):
    name = database.name
    with closing(open_source(f"{url_of(database)}&appName={name}", 60)) as source:
        drop = {"failCommands": ["aggregate"], "closeConnection": True, "appName": name}
        # The driver tries a second time by itself.
        administrator().admin.command(
            "configureFailPoint", "failCommand", mode={"times": 2}, data=drop
        )
        with pytest.raises(SourceError, match="Cannot reach"):
            source.run("SELECT 1 FROM numbers", 1)
        assert source.run("SELECT 1 FROM numbers", 1).rows == [[1]]


def test_an_account_that_reads_one_collection_sees_that_one():
    database = scratch(open=[{"_id": 1}], secret=[{"_id": 1}])
    may = {"resource": {"db": database.name, "collection": "open"}, "actions": ["find"]}
    database.command("createRole", "narrow", privileges=[may], roles=[])
    database.command("createUser", "ada", pwd="p@ss/1", roles=["narrow"])
    url = url_of(database).replace(f"admin:{PASSWORD}", "ada:p%40ss%2F1").partition("?")[0]
    with closing(open_source(url, 60)) as source:
        assert [table.name for table in source.catalog().tables] == ["open"]
        assert source.location == url.replace(":p%40ss%2F1", "")


@pytest.mark.parametrize(
    ("password", "ending", "advice"),
    [
        ("wrong-Secret9", "", "refused this account"),
        ("a@Secret9", "", "%40"),
        ("Secret9/x", "", "%2F"),
        ("Secret9%zz", "", "Check the address"),
        ("Secret9", "&tls=Secret9", "Check the address"),
    ],
)
def test_no_error_shows_the_password(database, password, ending, advice):
    with pytest.raises(SourceError, match=advice) as caught:
        open_source(url_of(database).replace(PASSWORD, password) + ending, 60)
    assert "Secret9" not in str(caught.value)
    assert caught.value.__cause__ is None


def test_an_address_must_name_its_database(database):
    with pytest.raises(SourceError, match="names no database"):
        open_source(url_of(database).replace(database.name, ""), 60)


@pytest.mark.parametrize("scheme", ["mongodb", "mongodb+srv"])
def test_a_missing_driver_gives_the_install_command(monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, "pymongo", None)
    with pytest.raises(InputError, match=r'pip install "rosesql\[mongodb\]"'):
        open_source(f"{scheme}:///shop", 60)
