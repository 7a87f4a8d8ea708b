"""Where reports are kept: by name in the home folder, or in a file that ends in .toml."""

import os
import re
from pathlib import Path
from typing import Any

import msgspec

from rosesql.atomic_file import replacing
from rosesql.errors import InputError, NotFoundError
from rosesql.home import home
from rosesql.reports.file import Report, as_toml, from_toml
from rosesql.state.describe import describe

MAX_REPORT_BYTES = 2**20

_NAME = re.compile(r"\w[\w -]{0,59}(?<! )")


def named(name: str, owner: str = "") -> Path:
    """For a name that must not be a path, such as one from a web page. Each owner has a folder."""
    if not _NAME.fullmatch(name):
        raise InputError("Name a report with up to 60 letters, digits, spaces, _ and -.")
    return _folder(owner) / f"{name}.toml"


def existing(name: str, owner: str) -> Path:
    if not (path := named(name, owner)).exists():
        raise NotFoundError(f"There is no report called {name}. Choose one from the list.")
    return path


def _folder(owner: str = "") -> Path:
    return home() / "reports" / owner


def _is_named(path: Path) -> bool:
    return _folder() in (path.parent, path.parent.parent)


def locate(name_or_path: str | Path) -> Path:
    text = os.fspath(name_or_path)
    if text.lower().endswith(".toml") and "\0" not in text:
        return Path(os.path.expanduser(text))
    if isinstance(name_or_path, Path) or os.path.basename(text) != text:
        raise InputError("End a report's path with .toml, or give a name with no folder.")
    return named(text)


def check_free(path: Path, overwrite: bool) -> None:
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or allow overwriting.")


def write(report: Report, path: Path, overwrite: bool) -> None:
    check_free(path, overwrite)
    data = as_toml(report).encode(errors="replace")
    if len(data) > MAX_REPORT_BYTES:
        raise InputError("This query is too long to save as a report. Shorten it.")
    try:
        if is_named := _is_named(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, 0o600 if is_named else 0o666) as file:
            file.write(data)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Name another.") from error


def read(path: Path) -> Report:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_REPORT_BYTES + 1)
    except FileNotFoundError as error:
        raise InputError(f"There is no report at {path}. See: rosesql report list") from error
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    if len(data) > MAX_REPORT_BYTES:
        raise InputError(f"{path} is larger than 1 MiB, so it is no report. Check the path.")
    return from_toml(data, path)


def delete(path: Path) -> None:
    if not _is_named(path) or not path.exists():
        read(path)  # Elsewhere, only what is surely a report.
    try:
        path.unlink()
    except OSError as error:
        raise InputError(f"Cannot delete {path} ({error.strerror}). Check its rights.") from error


def summary(path: Path) -> dict[str, Any]:
    """As JSON data."""
    report = read(path)
    return {
        "name": path.stem,
        "question": report.question,
        "reading": describe(report.query),
        "database": report.database,
        "parameters": msgspec.to_builtins(report.parameters),
    }


def listing(owner: str = "") -> list[dict[str, Any]]:
    """The summary of each named report. One that cannot be read has a `name` and an `error`."""
    found = []
    for path in sorted(_folder(owner).glob("*.toml")):
        try:
            found.append(summary(path))
        except InputError as error:
            found.append({"name": path.stem, "error": str(error)})
    return found
