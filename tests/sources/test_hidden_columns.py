from contextlib import closing

import pytest

from rosesql.errors import QueryError
from rosesql.sources import open_source

SCRIPT = """
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, SSN TEXT);
CREATE INDEX by_ssn ON staff (SSN);
CREATE TABLE forms (name TEXT, ssn TEXT);
INSERT INTO staff VALUES (1, 'Ada', '123'), (2, 'Bo', NULL);
INSERT INTO forms VALUES ('Ada', 'blank');
CREATE VIEW everyone AS SELECT * FROM staff;
CREATE VIEW badges AS SELECT name, substr(ssn, 2) AS tail FROM everyone;
CREATE VIEW insured AS SELECT name FROM staff WHERE ssn IS NOT NULL;
CREATE VIEW insured_again AS SELECT name FROM insured;
CREATE VIEW headcount AS SELECT COUNT(*) AS n FROM staff;
"""


@pytest.fixture
def source(make_database):
    with closing(open_source(make_database(SCRIPT), 30)) as opened:
        opened.run("SELECT ssn FROM staff", 9)  # A statement prepared earlier is denied too.
        opened.hide([("staff", "SSN")])
        yield opened


def test_the_catalog_loses_all_that_depends_on_the_column(source):
    assert {t.name: [c.name for c in t.columns] for t in source.catalog().tables} == {
        "staff": ["id", "name"],
        "forms": ["name", "ssn"],
        "everyone": ["id", "name"],
        "badges": ["name"],
        "headcount": ["n"],
    }


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT ssn FROM staff",
        'SELECT "ssn" FROM main.STAFF',
        "SELECT * FROM staff",
        "SELECT name FROM staff WHERE ssn LIKE '1%'",
        "SELECT name FROM staff ORDER BY ssn",
        "WITH s AS (SELECT ssn AS x FROM staff) SELECT x FROM s",
        "SELECT ssn FROM everyone",
        "SELECT tail FROM badges",
        "SELECT COUNT(*) FROM insured",
        "SELECT name FROM insured_again",
        "SELECT id FROM staff JOIN forms USING (ssn)",
        "SELECT id FROM everyone NATURAL JOIN forms",
    ],
)
def test_reading_it_is_denied(source, sql):
    with pytest.raises(QueryError, match="glossary hides"):
        source.run(sql, 9)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT COUNT(*) FROM staff", [[2]]),
        ("SELECT name FROM badges ORDER BY name", [["Ada"], ["Bo"]]),
        ("SELECT n FROM headcount", [[2]]),
        ("SELECT forms.ssn FROM staff JOIN forms USING (name)", [["blank"]]),
    ],
)
def test_the_rest_reads_as_before(source, sql, rows):
    assert source.run(sql, 9).rows == rows


@pytest.mark.parametrize(
    "sql", ["SELECT c1 FROM notes_content", "SELECT highlight(notes, 1, '', '') FROM notes"]
)
def test_a_full_text_table_does_not_show_it(make_database, opened, sql):
    script = "CREATE VIRTUAL TABLE notes USING fts5(name, pin); INSERT INTO notes VALUES ('a', '7')"
    source = opened(make_database(script))
    source.hide([("notes", "pin")])
    with pytest.raises(QueryError, match="glossary hides"):
        source.run(sql, 9)
    assert source.run("SELECT name FROM notes", 9).rows == [["a"]]
