import pytest
from contract_cases import cases, load
from hypothesis import given
from hypothesis import strategies as st
from scratch import ALL_ENGINES, DIALECTS
from sqlglot import exp

from rosesql.errors import RefusedError, RoseSQLError
from rosesql.sources import duckdb_source, sqlite
from rosesql.sources.guard import as_checked, check_read_only
from rosesql.sources.servers import source as server_source

CASES = load("read_only")
CALLS = {
    "sqlite": "load_extension('absent')",
    "duckdb": "getenv('ABSENT')",
    "postgres": "pg_sleep(0)",
    "mysql": "sleep(0)",
    "snowflake": "not_known(0)",
}
NESTS = [
    "(SELECT {})",
    "COALESCE(NULL, {})",
    "CASE WHEN {} IS NULL THEN 1 END",
    "(SELECT 1 FROM staff ORDER BY {})",
    "(WITH c AS (SELECT {} AS x) SELECT x FROM c)",
    "(SELECT 1 UNION SELECT SUM(1) OVER (PARTITION BY {}))",
    "/* ' */ {} -- '\n",
]


def contents(source):
    columns = {table.name: table.columns for table in source.catalog().tables}
    return columns, source.run("SELECT * FROM staff ORDER BY id", 9).rows


@pytest.fixture
def folder(tmp_path):
    tmp_path.chmod(0o777)
    return tmp_path


@pytest.mark.parametrize(("engine", "sql"), cases(CASES["writes"]) + cases(CASES["effects"]))
def test_all_but_reading_is_refused(source, sql, folder):
    sql = sql.replace("{folder}", str(folder))
    before = source.run("SELECT * FROM staff ORDER BY id", 9)
    with pytest.raises(RefusedError):
        source.run(sql, 9)
    with pytest.raises(RefusedError):
        next(source.stream(sql))
    assert source.run("SELECT * FROM staff ORDER BY id", 9) == before
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("engine", "sql"), cases(CASES["writes"], [e for e in ALL_ENGINES if e != "trino"])
)
def test_the_engine_refuses_what_the_guard_might_miss(source, sql, folder, monkeypatch):
    before = contents(source)
    with monkeypatch.context() as patch:
        for module in (sqlite, duckdb_source, server_source):
            patch.setattr(module, "check_read_only", lambda *_: exp.select("1"))
        patch.setattr(server_source, "as_checked", lambda sql, _: sql)
        patch.setattr(server_source, "called_names", lambda *_: set())
        with pytest.raises(RoseSQLError):
            source.run(sql.replace("{folder}", str(folder)), 9)
    assert contents(source) == before
    assert not list(folder.iterdir())


@pytest.mark.parametrize(("engine", "case"), cases(CASES["reads"]))
def test_reading_that_only_looks_like_more_is_run(source, case):
    sql, cell = case
    assert source.run(sql, 1).rows[0][0] == cell


@given(st.sampled_from(sorted(CALLS)), st.lists(st.sampled_from(NESTS), max_size=5), st.booleans())
def test_no_nesting_hides_a_call(dialect, nests, upper):
    call, harmless = CALLS[dialect].upper() if upper else CALLS[dialect], "ABS(1)"
    for nest in nests:
        call, harmless = nest.format(call), nest.format(harmless)
    assert check_read_only(f"SELECT {harmless}", dialect).find(exp.Abs)
    with pytest.raises(RefusedError):
        check_read_only(f"SELECT {call}", dialect)


@given(
    st.sampled_from(sorted(set(DIALECTS.values()))),
    st.lists(st.sampled_from([*"'\"\\;#`$ \né", "--", "/*!", "*/", "sleep(1)", "into"])).map(
        "".join
    ),
)
def test_any_text_stays_one_value(dialect, text):
    sql = f"SELECT {exp.Literal.string(text).sql(dialect)}"
    assert check_read_only(sql, dialect).selects[0].name == text
    assert as_checked(f"/* a */ {sql}; -- b", dialect) == sql
