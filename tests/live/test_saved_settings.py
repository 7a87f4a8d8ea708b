"""Reports and conversations keep the reading options and the glossary of their source."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

import rosesql
from rosesql.cli.option_groups import Talk, Target
from rosesql.cli.saving import connect_as_saved
from rosesql.saved import Library

TOTAL = "SELECT SUM(amount) FROM sales"
SALES = "shop,amount,card\nEast,1.250,secret\nWest,5.500,secret\n"


def command(*arguments):
    call = [sys.executable, "-m", "rosesql", *map(str, arguments), "--json"]
    lines = subprocess.run(call, capture_output=True, text=True).stdout.splitlines()
    return list(map(json.loads, lines))


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "sales.csv").write_text(SALES)
    return path


@pytest.fixture
def id(path, tmp_path, monkeypatch):
    """Of a conversation, whose answer is also the report `total`."""
    (tmp_path / "terms").write_text("hide sales.card")
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        database = rosesql.connect(path, decimal="comma", glossary="terms")
    with database, closing(Library(database)) as library:
        chat = library.create()
        assert chat.act({"type": "sql", "sql": TOTAL}).to_dict()["rows"] == [[6750]]
        database.save_report(chat.reply(0), "total")
        return chat.id


@pytest.mark.parametrize(("options", "total"), [({}, 6750), ({"decimal": "point"}, 6.75)])
def test_in_python_and_on_a_server(path, id, options, total):
    with rosesql.connect(path, **options) as database, closing(Library(database)) as library:
        chat = library.open(id)
        assert chat.act({"type": "sql", "sql": "SELECT card FROM sales"}).to_dict()["rows"] == []
        assert database.run_report("total").rows == chat.reply(0).rows == [[total]]
        database.save_report(chat.reply(0), "again")
        assert database.run_report("again").rows == [[total]]


def test_a_saved_glossary_never_replaces_the_sources_own(path, id):
    path.with_suffix(".csv.glossary").write_text("hide sales.amount")
    with rosesql.connect(path) as database, pytest.raises(rosesql.RoseSQLError, match="no column"):
        database.run_report("total")


def test_report_run_on_the_same_file_and_the_next(id, tmp_path):
    (later := tmp_path / "later.csv").write_text(SALES.replace("5.500", "2.000"))
    assert command("report", "run", "total")[0]["rows"] == [[6750]]
    assert command("report", "run", "total", "--db", later)[0]["rows"] == [[3250]]


def test_resume(path, id):
    with connect_as_saved(Talk(), Target(str(path)), id) as database:
        assert database.sql(TOTAL).rows == [[6750]]
        assert database.sql("SELECT card FROM sales").kind == "error"
