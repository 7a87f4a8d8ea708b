import sqlite3
from contextlib import closing

import pytest

from rosesql.catalog.schema import ForeignKey, Holds
from rosesql.errors import QueryError


def test_columns_types_and_keys(make_database, opened):
    path = make_database("""
        CREATE TABLE Shelf (Room TEXT, Place INT NOT NULL, PRIMARY KEY (Place, Room));
        CREATE TABLE book (
            id INTEGER PRIMARY KEY AUTOINCREMENT, bought DATETIME, cover BLOB, room VARCHAR(9),
            place DECIMAL, twice INT AS (id * 2), sequel INT REFERENCES BOOK (ID),
            FOREIGN KEY (PLACE, ROOM) REFERENCES shelf
        );
        CREATE VIEW recent AS SELECT id FROM book;
    """)
    catalog = opened(path).catalog()
    assert [(t.name, t.primary_key, t.is_view) for t in catalog.tables] == [
        ("Shelf", ("Place", "Room"), False),
        ("book", ("id",), False),
        ("recent", (), True),
    ]
    assert [column.holds for column in catalog["book"].columns] == [
        *(Holds.NUMBER, Holds.DATE, Holds.OTHER, Holds.TEXT),
        *(Holds.NUMBER, Holds.NUMBER, Holds.NUMBER),
    ]
    assert catalog.foreign_keys == (
        ForeignKey("book", ("sequel",), "book", ("id",)),
        ForeignKey("book", ("place", "room"), "Shelf", ("Place", "Room")),
    )


@pytest.mark.parametrize(
    ("definition", "nullable"),
    [
        ("(a INTEGER PRIMARY KEY)", False),
        ("(a TEXT PRIMARY KEY)", True),
        ("(a TEXT PRIMARY KEY) WITHOUT ROWID", False),
        ("(a INTEGER, b, PRIMARY KEY (a, b))", True),
        ("(a NOT NULL)", False),
    ],
)
def test_most_primary_keys_may_hold_null(definition, nullable, make_database, opened):
    catalog = opened(make_database(f"CREATE TABLE t {definition}")).catalog()
    assert catalog["t"].columns[0].nullable is nullable


def test_dangling_keys_are_left_out(make_database, opened):
    path = make_database("""
        CREATE TABLE keyless (a);
        CREATE TABLE t (x REFERENCES gone, y REFERENCES keyless, z REFERENCES keyless (gone),
                        sound REFERENCES keyless (a));
    """)
    assert opened(path).catalog().foreign_keys == (ForeignKey("t", ("sound",), "keyless", ("a",)),)


def test_broken_views_do_not_spoil_the_rest(pets, opened):
    with closing(sqlite3.connect(pets)) as writer:
        writer.executescript("""
            CREATE VIEW orphan AS SELECT * FROM gone;
            CREATE VIEW circle AS SELECT * FROM circle;
            CREATE VIEW foreign_sort AS SELECT name COLLATE klingon FROM pets;
        """)
    source = opened(pets)
    assert {table.name for table in source.catalog().tables} - {"foreign_sort"} == {"pets"}
    with pytest.raises(QueryError, match=r"no such table: main\.gone"):
        source.run("SELECT * FROM orphan", 1)


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 37), reason="needs PRAGMA table_list")
def test_full_text_is_searchable_and_its_innards_are_hidden(make_database, opened):
    path = make_database(
        "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('a red rose')"
    )
    source = opened(path)
    assert [(t.name, len(t.columns)) for t in source.catalog().tables] == [("notes", 1)]
    assert source.run("SELECT * FROM notes WHERE notes MATCH 'rose'", 1).rows == [["a red rose"]]
