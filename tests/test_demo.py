import sqlite3
from contextlib import closing

import pytest

from rosesql import demo
from rosesql.demo import demo_path


def column(sql):
    with closing(sqlite3.connect(demo_path())) as connection:
        return [row[0] for row in connection.execute(sql)]


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "files", lambda package: tmp_path)
    return tmp_path / "company.sql"


@pytest.mark.parametrize(
    ("table", "rows"),
    {
        "departments": 5,
        "employees": 12,
        "customers": 8,
        "products": 8,
        "orders": 12,
        "order_items": 17,
    }.items(),
)
def test_sizes(table, rows):
    assert column(f"SELECT COUNT(*) FROM {table}") == [rows]


def test_every_key_points_at_a_row():
    assert column("PRAGMA foreign_key_check") == []


def test_the_top_employee_depends_on_the_reading():
    handled = "(SELECT COUNT(*) FROM orders WHERE employee_id = employees.id)"
    tops = [
        column(f"SELECT name FROM employees WHERE {by} = (SELECT MAX({by}) FROM employees)")
        for by in ("salary", handled, "-julianday(hire_date)")
    ]
    assert tops == [["Ingrid Halloway"], ["Diego Fairbanks"], ["Margit Osborne"]]


def test_it_is_built_once():
    assert demo_path().stat().st_ino == demo_path().stat().st_ino


def test_a_changed_script_is_built_again(script):
    for value in (1, 2):
        script.write_text(f"CREATE TABLE t AS SELECT {value};")
        assert column("SELECT * FROM t") == [value]


def test_a_failed_build_leaves_no_file(script, tmp_path, monkeypatch):
    monkeypatch.setenv("ROSESQL_HOME", str(tmp_path / "home"))
    script.write_text("CREATE TABLE t (x NOT NULL); COMMIT; INSERT INTO t VALUES (NULL);")
    with pytest.raises(sqlite3.IntegrityError):
        demo_path()
    assert [path for path in (tmp_path / "home").rglob("*") if path.is_file()] == []
