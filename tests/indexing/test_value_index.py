import pytest

from rosesql.catalog.schema import Holds, Part
from rosesql.indexing import samples

MEMBERS = """
CREATE TABLE members (
    id INTEGER PRIMARY KEY, name TEXT, city TEXT, blood TEXT, active TEXT, age TEXT, joined TEXT,
    zip TEXT, photo BLOB
);
INSERT INTO members VALUES
    (1, 'Zoë Müller', 'São Paulo', 'O-', 'Y', '31', '2020-01-02', '01234', x'00'),
    (2, 'Ann O''Neil', 'sao paulo', 'O', 'N', '9', '2021-03-04 10:00', '99999', NULL),
    (3, 'Terminal 12', 'São Paulo', 'O+', 'Y', 'n/a', NULL, '12345', NULL),
    (4, 'Bo Paulo', 'Edinburgh', 'O', 'Y', '40', '2022-05-06', '12346', NULL);
"""


@pytest.fixture
def knowledge(studied):
    return studied(MEMBERS)


@pytest.mark.parametrize(
    ("search", "text", "expected"),
    [
        ("exactly", "zoe muller", {"name": ["Zoë Müller"]}),
        ("exactly", "SAO  PAULO", {"city": ["São Paulo", "sao paulo"]}),
        ("exactly", "ann o’neil", {"name": ["Ann O'Neil"]}),
        ("exactly", "O-", {"blood": ["O-"]}),
        ("exactly", "o+", {"blood": ["O+"]}),
        ("exactly", "o", {"blood": ["O"]}),
        ("exactly", "?", {}),
        ("nearly", "Edinburg", {"city": ["Edinburgh"]}),
        ("nearly", "Terminal 13", {}),
        ("nearly", "Hamburg", {}),
        ("containing", "paulo", {"name": ["Bo Paulo"], "city": ["São Paulo", "sao paulo"]}),
        ("containing", "paul", {}),
    ],
)
def test_stored_spellings_are_found(search, text, expected, knowledge):
    places = getattr(knowledge.values, search)(text)
    assert {column.name: values for column, values in places.items()} == expected


@pytest.mark.parametrize(
    ("name", "holds", "part"),
    [
        ("id", Holds.NUMBER, Part.KEY),
        ("name", Holds.TEXT, Part.LABEL),
        ("active", Holds.TEXT, Part.CATEGORY),
        ("age", Holds.NUMERIC_TEXT, Part.MEASURE),
        ("joined", Holds.DATE, Part.TIME),
        ("zip", Holds.TEXT, Part.DETAIL),
        ("photo", Holds.OTHER, Part.DETAIL),
    ],
)
def test_a_column_is_judged_by_its_cells(name, holds, part, knowledge):
    column = knowledge.catalog["members"].column(name)
    assert (column.holds, column.part) == (holds, part)


def test_flags_nulls_and_numbers(knowledge):
    values, column = knowledge.values, knowledge.catalog["members"].column
    assert values.flag(column("active")) == {True: "Y", False: "N"}
    assert values.flag(column("blood")) == {}
    assert [values.may_be_null(column(name)) for name in ("city", "joined")] == [False, True]
    assert [values.holds_number(column("age"), number) for number in (31, 32)] == [True, False]


def test_a_partial_sample_proves_nothing(studied, monkeypatch):
    monkeypatch.setattr(samples, "SAMPLED_ROWS", 2)
    knowledge = studied(MEMBERS)
    joined = knowledge.catalog["members"].column("joined")
    assert knowledge.values.may_be_null(joined)
    assert not joined.unique


def test_awkward_names_empty_tables_and_slow_views(studied):
    knowledge = studied("""
        CREATE TABLE "order" ("a""b" TEXT, cell TEXT); INSERT INTO "order" VALUES ('red', 'blue');
        CREATE TABLE unused (name TEXT);
        CREATE VIEW slow AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT MAX(i) FROM n;
    """)
    found = [[knowledge.values.of(c) for c in table.columns] for table in knowledge.catalog.tables]
    assert found == [[("red",), ("blue",)], [()], [()]]
