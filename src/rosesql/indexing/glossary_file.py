"""Finds a database's glossary on disk, and applies all of it or none."""

import os
import shlex
from pathlib import Path

from rosesql.catalog.glossary import Mistake, is_key, parse_glossary
from rosesql.catalog.schema import Catalog
from rosesql.errors import InputError
from rosesql.indexing.glossary_binding import Binding
from rosesql.indexing.glossary_places import own_glossary, related_glossaries
from rosesql.indexing.glossary_related import Columns, hidden_by
from rosesql.sources.base import Source
from rosesql.sources.encodings import detect_encoding

MAX_GLOSSARY_BYTES = 4 * 2**20


def glossary_path(source: Source, chosen: str | Path | None = None) -> Path:
    """Where the glossary is, or would be."""
    if chosen is not None:
        return Path(os.path.expanduser(chosen))
    return own_glossary(source.location, source.path)


def glossary_texts(location: str, path: Path | None, chosen: str | Path | None) -> list[str]:
    """All that `apply_glossary` would read, to tell when it has changed."""
    if chosen is not None:
        return [read_glossary(Path(chosen))]
    files = [own_glossary(location, path), *(r.path for r in related_glossaries(location, path))]
    return [read_glossary(file) for file in files if os.path.lexists(file)]


def hidden_elsewhere(location: str, path: Path | None, columns: Columns) -> set[tuple[str, str]]:
    """The columns that are hidden where the same data goes by another name."""
    hidden = set()
    for related in related_glossaries(location, path):
        entries, mistakes = parse_glossary(read_glossary(related.path))
        found, unmet = hidden_by(related, entries, columns)
        hidden |= found
        # A file that is read with other options may have another name for the same column.
        # On a server, the account may just not see it.
        if mistakes := mistakes + (unmet if path else []):
            raise InputError(located(related.path, min(mistakes)))
    return hidden


def bind_glossary(source: Source, chosen: str | Path | None, text: str) -> Binding:
    """A glossary that was chosen stands alone."""

    def also_hidden(whole: Catalog) -> set[tuple[str, str]]:
        columns = {table.name: [column.name for column in table.columns] for table in whole.tables}
        places = hidden_elsewhere(source.location, source.path, columns)
        found = (c for table in whole.tables for c in table.columns if (c.table, c.name) in places)
        return {(column.table, column.name) for column in found if not is_key(column, whole)}

    return Binding(
        source, text, glossary_path(source, chosen), also_hidden if chosen is None else None
    )


def apply_glossary(source: Source, chosen: str | Path | None) -> Binding:
    """With no file chosen and none beside the database, the glossary is empty."""
    path = glossary_path(source, chosen)
    is_absent = chosen is None and not os.path.lexists(path)
    binding = bind_glossary(source, chosen, "" if is_absent else read_glossary(path))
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
    text = data.decode(detect_encoding(data), "replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as UTF-8.")
    return text
