"""Graphs in Ladybug files: labels and relationships become tables, and states become Cypher."""

from pathlib import Path

from rosesql.sources.base import Source
from rosesql.sources.sqlite_file import is_other_format

MAGIC = b"LBUG"


def is_graph(path: Path) -> bool:
    try:
        if path.suffix.lower() == ".lbug":
            return True
        if not path.is_file() or not is_other_format(path):
            return False
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def open_graph(path: Path, timeout: float) -> Source:
    from rosesql.sources.graph.source import GraphSource

    return GraphSource(path, timeout)
