"""A natively shaped graph as tables, and the guard around it."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest
from graph_data import build

from rosesql import errors
from rosesql.sources import open_source
from rosesql.state.query import Block, Comparison, Field, Reachable, Shown, Source, Value
from rosesql.state.render import render
from rosesql.turn_control import controlled

ENDLESS = "SELECT count(*) FROM n a, n b, n c, n d WHERE a.id + b.id + c.id + d.id < 0"
ROWS = {
    "SELECT * FROM Person WHERE id = 1": [
        [1, "Ada", 52, date(2023, 1, 10), True, Decimal("10.25"), ["chess"], 1, None]
    ],
    "SELECT sum(balance), max(balance), avg(age) FROM Person": [[15.75, 10.25, 40.0]],
    "SELECT * FROM follows WHERE since < '2024-01-01'": [[1, 2, date(2023, 7, 1)]],
    "SELECT sum(stars * stars), count(*) FROM likes_post WHERE stars < 1000": [[20000, 2]],
    "SELECT written FROM Post JOIN likes_post ON post_id = id WHERE person_id = 1": [
        [datetime(2024, 3, 1, 9, 30)]
    ],
    "SELECT name, from_person_id FROM Person LEFT JOIN follows "
    "ON from_person_id = id AND to_person_id = 1 WHERE id IN (1, 3) ORDER BY 1": [
        ["Ada", None],
        ["Cleo", 3],
    ],
    "SELECT (SELECT count(*) FROM follows g WHERE g.to_person_id = f.to_person_id) "
    "FROM follows f ORDER BY 1": [[1], [1], [1], [2], [2]],
}
WRITES = [
    "MATCH (p:Person) SET p.age = 0 RETURN p.id",
    "MATCH (p:Person) DETACH DELETE p",
    "CREATE (:City {id: 9})",
    "WITH 1 AS x MERGE (:City {id: 9})",
    "RETURN 1; DROP TABLE Post",
    "CALL show_tables() RETURN *",
    "WITH 1 AS x LOAD FROM '{folder}/cities.csv' RETURN *",
    "COPY (MATCH (c:City) RETURN c.name) TO '{folder}/cities.csv'",
    "EXPORT DATABASE '{folder}/copy'",
    "ATTACH '{folder}/other.lbug' AS other (dbtype lbug)",
    "RETURN 1 /* ' */; CREATE (:City {id: 9}) // '",
    "",
]


@pytest.fixture
def graph(social):
    with closing(open_source(social, 30)) as source:
        yield source


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Nodes 1 to 12,000, each of which leads to the next."""
    return build(
        tmp_path_factory.mktemp("chain") / "chain.graph",
        "CREATE NODE TABLE n(id INT64 PRIMARY KEY); CREATE REL TABLE next(FROM n TO n);"
        "COPY n FROM (UNWIND range(1, 12000) AS i RETURN i);"
        "COPY next FROM (UNWIND range(1, 11999) AS i RETURN i, i + 1)",
    )


def reached(table, origin, *edges):
    key, sources = Field(table, "id"), (Source(table, table),)
    origins = Block((Shown(key),), sources, (Comparison(key, "=", (Value(origin),)),))
    return render(Block((Shown(key),), sources, (Reachable(key, *edges, origins),)), "sqlite")


def test_labels_and_relationships_are_tables_with_keys(graph):
    keys = {(key.table, *key.columns, key.target) for key in graph.catalog().foreign_keys}
    assert keys == {
        ("Person", "lives_in", "City"),
        ("Person", "reports_to", "Person"),
        ("follows", "from_person_id", "Person"),
        ("follows", "to_person_id", "Person"),
        ("likes_post", "person_id", "Person"),
        ("likes_post", "post_id", "Post"),
        ("likes_city", "person_id", "Person"),
        ("likes_city", "city_id", "City"),
    }


@pytest.mark.parametrize("sql", ROWS)
def test_native_types_and_relationships_are_read(graph, sql):
    assert graph.run(sql, 10).rows == ROWS[sql]


def test_a_join_is_a_pattern(graph):
    sql = "SELECT p.name FROM Person p JOIN City c ON p.lives_in = c.id WHERE c.name = 'Oslo'"
    assert graph.native_query(sql) == (
        "cypher",
        "MATCH (p:Person)-[:LIVES_IN]->(c:City)\nWHERE c.name = 'Oslo'\nRETURN p.name",
    )


