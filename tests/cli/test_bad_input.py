"""Bad input gets one line that says what to do."""

import socket
import sqlite3
from contextlib import closing

import pytest

from rosesql.cli.failures import attempt
from rosesql.demo import demo_path

COMMANDS = [["chat"], ["ask", "Hello"], ["sql", "SELECT 1"], ["state", "SELECT 1"], ["schema"]]


def assert_one_line(run, status, words):
    (line,) = run.err.splitlines()
    assert run.status == status
    assert words in line


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_missing_database_is_an_error_object(rosesql, tmp_path, command):
    run = rosesql(*command, "--json", "--db", tmp_path / "missing.sqlite")
    assert [reply["kind"] for reply in run.objects] == ["error"]
    assert run.status == 1
    assert not (tmp_path / "missing.sqlite").exists()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"name,salary\n" * 50, "not a SQLite database"),
        (lambda data: data[:100] + b"\xff" * 4000, "corrupt"),
    ],
)
def test_a_damaged_database(rosesql, tmp_path, damage, words):
    path = tmp_path / "[red]data.sqlite"
    path.write_bytes(damage(demo_path().read_bytes()))
    run = rosesql("schema", "--db", path)
    assert_one_line(run, 1, words)
    assert str(path) in run.err


def test_a_locked_database(rosesql):
    with closing(sqlite3.connect(demo_path())) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert_one_line(rosesql("sql", "SELECT 1"), 1, "locked")


def test_a_file_that_is_no_model(rosesql):
    assert_one_line(rosesql("chat", "--model", demo_path()), 1, "is not a model")


def test_a_server_that_is_down(rosesql):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = rosesql("chat", "--model", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert_one_line(run, 1, "does not answer")


def test_a_home_that_cannot_be_made(rosesql):
    run = rosesql("schema", env={"ROSESQL_HOME": str(demo_path() / "home")})
    assert_one_line(run, 1, "Set ROSESQL_HOME")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ask"], "QUESTION"),
        (["ask", "--today", "31/12/2025", "Hello"], "YYYY-MM-DD"),
        (["ask", "--effort", "heroic", "Hello"], "normal"),
        (["sql", "--max-rows", "0", "SELECT 1"], "from 1"),
        (["sql", "--timeout", "nan", "SELECT 1"], "above 0"),
        (["sing"], "sing"),
    ],
)
def test_a_wrong_call(rosesql, arguments, words):
    run = rosesql(*arguments)
    assert_one_line(run, 2, words)
    assert run.out == ""


def test_a_bug_is_a_reply_unless_it_is_being_debugged(monkeypatch):
    reply = attempt({}.__getitem__, "question")
    assert reply.kind == "error"
    assert "KeyError" in reply.message
    monkeypatch.setenv("ROSESQL_DEBUG", "1")
    with pytest.raises(KeyError):
        attempt({}.__getitem__, "question")
