"""Finds the tables in a sheet, and leaves out the rows around them that are no records."""

import re
from dataclasses import replace
from itertools import takewhile

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.cell_kinds import VALUES, Kind, filled, kind_of
from rosesql.sources.files.grid import Grid, Row, quoted, unique_names
from rosesql.sources.files.header import Top, column_names, find_top, usual_kinds
from rosesql.sources.files.regions import split_regions

ABOVE = "above the table"
_ROWS_TO_LOOK_AT = 100
_MOST_HEADINGS = 2_000
_REMARK = re.compile(
    r"[*†(\[`].*|\d[ ./)] ?\D+ \S+.*|.*:.*|(\S+ ){5}.*|(\S+ ){3}.*\.|page \d.*", re.I | re.S
)


def find_tables(sheet: Grid, may_overflow: bool) -> list[Grid]:
    """The one with the most cells comes first."""
    if not sheet.rows("LIMIT 1"):
        sheet.note("is empty, so it is left out")
        return []
    regions = split_regions(sheet) if sheet.chosen_header is None else [sheet]
    tables = [replace(region, left_out=set(), reasons={}, headings={}) for region in regions]
    for grid in tables:
        _frame(grid, may_overflow)
    return sorted(tables, key=_size, reverse=True) if tables[1:] else tables


def _size(grid: Grid) -> int:
    return len(grid.names) * int(grid.fetch(f"SELECT count(*) FROM {grid.body}")[0][0])


def _frame(grid: Grid, may_overflow: bool) -> None:
    chosen = grid.chosen_header
    rows = grid.rows(f"LIMIT {_ROWS_TO_LOOK_AT + (chosen or 0)}")
    if chosen and chosen - 1 not in rows:
        raise SourceError(f"Row {chosen} of {grid.label} is empty. Pass another --header-row.")
    top = Top([], min(rows)) if chosen == 0 else find_top(rows, chosen and chosen - 1)
    start = min([*top.header, top.first_record])
    grid.leave_out({n: row for n, row in rows.items() if n < start}, ABOVE)
    under = {n: rows[n] for n in rows if start <= n < top.first_record and n not in top.header}
    grid.leave_out(under, "of units or remarks under the header")
    if not top.header and chosen is None:
        grid.note("seems to have no header; if it has one, pass --header-row")
    grid.first_row, grid.header_rows = top.first_record, top.header
    header = [rows[n] for n in top.header]
    repeats = _leave_out_repeats(grid, header)
    if records := [row for n, row in rows.items() if n >= top.first_record]:
        usual = usual_kinds(records)
        _leave_out_footer(grid, usual)
        title = rows.get(start - 1) or rows.get(start - 2) or ()
        _take_headings(grid, usual, repeats, title[0] if filled(title) == [0] else None)
    names = column_names(header) if header else [""] * len(grid.names)
    _name_columns(grid, dict(zip(grid.names, names, strict=True)), may_overflow and bool(header))


def _leave_out_repeats(grid: Grid, header: list[Row]) -> set[int]:
    """Exports that were pasted together, or printed by the page, say their header again."""
    tests = [
        [f"{c} = {quote_text(name)}" for c, name in zip(grid.names, row, strict=True) if name][:50]
        for row in header
    ]
    same = " OR ".join(" AND ".join(test) for test in tests if len(test) > 1)
    repeats = grid.rows(f"WHERE {same}") if same else {}
    grid.leave_out(repeats, "repeating the header")
    return set(repeats)


def _leave_out_footer(grid: Grid, usual: tuple[Kind, ...]) -> None:
    [(last,)] = grid.fetch(f"SELECT coalesce(max(n), 0) FROM {grid.body}")
    near = f"n > {last - _ROWS_TO_LOOK_AT}"
    rows = grid.rows(f"WHERE {near} ORDER BY n")
    footer: dict[int, Row] = {}
    block: dict[int, Row] = {}
    for n in reversed(rows):
        block[n] = row = rows[n]
        if n == grid.first_row or _is_record(row, usual):
            break
        is_set_off = n - 1 not in rows and n - 1 not in grid.left_out
        is_remark = len(block) == 1 and _is_remark(row, usual)
        if is_remark or (is_set_off and (len(usual) > 1 or _is_remark(row, usual))):
            footer |= block
            block = {}
    grid.leave_out(footer, "below the table")


