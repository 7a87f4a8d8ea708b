import sys

import pytest

from rosesql.errors import InputError, SourceError

PLUGIN = """
from rosesql.plugins import Catalog, Result, Source

class Echo(Source):
    name = location = "echo"
    dialect = "sqlite"

    def __init__(self, url, timeout):
        self.given = [url, timeout]

    def catalog(self): return Catalog(())
    def run(self, sql, max_rows): return Result(["url", "timeout"], [self.given])
    def hide(self, columns): pass
    def close(self): pass
"""


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (tmp_path / "echo_source.py").write_text(PLUGIN)
    metadata = tmp_path / "echo_source-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: echo-source\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[rosesql.sources]\necho = echo_source:Echo\nbroken = absent_module:Source\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_a_plugin_is_chosen_by_its_scheme(plugins, opened):
    assert opened("echo://a/b", 7).run("SELECT 1", 1).rows == [["echo://a/b", 7]]
    with pytest.raises(SourceError, match="broken:// does not load"):
        opened("broken://a/b")


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [
        ("postgres", "psycopg", "postgres"),
        ("postgresql+psycopg", "psycopg", "postgres"),
        ("mariadb", "pymysql", "mysql"),
        ("trino", "trino", "trino"),
        ("mysql", "sqlalchemy", "mysql"),
    ],
)
def test_a_missing_driver_gives_the_command(scheme, module, extra, opened, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "rosesql\[{extra}\]"'):
        opened(f"{scheme}://")


@pytest.mark.parametrize(
    "target",
    [
        "unheard://ann:secret@/shop",
        "snowflake://ann:secret@/shop",
        "postgresql://ann:secret/shop",
        "postgresql:/ann:secret@server/shop",
        "jdbc:postgresql:///shop?password=secret",
        "dbname=shop password=secret",
        "sqlite://ann:secret@/shop",
    ],
)
def test_an_address_that_cannot_be_used_is_not_repeated(target, opened):
    with pytest.raises(SourceError) as error:
        opened(target)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("scheme", ["mssql+pyodbc", "oracle", "snowflake", "bigquery", "redshift"])
def test_an_engine_whose_sql_is_not_written_is_refused_by_name(scheme, opened):
    with pytest.raises(SourceError, match=f"Cannot open {scheme.partition('+')[0]}://.* plugin"):
        opened(f"{scheme}://")


def test_a_duckdb_file_is_known_by_its_contents(tmp_path, opened):
    path = tmp_path / "shop.db"
    with pytest.importorskip("duckdb").connect(path) as connection:
        connection.execute("CREATE TABLE t (a INTEGER)")
    assert opened(path).dialect == opened(f"duckdb:///{path}").dialect == "duckdb"
