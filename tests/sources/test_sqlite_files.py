import shutil
import sqlite3
from contextlib import closing

import pytest

from rosesql.errors import QueryError, SourceError
from rosesql.sources import sqlite, sqlite_file

COUNT = "SELECT COUNT(*) FROM pets"


def write(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def one_line(words):
    return pytest.raises(SourceError, match=rf"\A.*{words}.*\.\Z")


@pytest.fixture
def wal(pets):
    write(pets, "PRAGMA journal_mode = WAL")
    return pets


@pytest.mark.parametrize("name", ["a b.db", "a?mode=rw", "a#b.db", "100%.db", "a%20b", "données"])
def test_odd_file_names(name, pets, opened):
    path = pets.rename(pets.with_name(name))
    assert opened(path).run(COUNT, 1).rows == [[3]]
    assert list(path.parent.iterdir()) == [path]


def test_urls_and_home_folders(pets, opened, monkeypatch):
    monkeypatch.setenv("HOME", str(pets.parent))
    for target in (f"sqlite:///{pets}", f"~/{pets.name}"):
        assert opened(target).run(COUNT, 1).rows == [[3]]


def test_another_scheme_is_refused_without_its_password(opened):
    with one_line("Cannot open oracle") as refusal:
        opened("oracle://ann:secret@/shop")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["absent.db", "~nobody-at-all/a.db", ":memory:", "x" * 300])
def test_a_missing_file_is_not_created(name, tmp_path, opened, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with one_line("Check the path"):
        opened(name)
    assert not list(tmp_path.iterdir())


def test_a_folder(tmp_path, opened):
    with one_line("Found no CSV"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"id,name\n1,Rex\n", "is not a SQLite database"),
        (lambda data: data[:200], "is corrupt"),
        (lambda data: data[:100] + b"\xff" * (len(data) - 100), "is corrupt"),
    ],
)
def test_a_file_that_is_no_whole_database(damage, words, pets, opened):
    pets.write_bytes(damage(pets.read_bytes()))
    with one_line(words):
        opened(pets).catalog()


def test_damage_beyond_the_schema_shows_at_the_query(pets, opened):
    data = pets.read_bytes()
    pets.write_bytes(data[: len(data) // 2].ljust(len(data), b"\xff"))
    with one_line("is corrupt"):
        opened(pets).run(COUNT, 1)


def test_a_database_without_tables(pets, opened):
    write(pets, "DROP TABLE pets")
    with one_line("has no tables"):
        opened(pets).catalog()


def test_a_locked_database_works_once_it_is_free(pets, opened, monkeypatch):
    monkeypatch.setattr(sqlite_file, "_LOCK_WAIT_SECONDS", 0)
    source = opened(pets)
    with closing(sqlite3.connect(pets)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with one_line("is locked"):
            opened(pets).catalog()
        with one_line("is locked"):
            source.run(COUNT, 1)
    assert source.run(COUNT, 1).rows == [[3]]


def test_a_write_that_was_cut_short_is_neither_read_nor_undone(pets, opened, tmp_path):
    crashed = tmp_path / "crashed"
    with closing(sqlite3.connect(pets)) as writer:
        writer.execute("PRAGMA cache_size = 1")
        writer.execute("UPDATE pets SET name = zeroblob(100000)")
        for suffix in ("", "-journal"):
            shutil.copy(f"{pets}{suffix}", f"{crashed}{suffix}")
    before = crashed.read_bytes()
    with one_line("holds an unfinished write"):
        opened(crashed).catalog()
    assert crashed.read_bytes() == before


def test_a_resting_wal_database_gets_no_side_files(wal, opened):
    source = opened(wal)
    assert source.catalog()["pets"].primary_key == ("id",)
    assert source.run(COUNT, 1).rows == [[3]]
    assert list(wal.parent.iterdir()) == [wal]


def test_later_writes_to_a_wal_database_are_seen(wal, opened):
    source = opened(wal)
    assert source.run(COUNT, 1).rows == [[3]]
    write(wal, "INSERT INTO pets (name) VALUES (zeroblob(9000))")
    assert source.run(COUNT, 1).rows == [[4]]
    with closing(sqlite3.connect(wal)) as writer:
        writer.executescript("DELETE FROM pets WHERE id < 4")
        writer.execute("DELETE FROM pets")
        assert source.run(COUNT, 1).rows == [[1]]


def test_rows_read_while_a_wal_database_woke_are_not_trusted(wal, opened, monkeypatch):
    source = opened(wal)
    monkeypatch.setattr(sqlite, "_columns", lambda _: write(wal, "CREATE TABLE toys (name)"))
    with one_line("changed while it was being read"):
        source.run(COUNT, 1)


def test_a_wal_database_that_was_removed(wal, opened):
    source = opened(wal)
    wal.unlink()
    with one_line("cannot be read"):
        source.run(COUNT, 1)


def test_utf16_is_read(make_database, opened):
    path = make_database("PRAGMA encoding = 'UTF-16'; CREATE TABLE t AS SELECT 'Zoë' AS é")
    assert opened(path).run("SELECT * FROM t", 1).rows == [["Zoë"]]


def test_a_column_name_that_is_not_utf8(pets, opened):
    pets.write_bytes(pets.read_bytes().replace(b"name TEXT", b"nam\xe9 TEXT"))
    source = opened(pets)
    assert source.run("SELECT MAX(id) FROM pets", 1).rows == [[3]]
    with pytest.raises(QueryError, match="not UTF-8"):
        source.run("SELECT * FROM pets", 1)
