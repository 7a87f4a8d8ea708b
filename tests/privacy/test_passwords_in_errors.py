import sys
from unittest.mock import Mock

import pytest

from rosesql.cli import app

URL = "postgresql://ann:hunter2@db.invalid/shop"


@pytest.mark.parametrize(
    "arguments",
    [
        ["schema", URL],
        [URL],
        ["schema", "--timeout", URL],
        ["schema", f"--decimal={URL}"],
        ["schema", "--timeout", "mysql://ann:hunter2\\'@/ x@db.invalid/shop"],
        ["schema", "postgresql://db.invalid/shop?password=hunter2&user=ann"],
        ["schema", "ann:hunter2@db.invalid/shop"],
        ["schema", "--glossary", URL],
        ["sql", "SELECT 1", "--export", URL],
        ["sql", URL],
        ["report", "show", f"{URL}.toml"],
    ],
    ids=" ".join,
)
def test_an_error_never_repeats_a_password(arguments, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["rosesql", *arguments])
    monkeypatch.setattr(app, "logging", Mock())
    with pytest.raises(SystemExit) as ending:
        app.main()
    assert ending.value.code
    shown = "".join(capsys.readouterr())
    assert shown
    assert "hunter2" not in shown