def _is_record(row: Row, usual: tuple[Kind, ...]) -> bool:
    """Total rows count as records here, because only their figures give them away."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row, usual, strict=True) if cell]
    if len(usual) == 1:
        return not _REMARK.fullmatch(str(row[0])) or pairs[0][0] in VALUES
    fitting = sum(own is kind for own, kind in pairs if kind in VALUES)
    clashing = sum(own not in (kind, Kind.EMPTY) for own, kind in pairs if kind in VALUES)
    is_caption = (
        len(pairs) == 2 and str(row[filled(row)[0]]).endswith(":") and filled(row) == [0, 1]
    )
    return not (is_caption and clashing) and (fitting > 0 or (len(pairs) > 1 and not clashing))


def _is_remark(row: Row, usual: tuple[Kind, ...]) -> bool:
    """Whether it is no record even with no empty row to set it off."""
    lead = filled(row)[0]
    if kind_of(row[lead]) is Kind.TEXT and usual[lead] in VALUES and len(usual) > 1:
        return True
    has_values = any(kind in VALUES for kind in usual)
    if has_values and lead and usual[0] is not Kind.EMPTY and len(str(row[lead]).split()) > 2:
        return True
    return row[lead] == "```" or (
        (has_values or len(usual) > 2)
        and len(usual) > 1
        and bool(_REMARK.fullmatch(str(row[lead])))
    )


def _take_headings(
    grid: Grid, usual: tuple[Kind, ...], repeats: set[int], title: str | None
) -> None:
    """Rows with nothing but a name in the first column, each over a group of records."""
    lead, *others = grid.names
    if not others or not any(kind in VALUES for kind in usual):
        return
    lone = grid.rows(f"WHERE coalesce({', '.join(others)}) IS NULL LIMIT {_MOST_HEADINGS}")
    lone = {n: row for n, row in lone.items() if kind_of(row[0]) is Kind.TEXT}
    if not 0 < len(lone) < _MOST_HEADINGS:
        return
    [(first, last, leads)] = grid.fetch(f"SELECT min(n), max(n), count({lead}) FROM {grid.body}")
    is_marked = len(others) > 1 or all(
        str(row[0]).endswith(":") or str(row[0]).isupper() for row in lone.values()
    )
    is_outline = len(lone) > 1 and first in lone and last not in lone and is_marked
    is_outline = is_outline and not any(n + 1 in lone for n in lone)
    if title and all({n + 1, n + 2} & repeats for n in lone):
        # Each block has the header again under its own title, and the first title is above.
        is_outline, lone = True, {grid.first_row - 1: [title], **lone}
    if is_outline:
        grid.headings = {n: str(row[0]).rstrip(":") for n, row in lone.items()}
        grid.left_out.update(lone)
    elif usual[0] in VALUES and leads > 2 * len(lone):
        grid.leave_out(lone, "of remarks among the records")


def _name_columns(grid: Grid, header: dict[str, str], may_overflow: bool) -> None:
    [found] = grid.fetch(f"SELECT count(COLUMNS('^c')) FROM {grid.body}")
    counts = dict(zip(grid.names, found, strict=True))
    used = {cell: name for cell, name in header.items() if name or counts[cell]} or header
    wanted = [name or f"column_{place}" for place, name in enumerate(used.values(), 1)]
    grid.names = dict(zip(used, unique_names(wanted), strict=True))
    *_, last = used
    if may_overflow and not header[last] and counts[last]:
        grid.shift = len(list(takewhile(lambda name: not name, reversed(used.values()))))
        [(n, row)] = grid.rows(f"WHERE {last} IS NOT NULL LIMIT 1").items()
        grid.note(
            f"{counts[last]:,} of its rows, such as row {n + 1}{quoted(row)}, run past the header "
            f"into {wanted[-1]}; a separator inside an unquoted value may have shifted their cells"
        )
