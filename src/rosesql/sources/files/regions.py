"""Splits a sheet that holds several tables, side by side or one under another."""

from dataclasses import replace
from itertools import groupby

from rosesql.sources.files.cell_kinds import VALUES, Kind, filled, has_values, is_series, kind_of
from rosesql.sources.files.grid import Grid, Row

_MOST_GAPS = 200
_ROWS_AFTER_A_GAP = 6


def split_regions(sheet: Grid) -> list[Grid]:
    return [region for strip in _side_by_side(sheet) for region in _one_under_another(strip)]


def _side_by_side(sheet: Grid) -> list[Grid]:
    """An empty column may be a mere spacer, so the tables must also differ in their rows."""
    [counts] = sheet.fetch(f"SELECT count(COLUMNS('^c')) FROM {sheet.body}")
    used = dict(zip(sheet.names, counts, strict=True))
    strips = [list(cells) for is_used, cells in groupby(used, lambda c: used[c] > 0) if is_used]
    if len(strips) < 2:
        return [sheet]
    extents = ", ".join(f"max(n) FILTER (list_count([{', '.join(s)}]) > 1)" for s in strips)
    [ends] = sheet.fetch(f"SELECT {extents} FROM {sheet.body}")
    regions, end = [replace(sheet, names=dict.fromkeys(strips[0], ""))], ends[0]
    for strip, own_end in zip(strips[1:], ends[1:], strict=True):
        region = replace(sheet, names=dict.fromkeys(strip, ""))
        if end and own_end and abs(own_end - end) > 1 and _stands_alone(region):
            regions.append(region)
            end = own_end
        else:
            regions[-1].names.update(region.names)
            end = end or own_end
    return regions


def _stands_alone(region: Grid) -> bool:
    """Whether its rows follow each other, and have labels of their own."""
    rows = {n: row for n, row in region.rows("LIMIT 20").items() if len(filled(row)) > 1}
    labels = sum(kind_of(row[0]) in (Kind.TEXT, Kind.DATE) for row in rows.values())
    return 2 * labels > len(rows) and max(rows) - min(rows) <= len(rows)


def _one_under_another(strip: Grid) -> list[Grid]:
    """A table starts where an empty row is followed by another header, after some records."""
    starts = [
        n
        for (n,) in strip.fetch(
            f"SELECT n FROM {strip.body} QUALIFY n - lag(n, 1, -2) OVER (ORDER BY n) > 1 "
            f"ORDER BY n LIMIT {_MOST_GAPS}"
        )
    ]
    if len(starts) < 2:
        return [strip]
    near = sorted({n + step for n in starts for step in range(_ROWS_AFTER_A_GAP)})
    rows = strip.rows(f"WHERE n IN (SELECT unnest({near})) ORDER BY n")
    regions, header, records = [strip], None, 0
    for start, end in zip(starts, [*starts[1:], near[-1] + 1], strict=True):
        span = range(start, min(end, start + _ROWS_AFTER_A_GAP))
        wide = [rows[n] for n in span if len(filled(rows.get(n, ()))) > 1]
        if wide and _is_header(wide[0], wide[1:]) and wide[0] != header:
            if header and records > 1:
                regions[-1].end_row = start
                regions.append(replace(strip, first_row=start, end_row=Grid.end_row))
            header, records = wide[0], 0
        records += sum(map(has_values, wide))
    return regions


def _is_header(row: Row, below: list[Row]) -> bool:
    if (has_values(row) and not is_series(row)) or str(row[filled(row)[0]]).endswith(":"):
        return False
    names = [at for at in filled(row) if kind_of(row[at]) is not Kind.EMPTY]
    return any(
        kind_of(record[at]) in VALUES and not is_series(record)
        for record in below[:3]
        for at in names[1:] or names
    )
