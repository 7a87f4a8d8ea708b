import threading
from contextlib import closing

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from rosesql.catalog.schema import ForeignKey
from rosesql.errors import CancelledError, DeadlineError, QueryError, RefusedError
from rosesql.sources import duckdb_source
from rosesql.sources.duckdb import open_duckdb
from rosesql.sources.frames import is_frames, open_frames

ENDLESS = "SELECT sum(range % 7) FROM range(1000000000000)"


@pytest.fixture
def path(tmp_path):
    with duckdb.connect(tmp_path / "firm.duckdb") as connection:
        connection.execute(
            "CREATE SCHEMA hr; CREATE TABLE staff (n INT);"
            "CREATE TABLE hr.staff (id INT PRIMARY KEY, mood ENUM('ok', 'it''s'), pay INT);"
            "CREATE TABLE hr.leave (who INT REFERENCES hr.staff (id));"
            "CREATE VIEW wages AS SELECT id, pay * 12 AS yearly FROM hr.staff;"
            "COMMENT ON TABLE hr.staff IS 'People'"
        )
    return tmp_path / "firm.duckdb"


def test_catalog_and_hiding(path):
    with closing(open_duckdb(path, 10)) as source:
        catalog = source.catalog()
        staff = catalog["hr_staff"]
        assert staff.address == ("hr", "staff")
        assert (staff.primary_key, staff.comment) == (("id",), "People")
        assert staff.column("mood").choices == ("ok", "it's")
        assert catalog.foreign_keys == (ForeignKey("leave", ("who",), "hr_staff", ("id",)),)
        source.hide([("hr_staff", "pay")])
        with pytest.raises(QueryError, match="hides"):
            source.run("SELECT yearly FROM wages", 5)


def test_the_engine_refuses_without_the_guard(path, monkeypatch):
    monkeypatch.setattr(duckdb_source, "check_read_only", lambda sql, dialect: None)
    (other := path.with_name("other.csv")).write_text("a\n1\n")
    with closing(open_duckdb(path, 10)) as source:
        for sql in ("DROP TABLE staff", "SELECT 1; SELECT 2", f"FROM read_csv('{other}')"):
            with pytest.raises(RefusedError):
                source.run(sql, 5)


def test_cap_stream_deadline_and_cancel(path):
    with closing(open_duckdb(path, 30)) as source:
        assert source.run("SELECT * FROM range(3)", 2).truncated
        sizes = [len(batch.rows) for batch in source.stream("SELECT * FROM range(10001)")]
        assert sizes == [10_000, 1]
        threading.Timer(0.5, source.cancel).start()
        with pytest.raises(CancelledError):
            source.run(ENDLESS, 1)
        assert source.run("SELECT 1", 1).rows == [[1]]
    with closing(open_duckdb(path, 0.1)) as source, pytest.raises(DeadlineError):
        source.run(ENDLESS, 1)


def test_frames():
    people = pd.DataFrame({"age": [30]}, index=pd.Index(["Ann"], name="name"))
    assert is_frames(people)
    assert not is_frames("people.csv")
    with closing(open_frames({"people": people, "frame": pa.table({"n": [1]})}, 10)) as source:
        assert source.run("SELECT * FROM people, frame", 5).rows == [["Ann", 30, 1]]
