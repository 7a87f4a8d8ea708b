"""Learns a glossary's lines from what a team has written already."""

from collections.abc import Iterable
from pathlib import Path

from rosesql.catalog.schema import Catalog
from rosesql.errors import InputError
from rosesql.indexing.drafting.dbt_manifest import lines_from_manifest
from rosesql.indexing.drafting.team_queries import lines_from_queries
from rosesql.indexing.glossary_binding import Binding
from rosesql.sources.base import Source
from rosesql.sources.encodings import detect_encoding


def learnt_lines(paths: Iterable[Path], source: Source, catalog: Catalog) -> list[str]:
    """A line that does not hold on this database becomes a comment that says why."""
    lines = list(dict.fromkeys(line for path in paths for line in _lines_from(path, catalog)))
    while lines and (mistakes := Binding(source, "\n".join(lines)).mistakes):
        for mistake in mistakes:
            reason = (
                "An earlier line says it." if " already " in mistake.message else mistake.message
            )
            lines[mistake.line - 1] = f"# {lines[mistake.line - 1]}  # {' '.join(reason.split())}"
    return lines


def _lines_from(path: Path, catalog: Catalog) -> list[str]:
    try:
        data = path.expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    text = data.decode(detect_encoding(data), "replace").removeprefix("\ufeff")
    is_json = path.suffix.lower() == ".json"
    lines = (lines_from_manifest if is_json else lines_from_queries)(text, catalog)
    if not (found := [" ".join(line.splitlines()) for line in lines]):
        wanted = "dbt's target/manifest.json, or a file of SELECT statements"
        raise InputError(f"{path} says nothing about these tables. Check --db, and pass {wanted}.")
    return found
