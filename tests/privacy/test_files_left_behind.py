"""What rosesql writes to disk, who can read it, and what is left after a failure."""

import os
import stat
import subprocess
import sys
from contextlib import closing
from unittest.mock import Mock

import pytest

import rosesql
from rosesql.home import home
from rosesql.saved import Library

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no such rights or limits")

FORMATS = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet")
ROWS = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {}) SELECT i * i FROM n"
KILLED_EXPORT = f"""
import os, sys, rosesql
from rosesql.export.table import Table

def batches(table):
    yield [[1]] * 5000
    os.kill(os.getpid(), 9)

Table.batches = batches
rosesql.connect().sql("{ROWS.format(5)}").export(sys.argv[1])
"""
EXPORTS_WITHOUT_ROOM = f"""
import gc, resource, sys, rosesql

with rosesql.connect() as database:
    for rows, limit in ((3, 4000), (9000, 20000)):
        reply = database.sql("{ROWS}".format(rows))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
        for path in sys.argv[1:] if rows > 3 else [p for p in sys.argv if p.endswith("xlsx")]:
            try:
                reply.export(path)
            except rosesql.RoseSQLError as error:
                print(error)
            gc.collect()
"""


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def run(script, *arguments, temporary):
    environment = os.environ | {"TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(params=["linked", "copied"])
def any_system(request, monkeypatch):
    if request.param == "copied":
        monkeypatch.setattr(os, "link", Mock(side_effect=OSError))


def test_others_can_read_nothing_in_a_home_that_they_can_enter(tmp_path):
    folder = home()
    (folder / "reports").mkdir()
    (folder / "reports" / "old.toml").write_text("from an earlier release")
    folder.chmod(0o755)
    (data := tmp_path / "pay.csv").write_text("name,salary\na,10\nb,20\n")
    with rosesql.connect(data) as database, closing(Library(database)) as library:
        chat = library.create()
        chat.act({"type": "sql", "sql": "SELECT SUM(salary) FROM pay"})
        assert chat.confirm()
        database.save_report(chat.reply(0), "pay")
    kept = [path for path in folder.iterdir() if path.is_dir() or path.stat().st_size]
    assert {"files", "reports", "examples"} <= {path.name for path in kept}
    assert [path.name for path in kept if mode_of(path) & 0o077] == []
    assert mode_of(folder) == 0o755


@pytest.mark.parametrize("mode", [0o600, 0o660, None])
def test_a_replaced_file_keeps_its_rights(tmp_path, mode, any_system):
    export, report = paths = tmp_path / "a.csv", tmp_path / "a.toml"
    for path in paths if mode else ():
        path.touch()
        path.chmod(mode)
    with rosesql.connect() as database:
        reply = database.conversation().use_sql("SELECT COUNT(*) AS n FROM customers")
        reply.export(export, overwrite=True)
        database.save_report(reply, report, overwrite=True)
    assert {path: mode_of(path) for path in tmp_path.iterdir()} == dict.fromkeys(
        paths, mode or 0o644
    )
    assert export.read_text() == "n\n8\n"


def test_a_deleted_conversation_is_in_no_file():
    def holders():
        files = home().glob("conversations.*")
        return [file.name for file in files if b"5ECBE7" in file.read_bytes()]

    with rosesql.connect() as database, closing(Library(database)) as library:
        chat = library.create()
        chat.act({"type": "sql", "sql": "SELECT upper('5ecbe7') FROM customers"})
        assert holders()
        library.delete(chat.id)
        assert holders() == []


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_killed_export_leaves_no_rows(tmp_path, monkeypatch, ending):
    (out := tmp_path / "out").mkdir()
    (temporary := tmp_path / "tmp").mkdir()
    assert run(KILLED_EXPORT, out / f"a.{ending}", temporary=temporary).returncode == -9
    assert list(out.iterdir()) == []
    assert [mode_of(path) for path in temporary.iterdir()] == [0o700] * (ending == "xlsx")
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with rosesql.connect() as database:
        database.sql("SELECT 1").export(out / "next.xlsx")
    assert list(temporary.iterdir()) == []


def test_a_full_disk_gives_one_line_in_every_format(tmp_path):
    paths = [tmp_path / f"a.{ending}" for ending in FORMATS]
    done = run(EXPORTS_WITHOUT_ROOM, *paths, temporary=tmp_path)
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        f"Cannot write {path} (File too large). Free some space."
        for path in (tmp_path / "a.xlsx", *paths)
    ]
    assert list(tmp_path.iterdir()) == []
