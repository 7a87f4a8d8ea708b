"""Finds a database's glossary on disk, and applies all of it or none."""

import codecs
import hashlib
import os
import shlex
from pathlib import Path

from rosesql.catalog.glossary import Mistake
from rosesql.errors import InputError
from rosesql.home import home
from rosesql.indexing.glossary_binding import Binding
from rosesql.sources.base import Source

MAX_GLOSSARY_BYTES = 4 * 2**20


def glossary_path(source: Source, chosen: str | Path | None = None) -> Path:
    """Where the glossary is, or would be. Opening a database through a link must not shed it."""
    if chosen is not None:
        return Path(os.path.expanduser(chosen))
    if not source.path:
        digest = hashlib.sha256(source.location.encode()).hexdigest()
        return home() / "glossaries" / f"{digest[:24]}.glossary"
    places = [Path(f"{path}.glossary") for path in (source.path, source.path.resolve())]
    return next(filter(os.path.lexists, places), places[0])


def apply_glossary(source: Source, chosen: str | Path | None) -> Binding:
    """With no file chosen and none beside the database, the glossary is empty."""
    path = glossary_path(source, chosen)
    is_absent = chosen is None and not os.path.lexists(path)
    binding = Binding(source, "" if is_absent else read_glossary(path), path)
    if binding.mistakes and source.location.startswith("frames:"):
        raise InputError(located(path, binding.mistakes[0]))
    if binding.mistakes:
        check = ["rosesql", "glossary", "check", "--db", str(source.path or source.location)]
        command = shlex.join(check if chosen is None else [*check, "--glossary", str(path)])
        raise InputError(f"{located(path, binding.mistakes[0])} To list every error: {command}")
    return binding


def located(path: Path, mistake: Mistake) -> str:
    return f"{path}:{mistake.line}: {mistake.message}"


def read_glossary(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_GLOSSARY_BYTES + 1)
    except FileNotFoundError as error:
        advice = "Check the path, or start one with: rosesql glossary draft"
        raise InputError(f"There is no glossary at {path}. {advice}") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    if len(data) > MAX_GLOSSARY_BYTES:
        raise InputError(f"{path} is larger than {MAX_GLOSSARY_BYTES // 2**20} MiB. Shorten it.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as UTF-8.")
    return text
