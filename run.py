"""Runs rosesql from this folder with nothing but Python, in an environment of its own.

python run.py             the chat, on the demo database
python run.py ARGUMENTS   any rosesql command; options alone go to the chat
python run.py test        the tests; further arguments go to pytest
python run.py lint        ruff, mypy and the import contracts
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Not .venv, which may be the user's own: this folder is emptied without asking.
ENVIRONMENT = ROOT / ".run"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / "installed"
LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("lint-imports",),
)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python meets first)
        sys.exit("rosesql needs Python 3.11 or newer. Run this again with a newer Python.")
    first = arguments[0] if arguments else "-"
    if first == "lint":
        install("lint")
        statuses = [
            subprocess.call([PYTHON.with_name(tool), *options], cwd=ROOT)
            for tool, *options in LINTERS
        ]
        return int(any(statuses))
    if first == "test":
        install("test")
        os.chdir(ROOT)
        return hand_over("pytest", arguments[1:])
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["chat", *arguments]
    install("all")
    return hand_over("rosesql", arguments)


def install(extra):
    """The stamp is written last, so an environment without one is rebuilt from nothing."""
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    # An environment survives neither a move nor a change of Python.
    place = hashlib.sha256(ascii((ROOT, sys.version)).encode()).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.is_file() and PYTHON.is_file() else []
    if stamp[:2] == [place, project] and extra in stamp[2:]:
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    STAMP.unlink(missing_ok=True)
    if stamp[:1] != [place]:
        set_up(
            [sys.executable, "-m", "venv", "--clear", ENVIRONMENT],
            "Check that this folder is yours to write to. Debian and Ubuntu need python3-venv.",
        )
    extras = sorted({"all", extra, *stamp[2:]})
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    set_up(
        [*pip, "--prefer-binary", "--editable", f".[{','.join(extras)}]"],
        "Check the network and the free disk space, then run this again.",
    )
    STAMP.write_text(" ".join([place, project, *extras]))


def set_up(command, advice):
    # Standard input and output belong to rosesql, which may be reading questions or writing JSON.
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"The set-up failed. {advice}")


def hand_over(module, arguments):
    # -P keeps a file in the current folder from standing in for an installed module.
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows has no true exec, so this process stays, and leaves Ctrl-C to the other.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
