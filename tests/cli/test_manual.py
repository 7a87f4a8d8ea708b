"""The help starts quickly, and the manual leaves nothing out."""

import subprocess
import sys
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command

from rosesql.cli.app import app
from rosesql.cli.chat import COMMANDS
from rosesql.reply import Reply

MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def test_the_manual_names_every_command_flag_and_field():
    commands = dict(get_command(app).commands)
    for group in ("confirmed", "glossary", "report"):
        commands |= {f"{group} {n}": c for n, c in commands.pop(group).commands.items()}
    # The manual leaves the options of `eval` to its help.
    parameters = [p for name in commands.keys() - {"eval"} for p in commands[name].params]
    names = [
        *(f"rosesql {name}" for name in commands),
        *(flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")),
        *(command.usage for command in COMMANDS),
        *(field.name for field in fields(Reply)),
    ]
    assert [name for name in names if f"`{name}" not in MANUAL] == []


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"sqlglot", "rich", "httpx", "prompt_toolkit", "numpy"}),
        (["sql", "SELECT 1"], {"xllamacpp", "huggingface_hub", "httpx"}),
        (["state", "SELECT 1"], {"xllamacpp", "huggingface_hub", "httpx"}),
        (["schema"], {"xllamacpp", "huggingface_hub", "httpx"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "rosesql", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported & unwanted == set()


def test_version(rosesql):
    assert rosesql("--version").out.split() == ["rosesql", version("rosesql")]
