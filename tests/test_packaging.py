"""What `run.py` decides. CI runs it for real, and `.ci/check-install` tries the built package."""

import importlib.util
import shutil
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement


@pytest.fixture
def script(tmp_path, monkeypatch):
    """A copy of run.py that records its set-up steps and its last command, and runs neither."""
    (tmp_path / "pyproject.toml").write_text("version = 1")
    path = shutil.copy(Path(__file__).parents[1] / "run.py", tmp_path)
    spec = importlib.util.spec_from_file_location("run", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.steps = []

    def set_up(command, advice):
        module.steps.append("venv" if "venv" in command else command[-1])
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()

    module.set_up = set_up
    module.hand_over = lambda name, arguments: [name, *arguments]
    monkeypatch.chdir(tmp_path)
    return module


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ("", "rosesql chat"),
        ("--db shop.sqlite", "rosesql chat --db shop.sqlite"),
        ("schema --json", "rosesql schema --json"),
        ("--help", "rosesql --help"),
        ("test -k demo", "pytest -k demo"),
    ],
)
def test_where_the_arguments_go(script, arguments, command):
    assert script.main(arguments.split()) == command.split()


def test_it_installs_only_what_is_missing(script):
    for extra in ("all", "all", "test", "all", "test"):
        script.install(extra)
    assert script.steps == ["venv", ".[all]", ".[all,test]"]


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        (lambda script: (script.ROOT / "pyproject.toml").write_text("version = 2"), [".[all]"]),
        (lambda script: script.PYTHON.unlink(), ["venv", ".[all]"]),
    ],
    ids=["a changed project", "a lost Python"],
)
def test_it_installs_again_after(script, change, steps):
    script.install("all")
    change(script)
    script.install("all")
    assert script.steps[2:] == steps


def test_an_interrupted_set_up_starts_over(script, monkeypatch):
    def interrupt(command, advice):
        raise KeyboardInterrupt

    script.install("all")
    with monkeypatch.context() as patch:
        patch.setattr(script, "set_up", interrupt)
        with pytest.raises(KeyboardInterrupt):
            script.install("test")
    script.install("all")
    assert script.steps[2:] == ["venv", ".[all]"]


@pytest.mark.parametrize(
    ("python", "system", "is_wanted"),
    [
        ("3.14", "#1 SMP Debian 6.1.0-1", True),
        ("3.15", "#1 SMP Debian 6.1.0-1", False),
        ("3.11", "Darwin Kernel Version 23.6.0: root:xnu", False),
        ("3.11", "Darwin Kernel Version 24.0.0: root:xnu", True),
    ],
)
def test_all_holds_the_graph_engine_only_where_it_installs(python, system, is_wanted):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    extras = project["project"]["optional-dependencies"]
    others, graph = map(Requirement, extras["all"])
    assert "graph" not in others.extras
    assert graph.specifier == Requirement(*extras["graph"]).specifier
    machine = {"python_version": python, "platform_version": system}
    assert graph.marker.evaluate(machine) is is_wanted
