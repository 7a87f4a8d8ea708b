"""One impossible date or broken document costs its own row, and a note says so."""

from contextlib import closing
from datetime import date, timedelta

import pytest
from finishing import finished
from five_engines import plain
from scratch import ALL_ENGINES, scratch_database

from rosesql.answering.audit import audit
from rosesql.answering.audit.probe import Probe
from rosesql.indexing import study
from rosesql.sources import open_source

DAYS = [
    date(2024, 2, 29),
    date(2000, 2, 29),
    *(date(2025, 1, 31) - timedelta(n) for n in range(38)),
]
DOCUMENT = r'{"pages": 2, "tags": [[], {}, -1.5e3, null], "title": "a }, b"}'
BROKEN = [
    ("31/02/2025", "29 Feb 2025", 20250431, "2025-02-31T10:00:00+01:00", '{"pages": 5'),
    ("29/02/1900", "31 Jun 2025", 20250229, "2025-01-05T10:00:00+02:00", "{'pages': 5}"),
    ("31/11/2025", "12 Foo 2025", 20250230, "2025-01-05T10:00:00+02:00", '{"pages": 5}}'),
]


@pytest.fixture(scope="module", params=ALL_ENGINES)
def visits(request):
    rows = [
        (f"{d:%d/%m/%Y}", f"{d:%d %b %Y}", int(f"{d:%Y%m%d}"), f"{d}T10:00:00+01:00", DOCUMENT)
        for d in DAYS
    ]
    quoted = [
        ["'" + c.replace("'", "''") + "'" if c != row[2] else str(c) for c in row]
        for row in rows + BROKEN
    ]
    with scratch_database(request.param) as database:
        database.execute(
            "CREATE TABLE visits (seen_on VARCHAR(20), left_on VARCHAR(20), paid_dt INTEGER,"
            " logged_at VARCHAR(30), extra VARCHAR(99))",
            f"INSERT INTO visits VALUES {', '.join('(' + ', '.join(row) + ')' for row in quoted)}",
        )
        with closing(open_source(database.url, 30)) as source:
            yield source, study(source)


@pytest.mark.parametrize(
    ("figure", "value", "says"),
    [
        ("max(seen_on)", "2025-01-31", "seen on is no date"),
        ("min(seen_on)", "2000-02-29", "seen on is no date"),
        ("max(left_on)", "2025-01-31", "left on is no date"),
        ("min(paid_dt)", "2000-02-29", "paid dt is no date"),
        ("min(logged_at)", "2000-02-29 09:00:00", ""),
        ("sum(pages)", 80, "extra is no JSON"),
    ],
)
def test_the_cell_counts_as_missing(visits, figure, value, says):
    source, knowledge = visits
    query = finished(f"SELECT {figure} FROM visits", knowledge)
    result = source.run(source.compile(query, knowledge.catalog), 10)
    assert plain(result.rows, True) == plain([[value]], True)
    notes = audit(Probe(query, result, source, knowledge))
    # SQLite takes the digits 20250431 for a day in April.
    says = "" if (source.dialect, figure) == ("sqlite", "min(paid_dt)") else says
    assert notes == [f"3 rows whose {says} are left out."] * bool(says)


def test_a_column_of_a_json_type_needs_no_check():
    with scratch_database("postgres") as database:
        database.execute(
            "CREATE TABLE visits (extra JSONB)", f"INSERT INTO visits VALUES ('{DOCUMENT}'), (NULL)"
        )
        with closing(open_source(database.url, 30)) as source:
            knowledge = study(source)
            sql = source.compile(
                finished("SELECT sum(pages) FROM visits", knowledge), knowledge.catalog
            )
            assert (source.run(sql, 1).rows, "REGEXP" in sql) == ([[2]], False)
