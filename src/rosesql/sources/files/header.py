"""Finds where the run of records starts, and which of the rows above it name the columns."""

import re
from collections import Counter
from dataclasses import dataclass

from rosesql.sources.files.cell_kinds import (
    VALUES,
    YEAR,
    Kind,
    filled,
    has_values,
    is_series,
    kind_of,
)
from rosesql.sources.files.grid import STORED_NUMBER, Row

_MOST_HEADER_ROWS = 4
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_SHORT_UNIT = re.compile(r"(in )?[^\d\s]{1,5}\d?|[ymd./-]{8,10}", re.IGNORECASE)
# In a table of two columns, only the wording tells a row about the table from its header.
_ABOUT_THE_FILE = re.compile(
    r"(company|report|created|generated|exported|prepared|author|account|client|period|title"
    r"|source|currency|department|project)\b",
    re.IGNORECASE,
)
_ABOUT_THE_COLUMNS = re.compile(r"units?|series .*|frequency|data type", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    header: list[int]
    """Empty if the table has none."""
    first_record: int


def usual_kinds(rows: list[Row]) -> tuple[Kind, ...]:
    """The kinds of cell in a typical record. Wide rows weigh more than the captions around them."""
    weights: Counter[tuple[Kind, ...]] = Counter()
    # Dates alone may be a header or a record, and they are a record if no row says otherwise.
    for row in [row for row in rows if has_values(row) and not is_series(row)] or rows:
        kinds = tuple(map(kind_of, row))
        weights[kinds] += (len(kinds) - kinds.count(Kind.EMPTY)) ** 2
    series = Counter(tuple(map(kind_of, row)) for row in rows if is_series(row))
    weights.update({kinds: n * len(kinds) ** 2 for kinds, n in series.items() if n > 2})
    return max(reversed(weights), key=weights.__getitem__)


def find_top(rows: dict[int, Row], chosen: int | None) -> Top:
    """`rows` are the first that hold anything. `chosen` is the header's row, if it is known."""
    usual = usual_kinds([row for n, row in rows.items() if n > (chosen or -1)] or [rows[max(rows)]])
    start = _first_with_values(rows, usual, -1 if chosen is None else chosen)
    if chosen is not None:
        header = [chosen]
    elif start is None:
        header = [_first_full_row(rows)]
    elif above := {n: row for n, row in rows.items() if n < start and _may_head(row, usual)}:
        header = _with_neighbours(rows, _main_header(above, rows), start)
    else:
        below = [row for n, row in rows.items() if n > start]
        if below and _is_like(rows[start], below[:3]):
            return Top([], start)
        header = [start]
    first = header[-1] + 1
    for n in (n for n in rows if header[-1] < n < (start or 0)):
        if len(filled(rows[n])) == 1 and rows[n][0]:
            continue
        if not _describes_columns(rows[n], rows[header[-1]], usual):
            break
        first = n + 1
    return Top(header, first)


def column_names(header: list[Row]) -> list[str]:
    """A name in an upper row also stands over the blanks to its right, as when it was merged."""
    names: list[list[str]] = [[] for _ in header[0]]
    edges: set[int] = set()
    for level, row in enumerate(header):
        carried = None
        for at, cell in enumerate(row):
            is_spanned = at not in edges and any(lower[at] for lower in header[level + 1 :])
            carried = cell or (carried if is_spanned else None)
            if (
                carried
                and (text := " ".join(carried.lstrip(STORED_NUMBER).split())) not in names[at]
            ):
                names[at].append(text)
        edges.update(at for at in filled(row) if not at or row[at] != row[at - 1])
    return [" ".join(parts) for parts in names]


def _first_with_values(rows: dict[int, Row], usual: tuple[Kind, ...], after: int) -> int | None:
    """The start of the first run of rows with values that holds a typical record."""
    places = [at for at, kind in enumerate(usual) if kind in VALUES]
    has_series_records = sum(map(is_series, rows.values())) > 2
    width = len(usual) - usual.count(Kind.EMPTY)
    start = None
    for n, row in rows.items():
        kinds = [kind_of(row[at]) for at in places]
        values = sum(kind is usual[at] for kind, at in zip(kinds, places, strict=True))
        clashes = len(kinds) - kinds.count(Kind.EMPTY) - values
        is_heading = is_series(row) and not has_series_records and _heads_figures(n, rows)
        is_named = clashes > values or (usual[0] is Kind.DATE and kinds[0] is Kind.TEXT)
        if n <= after or is_heading or is_named or _is_caption(row):
            start = None
        elif values:
            start = n if start is None or n - 1 not in rows else start
            if len(filled(row)) >= width and not _is_before_header(n, rows, places):
                return start
    return None


def _heads_figures(n: int, rows: dict[int, Row]) -> bool:
    """Under a header that is whole, years are a record like any other."""
    above = rows.get(n - 1)
    if above is None or not rows[n][0]:
        return True
    return has_values(above) or not _is_whole(above, filled(rows[n])) or above[0] == rows[n][0]


def _is_before_header(n: int, rows: dict[int, Row], places: list[int]) -> bool:
    """Whether an empty row and a header soon follow, with no header of its own above."""

    def names(m: int) -> bool:
        kinds = [kind_of(rows[m][at]) for at in places]
        return len(filled(rows[m])) > 1 and kinds.count(Kind.TEXT) == len(places)

    later = next((m for m in rows if n < m <= n + 12 and m - 1 not in rows and names(m)), None)
    is_followed = later is not None and any(has_values(rows[m]) for m in rows if m > later)
    return is_followed and all(len(filled(rows[m])) <= 2 for m in rows if m < (later or 0))


def _is_caption(row: Row) -> bool:
    return len(filled(row)) == 2 and str(row[filled(row)[0]]).endswith(":") and has_values(row)


def _may_head(row: Row, usual: tuple[Kind, ...]) -> bool:
    width = len(usual) - usual.count(Kind.EMPTY)
    is_lone = len(filled(row)) == 1 and width > 1
    return not _is_caption(row) and not (is_lone and (row[0] or width > 2))


def _main_header(above: dict[int, Row], rows: dict[int, Row]) -> int:
    """The first of the fullest rows, not counting the corner, which is often blank."""
    corner = min(at for row in above.values() for at in filled(row))
    size = {n: len({*filled(row), corner}) for n, row in above.items()}
    fullest = [n for n in above if size[n] == max(size.values())]
    named = [n for n in fullest if not has_values(above[n]) or is_series(above[n])] or fullest
    # A run of records is not broken up by empty rows, but the matter above it is.
    last = [n for n in named if all(m in rows for m in range(n, named[-1]))]
    if len(filled(above[named[0]])) > 2 and len(last) < len(named) and named[0] + 1 in named:
        last = named
    keys = [str(above[n][corner] or "") for n in last]
    captions = next(
        at
        for at, key in enumerate(keys)
        if not (key.endswith(":") or _ABOUT_THE_FILE.match(key)) or at == len(keys) - 1
    )
    # "Company" or "Period" may also be a column's name, over a row of units or of words.
    is_alone = last[captions] == last[0] + 1 and (last[0] == min(rows) or size[last[0]] > 2)
    is_remark = not keys[captions] or _ABOUT_THE_COLUMNS.fullmatch(keys[captions])
    return last[0 if (is_alone and ":" not in keys[0]) or is_remark else captions]


def _first_full_row(rows: dict[int, Row]) -> int:
    """In a table of text alone, only its width tells the header from a title."""
    widths = {n: len(filled(row)) for n, row in rows.items()}
    usual = max(widths.values(), key=lambda width: width * list(widths.values()).count(width))
    wide = [n for n in rows if widths[n] >= min(usual, 2)]
    for n in wide:
        is_set_off = any(m not in rows for m in range(n, min(n + 8, max(rows))))
        is_caption = str(rows[n][0]).endswith(":") and widths[n] == 2
        if not (is_caption or (widths[n] < usual and (is_set_off or 2 * widths[n] <= usual))):
            return n
    return wide[0]


def _with_neighbours(rows: dict[int, Row], main: int, start: int) -> list[int]:
    """Adds the rows above and below it, for as long as the names are not whole without them."""
    header = [main]
    used = sorted({at for n, row in rows.items() if n >= start for at in filled(row)})
    while len(header) < _MOST_HEADER_ROWS and (n := header[-1] + 1) < start and n in rows:
        names = column_names([rows[m] for m in header])
        if (_is_whole(names, used[1:]) and not is_series(rows[n])) or filled(rows[n]) == used[:1]:
            break
        is_units = all(_BRACKETED.fullmatch(cell) for cell in rows[n] if cell)
        completes = _is_whole(column_names([rows[m] for m in (*header, n)]), used[1:])
        if is_units or not (completes or rows[n][used[0]] in (None, rows[main][used[0]])):
            break
        header.append(n)
    while len(header) < _MOST_HEADER_ROWS and (upper := rows.get(header[0] - 1)):
        top, names = rows[header[0]], column_names([rows[m] for m in header])
        is_bare = any(kind_of(name) in VALUES for name in names)
        spans = filled(upper) != used[:1] and upper[used[0]] in (None, top[used[0]])
        is_split = any(upper[at] and top[at] in (None, upper[at]) for at in used)
        is_needed = is_bare or not _is_whole(names, used)
        if not ((is_split and len(filled(upper)) > 1) or (spans and is_needed)):
            break
        header.insert(0, header[0] - 1)
    return header


def _is_whole(names: Row, places: list[int]) -> bool:
    return len({names[at] for at in places} - {None, ""}) == len(places)


def _is_like(row: Row, below: list[Row]) -> bool:
    """Whether it has values of the kinds that the next rows have, and no name over a value."""

    def kinds(cell: str) -> tuple[Kind, bool]:
        return kind_of(cell), bool(YEAR.fullmatch(cell))

    return any(
        all(kinds(a) == kinds(b) for a, b in zip(row, other, strict=True) if a and b)
        for other in below
    )


def _describes_columns(row: Row, header: Row, usual: tuple[Kind, ...]) -> bool:
    """Whether a row under the header holds units or remarks, and is no record with gaps."""
    cells = [(cell, kind) for cell, kind in zip(row, usual, strict=True) if cell]
    over_values = [cell for cell, kind in cells if kind in VALUES and kind_of(cell) is Kind.TEXT]
    if not over_values:
        return False
    lead = next(at for at, kind in enumerate(usual) if kind is not Kind.EMPTY)
    key = row[lead]
    if not key or usual[lead] in VALUES:
        return kind_of(key) not in VALUES
    is_units = all(_BRACKETED.fullmatch(c) or _SHORT_UNIT.fullmatch(c) for c in over_values)
    return bool(
        _ABOUT_THE_COLUMNS.fullmatch(key)
        or (is_units and (_BRACKETED.fullmatch(key) or key in ("-", header[lead])))
        or len(set(over_values)) >= min(3, max(2, sum(kind in VALUES for kind in usual)))
    )
