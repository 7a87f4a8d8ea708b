"""Gives every record the name of its group, where a sheet says it only once."""

from collections.abc import Mapping
from itertools import pairwise

from rosesql.errors import SourceError
from rosesql.sources.files.cell_kinds import YEAR
from rosesql.sources.files.column_types import Typed
from rosesql.sources.files.grid import Grid, unique_names
from rosesql.sources.files.total_labels import TOTAL_LABEL


def fill_down(grid: Grid, typed: Mapping[str, Typed]) -> None:
    """Fills the leading columns that name a group on its first row only."""
    labels = [c for c in grid.names if not typed[c].is_figure]
    done: list[str] = []
    if grid.shop.reading.blank_labels == "keep":
        return
    for cell, inner in pairwise(grid.names):
        is_period = bool(YEAR.fullmatch(typed[cell].example))
        if cell not in labels or not (inner in labels or is_period):
            break
        details = " AND ".join(f"{c} IS NULL" for c in (labels[len(done) + 1 :] or [inner])[:20])
        if not _is_outline(grid, cell, inner, done, f"({details})"):
            break
        grid.fetch(
            f"UPDATE grid SET {cell} = name FROM (SELECT n, {details} AS is_bare, "
            f"last_value({cell} IGNORE NULLS) OVER (ORDER BY n) AS name FROM {grid.body}) "
            f"WHERE rowid = n AND {cell} IS NULL AND NOT is_bare"
        )
        grid.note(
            f'column "{grid.names[cell]}" names each group once, so its blanks are filled from '
            "above; to leave them, pass --blank-labels keep"
        )
        done.append(cell)


def _is_outline(grid: Grid, cell: str, inner: str, outer: list[str], is_bare: str) -> bool:
    if not grid.fetch(f"SELECT 1 FROM {grid.body} WHERE {cell} IS NULL LIMIT 1"):
        return False
    group = f"({', '.join([*outer, cell])}, 0)"
    [(rows, blanks, names, distinct, starts_named, inner_rows, inner_names, is_spread)] = (
        grid.fetch(
            f"SELECT count(*), count(*) FILTER ({cell} IS NULL AND NOT {is_bare}), count({cell}), "
            f"count(DISTINCT {group}) FILTER ({cell} IS NOT NULL), arg_min({cell} IS NOT NULL, n), "
            f"count({inner}), count(DISTINCT {inner}), "
            f"min(n) FILTER ({cell} IS NULL) < max(n) FILTER ({cell} IS NOT NULL) FROM {grid.body} "
            f"WHERE NOT regexp_matches(coalesce({cell}, ''), '{TOTAL_LABEL}')"
        )
    )
    choice = grid.shop.reading.blank_labels
    if not blanks or choice == "fill":
        return bool(blanks)
    if not (starts_named and is_spread) or names < 2 or distinct < names or 4 * blanks < rows:
        return False
    # The same details in each group, or more blanks than names, are unlike an optional column.
    if 2 * blanks >= rows or 3 * inner_names <= 2 * inner_rows:
        return True
    if blanks < 2:
        return False
    raise SourceError(
        f'In {grid.label}, column "{grid.names[cell]}" has blanks, and nothing tells whether they '
        "repeat the name above or are missing. Pass --blank-labels fill or --blank-labels keep."
    )


def add_headings(grid: Grid) -> None:
    """Puts the headings in a column of their own, unless the first is free."""
    lead = next(iter(grid.names))
    [(taken,)] = grid.fetch(f"SELECT count({lead}) FROM {grid.body}")
    cell = f"{lead}_heading" if taken else lead
    if taken:
        grid.fetch(f"ALTER TABLE grid ADD COLUMN IF NOT EXISTS {cell} VARCHAR")
        grid.names = {cell: unique_names([*grid.names.values(), "section"])[-1], **grid.names}
    grid.shop.engine.execute(
        f"UPDATE grid SET {cell} = name FROM (SELECT n, name FROM {grid.body} AS body ASOF JOIN "
        "(SELECT unnest($1) AS place, unnest($2) AS name) ON n > place) WHERE rowid = n",
        [list(grid.headings), list(grid.headings.values())],
    )
    grid.note(f'column "{grid.names[cell]}" holds the headings that stand over groups of rows')
