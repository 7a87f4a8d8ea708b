"""The command runs as a real process, against a scripted model server on loopback."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from model_server import model_server


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, embedder):
    for name in ("FORCE_COLOR", "NO_COLOR", "COLUMNS", "LINES", "TTY_COMPATIBLE", "ROSESQL_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def rosesql():
    def run(*arguments, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "rosesql", *map(str, arguments)],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=120,
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    return run


@pytest.fixture
def model(monkeypatch):
    with model_server() as server:
        monkeypatch.setenv("ROSESQL_MODEL", server.url)
        yield server
