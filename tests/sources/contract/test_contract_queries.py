import math
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, date, datetime
from datetime import time as time_of_day
from decimal import Decimal

import pytest
from contract_cases import ENDLESS, SERVERS, numbers

from rosesql.errors import CancelledError, DeadlineError, QueryError, SourceError
from rosesql.sources.base import BATCH_ROWS, Result

TYPED = ("duckdb", *SERVERS)
CELLS = [
    ("9007199254740993", 9007199254740993, ("sqlite", *TYPED)),
    ("NULL", None, ("sqlite", *TYPED)),
    ("'日本 🌹'", "日本 🌹", ("sqlite", *TYPED)),
    ("X'00FF'", b"\0\xff", ("sqlite", "mariadb", "mysql", "trino")),
    ("decode('00ff', 'hex')", b"\0\xff", ("postgres",)),
    ("CAST('12345678901234567.10' AS DECIMAL(20, 2))", Decimal("12345678901234567.10"), TYPED),
    ("DATE '2024-02-29'", date(2024, 2, 29), TYPED),
    ("TIME '13:14:15'", time_of_day(13, 14, 15), TYPED),
    ("TIMESTAMP '2024-02-29 13:14:15.5'", datetime(2024, 2, 29, 13, 14, 15, 500_000), TYPED),
    (
        "CAST('2024-02-29 14:00:00+01:00' AS TIMESTAMP WITH TIME ZONE)",
        datetime(2024, 2, 29, 13, tzinfo=UTC),
        ("duckdb", "postgres", "trino"),
    ),
    ("1 = 1", True, ("duckdb", "postgres", "trino")),
    ("DATE 'infinity'", "infinity", ("postgres",)),
]
RUNNING = {
    "postgres": "SELECT query FROM pg_stat_activity "
    "WHERE state = 'active' AND datname = current_database() AND pid <> pg_backend_pid()",
    "mysql": "SELECT info FROM information_schema.processlist "
    "WHERE command = 'Query' AND db = DATABASE() AND id <> CONNECTION_ID()",
    "trino": "SELECT query FROM system.runtime.queries "
    "WHERE state NOT IN ('FINISHED', 'FAILED') AND query LIKE 'SELECT %digits AS d11'",
}


def long_result(shop):
    """MySQL joins all the tables but one before it gives a row."""
    return f"SELECT d0.n FROM {numbers(7 if shop.engine == 'mysql' else 9)}"


def assert_recovered(shop, source):
    """The server has stopped working on it, and the source goes on."""
    for _ in range(50):
        if not (left := shop.dialect in RUNNING and shop.execute(RUNNING[shop.dialect])):
            break
        time.sleep(0.1)
    assert not left
    assert source.run("SELECT 1", 1).rows == [[1]]


@pytest.mark.parametrize(
    ("engine", "sql", "value"), [(e, sql, value) for sql, value, engines in CELLS for e in engines]
)
def test_cells_keep_their_types(source, sql, value):
    [[cell]] = source.run(f"SELECT {sql}", 1).rows
    assert (type(cell), cell) == (type(value), value)


@pytest.mark.parametrize("engine", ["duckdb", "postgres", "trino"])
def test_nan_is_kept(source):
    assert math.isnan(source.run("SELECT CAST('NaN' AS DOUBLE PRECISION)", 1).rows[0][0])


@pytest.mark.parametrize("cap", [0, 9, 10, 11])
def test_the_cap_says_whether_it_cut(source, cap):
    rows = [[n] for n in range(10)][:cap]
    assert source.run("SELECT n FROM digits ORDER BY n", cap) == Result(["n"], rows, cap < 10)


@pytest.mark.parametrize("limit", ["", "LIMIT 900000000"])
def test_the_cap_does_not_read_the_rest(shop, source, limit):
    result = source.run(f"SELECT d0.n FROM {numbers(9)} {limit}", 3)
    assert (len(result.rows), result.truncated) == (3, True)
    assert_recovered(shop, source)


def test_no_rows_still_have_columns(source):
    sql = "SELECT id, name AS id FROM staff WHERE 1 = 0"
    assert [source.run(sql, 9)] == list(source.stream(sql)) == [Result(["id", "id"], [])]


def test_a_mistake_is_one_line_and_the_source_goes_on(shop, source):
    with pytest.raises(QueryError, match=r"\A.*absent.*\Z"):
        source.run("SELECT absent FROM staff", 9)
    assert_recovered(shop, source)


@pytest.mark.parametrize("read", [lambda s: s.run(ENDLESS, 1), lambda s: next(s.stream(ENDLESS))])
def test_the_deadline_stops_the_query(shop, opened, read):
    source = opened(shop.url, 1.5)
    with pytest.raises(DeadlineError, match=r"1\.5 s"):
        read(source)
    assert_recovered(shop, source)


def test_cancelling_stops_the_query(shop, source):
    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(source.run, ENDLESS, 1)
        while not wait([query], 0.5).done:
            source.cancel()
    assert isinstance(query.exception(), CancelledError)
    source.cancel()
    assert_recovered(shop, source)


def test_a_stream_gives_every_row_in_batches(source):
    batches = list(source.stream(f"SELECT d0.n FROM {numbers(5)} WHERE d0.n < 3"))
    assert max(len(batch.rows) for batch in batches) <= BATCH_ROWS
    cells = [n for batch in batches for [n] in batch.rows]
    assert (len(cells), sum(cells)) == (30_000, 30_000)


def test_a_stream_shares_the_source_and_can_be_left(shop, source):
    stream = source.stream(long_result(shop))
    assert next(stream).rows
    assert source.run("SELECT 1", 1).rows == [[1]]
    assert next(stream).rows
    stream.close()
    assert_recovered(shop, source)


def test_a_stream_can_be_cancelled_between_batches(shop, source):
    stream = source.stream(long_result(shop))
    next(stream)
    source.cancel()
    with pytest.raises(CancelledError):
        next(stream)
    assert_recovered(shop, source)


def test_a_closed_source_says_so(source):
    source.close()
    with pytest.raises(SourceError, match="closed"):
        source.run("SELECT 1", 1)
