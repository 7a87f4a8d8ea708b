import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rosesql.errors import DeadlineError, QueryError, SourceError
from rosesql.sources import batches
from rosesql.sources.base import Result

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
ENDLESS = f"{NUMBERS} SELECT COUNT(*) FROM n"
COUNT = "SELECT COUNT(*) FROM pets"


@pytest.mark.parametrize(("cap", "truncated"), [(2, True), (3, False), (4, False)])
def test_the_row_cap_says_when_it_cut(cap, truncated, pets, opened):
    result = opened(pets).run("SELECT id FROM pets", cap)
    assert result == Result(["id"], [[1], [2], [3]][:cap], truncated)


def test_endless_rows_are_not_all_fetched(pets, opened):
    assert opened(pets).run(f"{NUMBERS} SELECT i FROM n", 2) == Result(["i"], [[1], [2]], True)


def test_a_cut_result_leaves_no_lock(pets, opened):
    source = opened(pets)
    source.run("SELECT id FROM pets", 1)
    with closing(sqlite3.connect(pets, timeout=0)) as writer, writer:
        writer.execute("DELETE FROM pets")
    assert source.run(COUNT, 1).rows == [[0]]


@pytest.mark.parametrize(
    "sql",
    [
        ENDLESS,
        f"{NUMBERS} SELECT i FROM n WHERE i < 3",
        "SELECT length(hex(randomblob(2000000 + a.id))) FROM pets a, pets b, pets c, pets d",
    ],
    ids=["before the first row", "between rows", "in a few slow steps"],
)
def test_the_deadline_stops_a_query_and_not_the_next(sql, pets, opened):
    source = opened(pets, timeout=0.05)
    with pytest.raises(DeadlineError, match=r"stopped after 0\.05 s"):
        source.run(sql, 100)
    source._timeout = 30
    assert source.run(COUNT, 1).rows == [[3]]


def test_ctrl_c_stops_a_query_and_not_the_next(pets, opened):
    source = opened(pets)
    # Sent once SQLite is running the query, which is when sqlite3 would swallow it.
    press = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    source._connection.set_trace_callback(lambda sql: sql == ENDLESS and press.start())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            source.run(ENDLESS, 1)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert source.run(COUNT, 1).rows == [[3]]


def test_an_enormous_cell_is_refused(pets, opened):
    with pytest.raises(QueryError, match="larger than 64 MiB"):
        opened(pets).run("SELECT zeroblob(900000000)", 1)


def test_many_large_cells_cut_the_result(pets, opened, monkeypatch):
    monkeypatch.setattr(batches, "_MAX_RESULT_BYTES", 1500)
    result = opened(pets).run("SELECT zeroblob(1000) FROM pets", 10)
    assert (len(result.rows), result.truncated) == (2, True)


def test_cells_keep_their_types_and_bad_text_is_marked(pets, opened):
    result = opened(pets).run("SELECT 1, 1.5, NULL, x'00ff', CAST(x'436166e9' AS TEXT)", 1)
    assert result.rows == [[1, 1.5, None, b"\0\xff", "Caf\ufffd"]]


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT "nmae" FROM pets',
        'SELECT id FROM pets WHERE "nmae" = 1',
        'SELECT "nmae\nx" FROM pets',
    ],
)
def test_a_mistyped_quoted_name_is_not_read_as_text(sql, pets, opened):
    with pytest.raises(QueryError, match=r"no such column: nmae( x)?\.\Z"):
        opened(pets).run(sql, 1)


def test_double_quotes_still_serve_for_names_and_for_values(pets, opened):
    assert opened(pets).run('SELECT \'é\', "id" FROM pets WHERE "name" = "Tom"', 1).rows == [
        ["é", 2]
    ]


def test_threads_can_share_a_source(pets, opened):
    source = opened(pets)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda n: source.run(f"SELECT {n}", 1).rows, range(20)))
    assert rows == [[[n]] for n in range(20)]


def test_a_closed_source_says_so(pets, opened):
    source = opened(pets)
    source.close()
    with pytest.raises(SourceError, match="was closed"):
        source.run(COUNT, 1)
