"""Finds the table in a sheet: its header, and the rows around it that are not data."""

import re
from collections.abc import Sequence

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.dates import date_spelling
from rosesql.sources.files.grid import STORED_NUMBER, Grid, Workshop, excerpt, unique_names
from rosesql.sources.files.numbers import number_spelling

Row = Sequence[str | None]

_ROWS_TO_LOOK_AT = 40
_MOST_FOOTNOTES = 20
_CODE_FENCE = "```"
_YEAR = re.compile(r"(19|20)\d\d")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_SHORT_UNIT = re.compile(r"(in )?[^\d\s]{1,5}\d?|[ymd./-]{8,10}", re.IGNORECASE)
_NO_UNIT = frozenset({"n/a", "na", "null", "none", "nan", "?", "tbd", "#n/a"})


def find_table(shop: Workshop, label: str, width: int, is_text: bool) -> Grid | None:
    grid = Grid(shop, label, {f"c{i}": "" for i in range(width)})
    chosen = shop.reading.header_row
    head = grid.fetch(f"FROM {grid.body} LIMIT {_ROWS_TO_LOOK_AT + (chosen or 0)}")
    rows: dict[int, Row] = {row[0]: row[1:] for row in head}
    if not rows:
        grid.note("is empty, so it is left out")
        return None
    if chosen and chosen - 1 not in rows:
        raise SourceError(f"Row {chosen} of {label} is empty. Pass another --header-row.")
    top = min(rows) if chosen == 0 else chosen - 1 if chosen else _find_top(rows)
    if above := [row for n, row in rows.items() if n < top]:
        grid.note(f"left out {_count(above)} above the table, from {excerpt(above[0])}")
    below = [(n, row) for n, row in rows.items() if n > top]
    has_header = bool(chosen) or (chosen is None and not _is_data(rows[top], below))
    header = rows[top] if has_header else [None] * width
    if not has_header and chosen is None:
        grid.note("seems to have no header; if it has one, pass --header-row")
    grid.first_row = top + has_header
    if has_header:
        if len(below) > 1 and _is_units(below[0][1], below[1][1]):
            grid.left_out.add(below[0][0])
            grid.note(f"left out the row of units {excerpt(below[0][1])}")
        _leave_out_repeats(grid, header)
    _leave_out_footnotes(grid)
    _name_columns(grid, header, is_text and has_header)
    return grid


def _find_top(rows: dict[int, Row]) -> int:
    listed = list(rows.items())
    top = listed[0][0]
    for at, (n, row) in enumerate(listed[1:], 1):
        above = [cells for _, cells in listed[:at]]
        widest = max(map(_filled, above))
        after_gap = n - 1 not in rows
        if not _is_labels(row):
            # Under a title, with a header that the table lacks or that holds dates.
            if widest == 1 and _filled(row) > 2:
                top = n
            continue
        heads_values = any(not _is_labels(cells) for _, cells in listed[at + 1 : at + 3])
        if _filled(row) > widest:
            names_groups = heads_values and all(map(_is_labels, above))
            blank_corner = not above[-1][0] and len(row) == 2 and not after_gap
            if (widest == 1 and not blank_corner) or names_groups or (after_gap and heads_values):
                top = n
        if after_gap and _filled(row) > 1 and all(map(_is_caption, above)):
            top = n
    return top


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)


def _is_value(cell: str | None) -> bool:
    return bool(cell and (number_spelling(cell) or date_spelling(cell)))


def _is_year(cell: str | None) -> bool:
    return bool(cell and _YEAR.fullmatch(cell.lstrip(STORED_NUMBER)))


def _is_labels(row: Row) -> bool:
    several_years = sum(map(_is_year, row)) > 1
    return all(not _is_value(cell) or (several_years and _is_year(cell)) for cell in row)


def _is_caption(row: Row) -> bool:
    return _filled(row) == 1 or (_filled(row) == 2 and (row[0] or "").endswith(":"))


def _is_data(row: Row, below: list[tuple[int, Row]]) -> bool:
    """Whether it has values of the kinds that the next row has, and no name over a value."""
    if not below or _is_labels(row):
        return False
    pairs = [(a, b) for a, b in zip(row, below[0][1], strict=True) if a and b]
    return all(
        (_is_value(a), _is_year(a), bool(date_spelling(a)))
        == (_is_value(b), _is_year(b), bool(date_spelling(b)))
        for a, b in pairs
    )


def _is_units(row: Row, following: Row) -> bool:
    pairs = [
        (cell, under) for cell, under in zip(row, following, strict=True) if cell and cell != "-"
    ]
    return any(_is_value(under) for _, under in pairs) and all(
        not _is_value(cell)
        and cell.lower() not in _NO_UNIT
        and (_BRACKETED.fullmatch(cell) or (_is_value(under) and _SHORT_UNIT.fullmatch(cell)))
        for cell, under in pairs
    )


def _leave_out_repeats(grid: Grid, header: Row) -> None:
    """Exports that were pasted together, or printed by the page, say their header again."""
    same = [f"c{i} = {quote_text(name)}" for i, name in enumerate(header) if name]
    if len(same) > 1 and (
        repeats := grid.fetch(f"SELECT n FROM {grid.body} WHERE {' AND '.join(same[:50])}")
    ):
        grid.left_out.update(n for (n,) in repeats)
        grid.note(f"left out {_count(repeats)} repeating the header")


def _leave_out_footnotes(grid: Grid) -> None:
    """Lone remarks at the end, set off from the table by an empty row."""
    [(end,)] = grid.fetch("SELECT count(*) FROM grid")
    tail = grid.fetch(f"FROM {grid.body} WHERE n >= {end - 1000}")[-_MOST_FOOTNOTES:]
    start = len(tail)
    while start and _filled(tail[start - 1][1:]) == 1:
        start -= 1
    for at in range(start or len(tail), len(tail)):
        remarks = [next(filter(None, row[1:])) for row in tail[at:]]
        is_prose = any(":" in text or len(text.split()) > 2 for text in remarks)
        if (tail[at][0] - tail[at - 1][0] > 1 and is_prose) or remarks == [_CODE_FENCE]:
            grid.left_out.update(row[0] for row in tail[at:])
            grid.note(f"left out {_count(remarks)} below the table, from {excerpt(remarks[:1])}")
            return


def _name_columns(grid: Grid, header: Row, may_overflow: bool) -> None:
    [counts] = grid.fetch(f"SELECT count(COLUMNS('^c')) FROM {grid.body}")
    used = {i: name for i, name in enumerate(header) if name or counts[i]}
    wanted = [
        " ".join(name.lstrip(STORED_NUMBER).split()) if name else f"column_{place}"
        for place, name in enumerate(used.values(), 1)
    ]
    grid.names = dict(zip((f"c{i}" for i in used), unique_names(wanted), strict=True))
    last = max(used)
    if may_overflow and not header[last]:
        [row] = grid.fetch(f"FROM {grid.body} WHERE c{last} IS NOT NULL LIMIT 1")
        grid.note(
            f"{counts[last]:,} of its rows, such as {excerpt(row[1:])}, run past the header into "
            f"{wanted[-1]}; a separator inside an unquoted value may have shifted their cells"
        )


def _count(rows: Sequence[object]) -> str:
    return "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
