import sqlite3
import stat
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest
from saved_support import act, opened

from rosesql.errors import SourceError
from rosesql.home import home
from rosesql.saved import file
from rosesql.saved.pieces import Pieces

TALKER = """
import sys, rosesql
from rosesql.saved import Library
library = Library(rosesql.connect(None, "no-such-model.gguf"))
chat = library.open(sys.argv[1]) if sys.argv[1] else library.create()
for number in range(int(sys.argv[2])):
    chat.act({"type": "sql", "sql": f"SELECT {number} FROM products"})
    print(chat.id, flush=True)
"""


def talker(id, turns):
    command = [sys.executable, "-c", TALKER, id, str(turns)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def run_script(script):
    with closing(sqlite3.connect(home() / "conversations.sqlite")) as raw:
        raw.executescript(script)


@pytest.mark.parametrize("fails", [False, True])
def test_a_migration_runs_once_and_whole_or_not_at_all(monkeypatch, fails):
    with opened() as library:
        library.create()

    def migrate(connection):
        connection.execute("UPDATE conversations SET title = title || '!'")
        connection.execute("SELECT nonsense" if fails else "SELECT 1")

    with monkeypatch.context() as patch:
        patch.setattr(file, "MIGRATIONS", (*file.MIGRATIONS, migrate))
        for _ in range(2):
            with pytest.raises(SourceError) if fails else nullcontext(), opened():
                pass
    with closing(sqlite3.connect(home() / "conversations.sqlite")) as raw:
        [(title, version)] = raw.execute(
            "SELECT title, user_version FROM conversations, pragma_user_version"
        )
    assert (title.count("!"), version) == (not fails, len(file.MIGRATIONS) + (not fails))


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda path: run_script("PRAGMA user_version = 99"), "format 99.*Upgrade"),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: (path.unlink(), run_script("CREATE TABLE other (a)")), "does not hold"),
        (lambda path: run_script("UPDATE turns SET record = '{'"), "damaged"),
        (lambda path: run_script("DELETE FROM pieces"), "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_alone(spoil, says):
    with opened() as library:
        id = library.create().id
        act(library.open(id), "sql", sql="SELECT name FROM products")
    spoil(path := home() / "conversations.sqlite")
    before = path.read_bytes()
    with pytest.raises(SourceError, match=says), opened() as library:
        act(library.open(id), "sql", sql="SELECT name FROM products")
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such rights")
def test_the_files_are_private(library):
    act(library.create(), "sql", sql="SELECT name FROM products")
    modes = {p.suffix: stat.S_IMODE(p.stat().st_mode) for p in home().glob("conversations.sqlite*")}
    assert modes == dict.fromkeys((".sqlite", ".sqlite-wal", ".sqlite-shm"), 0o600)


def test_finished_turns_survive_a_kill():
    with talker("", 10_000) as process:
        ids = [process.stdout.readline().strip() for _ in range(5)]
        process.kill()
        ids += process.stdout.read().split()
    with opened() as library:
        chat = library.open(ids[0])
        rows = [turn.to_dict()["rows"][0] for turn in chat.turns()]
        assert rows[: len(ids)] == [[number] for number in range(len(ids))]
        assert act(chat, "sql", sql="SELECT COUNT(*) FROM customers")["rows"] == [[8]]


def test_processes_share_a_new_file_and_one_conversation():
    def finish(*processes):
        outputs = [process.communicate(timeout=120)[0].split() for process in processes]
        assert [process.returncode for process in processes] == [0, 0]
        return outputs[0][0]

    id = finish(talker("", 1), talker("", 1))
    finish(talker(id, 20), talker(id, 20))
    with opened() as library:
        assert sorted(each.turns for each in library.list()) == [1, 41]
        assert [turn.number for turn in library.open(id).turns()] == list(range(41))


def test_a_turn_decodes_no_more_late_in_a_conversation(library, monkeypatch):
    get, counts = Pieces._get, []

    def counted(*arguments):
        counts[-1] += 1
        return get(*arguments)

    monkeypatch.setattr(Pieces, "_get", counted)
    id = library.create().id
    for number in range(12):
        counts.append(0)
        act(library.open(id), "sql", sql=f"SELECT name FROM products WHERE price > {number}")
    assert counts[-1] == counts[3]