def test_a_list_is_shown_and_never_compared(graph):
    with pytest.raises(errors.InexpressibleError, match="a list"):
        graph.run("SELECT name FROM Person WHERE hobbies = 'chess'", 10)


def test_a_path_ends_on_a_cycle_and_comes_back_to_its_origin(graph):
    sql = reached("Person", 1, "follows", "from_person_id", "to_person_id")
    assert sorted(graph.run(sql, 10).rows) == [[1], [2], [3]]


def test_a_long_path_is_whole_or_declined(chain):
    with closing(open_source(chain, 30)) as source:
        assert len(source.run(reached("n", 11_100, "n", "id", "next"), 5000).rows) == 900
        with pytest.raises(errors.InexpressibleError, match="1000 steps"):
            source.run(reached("n", 1, "n", "id", "next"), 5000)


def test_nothing_but_one_reading_statement_runs(graph, social, tmp_path):
    before = social.read_bytes()
    for text in WRITES:
        with pytest.raises(errors.RefusedError):
            graph.execute(text.replace("{folder}", str(tmp_path)), 1, 10)
    with pytest.raises(errors.RefusedError):
        graph.run("DELETE FROM Person", 10)
    assert (social.read_bytes(), list(tmp_path.iterdir())) == (before, [])


def test_the_engine_refuses_a_write_by_itself(graph, social, monkeypatch):
    monkeypatch.setattr("rosesql.sources.graph.source.check_reading", lambda text: None)
    with pytest.raises(errors.QueryError, match="read-only"):
        graph.execute(WRITES[0], 1, 10)
    assert list(social.parent.iterdir()) == [social]


def test_a_hidden_column_is_not_read(graph):
    graph.hide([("Person", "age")])
    with pytest.raises(errors.RoseSQLError, match="hides"):
        graph.run("SELECT age FROM Person", 10)


def test_rows_are_capped_or_streamed(chain):
    with closing(open_source(chain, 30)) as source:
        result = source.run("SELECT id FROM n", 5)
        assert (len(result.rows), result.truncated) == (5, True)
        assert [len(batch.rows) for batch in source.stream("SELECT id FROM n")] == [10_000, 2000]


def test_a_query_ends_at_its_deadline(chain):
    with closing(open_source(chain, 1)) as source:
        with pytest.raises(errors.DeadlineError):
            source.run(ENDLESS, 1)
        assert source.run("SELECT 1", 1).rows == [[1]]


@pytest.mark.parametrize("how", ["cancel", "stop"])
def test_a_query_can_be_ended_from_another_thread(chain, how):
    stop = threading.Event()

    def ask():
        with controlled(None, stop):
            source.run(ENDLESS, 1)

    with closing(open_source(chain, 60)) as source, ThreadPoolExecutor() as pool:
        running = pool.submit(ask)
        while not running.done():
            if source._watchdog.running:
                source.cancel() if how == "cancel" else stop.set()
        assert isinstance(running.exception(), errors.CancelledError)


def test_threads_share_a_source(graph):
    with ThreadPoolExecutor(6) as pool:
        results = pool.map(lambda n: graph.run(f"SELECT count(*) + {n} FROM City", 1), range(30))
    assert [result.rows for result in results] == [[[3 + n]] for n in range(30)]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: b"", "not a Ladybug database"),
        (lambda data: data[:5000], "damaged"),
        (lambda data: data[:4] + b"\x01" + data[5:], "another version"),
    ],
)
def test_a_bad_file_is_explained(social, tmp_path, change, words):
    (path := tmp_path / "bad.lbug").write_bytes(change(social.read_bytes()))
    with pytest.raises(errors.SourceError, match=words):
        open_source(path, 5)


def test_a_missing_file_is_not_created(tmp_path):
    with pytest.raises(errors.SourceError, match="Check the path"):
        open_source(tmp_path / "none.lbug", 5)
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_being_written_is_explained(social, tmp_path):
    (path := tmp_path / "busy.lbug").write_bytes(social.read_bytes())
    script = "import ladybug, sys; db = ladybug.Database(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as writer:
        writer.stdout.readline()
        with pytest.raises(errors.SourceError, match="locked"):
            open_source(path, 5)
        writer.communicate(b"\n")


def test_a_missing_extra_names_its_install_command(social, monkeypatch):
    monkeypatch.setitem(sys.modules, "ladybug", None)
    with pytest.raises(errors.InputError, match=r"rosesql\[graph\]"):
        open_source(social, 5)
