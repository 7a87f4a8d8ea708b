"""Says which way a path runs."""

import re

from rosesql.catalog.names import spoken
from rosesql.state.query import Field, Reachable


def say_path(path: Reachable, row: str, origins: str) -> str:
    """`row` is what the node stands for, and `origins` is the reading of that query."""
    start, end = _part(path.start), _part(path.end)
    if path.node == Field(path.edges, path.end):
        return f"{start}, directly or not, is among {origins}"
    if path.node == Field(path.edges, path.start):
        return f"the {row} is, directly or not, the {end} of {origins}"
    return (
        f"{spoken(path.edges)} lead, directly or not, from {origins} as {start} "
        f"to the {row} as {end}"
    )


def _part(column: str) -> str:
    return re.sub(r" id$", "", spoken(column))
