from contextlib import closing

import pytest
from scratch import ENGINES, scratch_database

from rosesql.catalog.schema import Holds, Part
from rosesql.indexing import samples, study
from rosesql.sources import open_source

# Sorted by region, and longer than the sample.
BUYERS = ", ".join(
    f"({n}, 'Buyer {n}', '{'North' if n < 20 else 'South'}', {n % 2}.50, '2024-01-02')".replace(
        "'2024", "DATE '2024"
    )
    for n in range(30)
)
ODD_TYPES = {
    "duckdb": "CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TABLE odd (mood mood, "
    "paid BOOLEAN, token UUID, seen TIMESTAMP, tags VARCHAR[], doc JSON, spot STRUCT(x INT))",
    "postgres": "CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TABLE odd (mood mood, "
    "paid BOOLEAN, token UUID, seen TIMESTAMP, tags VARCHAR[], doc JSON, spot POINT)",
}
TOKEN = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


@pytest.fixture(scope="module", params=ENGINES)
def knowledge(request):
    with scratch_database(request.param) as database, pytest.MonkeyPatch.context() as patch:
        patch.setattr(samples, "SAMPLED_ROWS", 10)
        rows = BUYERS.replace("DATE ", "") if request.param == "sqlite" else BUYERS
        database.execute(
            "CREATE TABLE buyers "
            "(id INTEGER, name VARCHAR(40), region VARCHAR(9), credit DECIMAL(6, 2), since DATE)",
            f"INSERT INTO buyers VALUES {rows}, (30, 'Émile O''Hara', 'South', NULL, NULL)",
            "CREATE TABLE sales (buyer_id INTEGER)",
            "INSERT INTO sales VALUES (25), (25), (28)",
        )
        with closing(open_source(database.url, timeout=30)) as source:
            yield study(source)


def test_typed_cells_become_plain_values(knowledge):
    credit, since = map(knowledge.catalog["buyers"].column, ("credit", "since"))
    assert (credit.holds, since.holds) == (Holds.NUMBER, Holds.DATE)
    assert knowledge.values.holds_number(credit, 1.5)
    assert knowledge.values.of(since) == ("2024-01-02",)


def test_a_category_beyond_the_first_rows_is_indexed(knowledge):
    region = knowledge.catalog["buyers"].column("region")
    assert knowledge.values.exactly("south") == {region: ["South"]}
    assert not knowledge.values.lacks_text_of(region)


def test_the_engine_confirms_a_key_that_samples_cannot(knowledge):
    assert [(key.table, key.target) for key in knowledge.catalog.foreign_keys] == [
        ("sales", "buyers")
    ]
    assert not knowledge.graph.reaches_many("sales", "buyers")


def test_a_value_outside_the_index_is_looked_up(knowledge):
    assert knowledge.values.exactly("émile o'hara") == {}
    assert knowledge.lookup.find(["émile o'hara", "x') OR ('1' = '1", "\\' %s"], ["buyers"])
    assert list(knowledge.values.exactly("émile o'hara").values()) == [["Émile O'Hara"]]
    assert knowledge.values.exactly("Buyer 29") == {}


@pytest.mark.parametrize("engine", ODD_TYPES)
def test_enums_flags_and_types_that_cannot_be_grouped(engine):
    with scratch_database(engine) as database:
        database.execute(
            ODD_TYPES[engine],
            "INSERT INTO odd VALUES "
            f"('calm', TRUE, '{TOKEN}', '2024-01-02 03:04:05', ARRAY['a'], '{{}}', NULL)",
        )
        with closing(open_source(database.url, timeout=30)) as source:
            knowledge = study(source)
    values, column = knowledge.values, knowledge.catalog["odd"].column
    assert values.exactly("Cross") == {column("mood"): ["cross"]}
    assert values.flag(column("paid")) == {True: True, False: False}
    assert column("paid").part is not Part.MEASURE
    found = [values.of(column(name)) for name in ("token", "seen", "tags", "doc", "spot")]
    assert found == [(TOKEN,), ("2024-01-02 03:04:05",), (), (), ()]


def test_tables_of_one_name_in_two_schemas_are_sampled_apart():
    with scratch_database("duckdb") as database:
        for schema in ("east", "west"):
            database.execute(
                f"CREATE SCHEMA {schema}",
                f"CREATE TABLE {schema}.shops AS SELECT '{schema}ern' AS name",
            )
        with closing(open_source(database.url, timeout=30)) as source:
            values = study(source).values
    assert [column.table for column in values.exactly("western")] == ["west_shops"]
