import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rosesql.home import home
from rosesql.indexing import cache, study
from rosesql.indexing.glossary_file import apply_glossary
from rosesql.sources import open_source
from rosesql.sources.sqlite import SQLiteSource

STAFF = """
CREATE TABLE teams (id INTEGER, name TEXT); INSERT INTO teams VALUES (1, 'Red'), (2, 'Blue');
CREATE TABLE staff (name TEXT, team_id INTEGER, pay REAL, secret TEXT);
INSERT INTO staff VALUES ('Zoë', 1, 2.0, 'swordfish'), ('Bo', 1, 9e999, NULL);
"""


class Watched(SQLiteSource):
    queries = 0

    def run(self, sql, max_rows):
        self.queries += 1
        return super().run(sql, max_rows)


def learn(path):
    """The knowledge, and whether rows were read for it."""
    with closing(Watched(path, 30)) as source:
        return apply_glossary(source, None).knowledge(), source.queries > 0


def files():
    return list(home().glob("index/*"))


@pytest.fixture
def path(make_database):
    return make_database(STAFF)


def test_a_second_start_reads_no_rows_and_knows_the_same(path):
    (first, built), (second, rebuilt) = learn(path), learn(path)
    assert (built, rebuilt) == (True, False)
    assert second.catalog == first.catalog
    assert second.values.exactly("zoe") == {first.catalog["staff"].column("name"): ["Zoë"]}
    assert second.graph.distance("staff", "teams") == 1
    assert [file.stat().st_mode & 0o077 for file in (*files(), home() / "index")] == [0, 0]


def test_changed_rows_refresh_it(path):
    learn(path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE teams SET name = 'Tan' WHERE id = 1")
    values = learn(path)[0].values
    assert (bool(values.exactly("tan")), values.exactly("red"), len(files())) == (True, {}, 1)


def test_hiding_a_column_takes_its_values_off_the_disk(path):
    learn(path)
    assert b"swordfish" in files()[0].read_bytes()
    path.with_name(f"{path.name}.glossary").write_text("hide staff.secret")
    assert learn(path)[0].values.exactly("swordfish") == {}
    assert [b"swordfish" in file.read_bytes() for file in files()] == [False]


def test_nothing_is_saved_unless_the_glossary_was_applied(path):
    with closing(open_source(path, 30)) as source:
        study(source)
    assert files() == []


def test_a_source_with_no_fingerprint_is_not_cached(path, monkeypatch):
    learn(path)
    monkeypatch.setattr(Watched, "fingerprint", lambda self: None)
    assert (learn(path)[1], files()) == (True, [])


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"Red", b"Rot")],
    ids=["empty", "cut", "altered"],
)
def test_a_damaged_file_is_rebuilt(damage, path):
    learn(path)
    files()[0].write_bytes(damage(files()[0].read_bytes()))
    assert [learn(path)[1], learn(path)[1]] == [True, False]


def test_another_format_is_rebuilt(path, monkeypatch):
    learn(path)
    monkeypatch.setattr(cache, "FORMAT", cache.FORMAT + 1)
    assert learn(path)[1]


def test_the_file_used_longest_ago_is_evicted(make_database, monkeypatch):
    first, second, third = (make_database(STAFF) for _ in range(3))
    for path in (first, second):
        learn(path)
    monkeypatch.setattr(cache, "MAX_BYTES", sum(file.stat().st_size for file in files()))
    for file in files():
        os.utime(file, (0, 0))
    assert [learn(path)[1] for path in (first, third, first, second)] == [False, True, False, True]


def test_a_cache_that_cannot_be_written_only_costs_time(path):
    (home() / "index").write_text("not a folder")
    assert learn(path)[0].values.exactly("red")


def test_starts_at_the_same_time_leave_one_sound_file(path):
    with ThreadPoolExecutor(4) as pool:
        assert all(found.values.exactly("red") for found, _ in pool.map(learn, [path] * 8))
    assert (len(files()), learn(path)[1]) == (1, False)
