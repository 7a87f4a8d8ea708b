"""Leaves out the rows that total other rows, which would double every sum."""

import re
from collections.abc import Sequence
from decimal import Decimal

from rosesql.sources.files.column_types import Typed, type_columns
from rosesql.sources.files.grid import Grid, excerpt
from rosesql.sources.files.numbers import number_spelling

_WORD = (
    r"(?:grand |sub[- ]?|sous[- ])?(?:totals?|totale|totaal|totalt|totaux)|sum|summa|suma|"
    r"(?:zwischen|gesamt)?summe|(?:ins)?gesamt|razem|итого|всего|合计|总计|小计|合計|小計|합계"
)
_LABEL = rf"(?i)^(?:{_WORD})(?:$|[ :(])|[ (](?:{_WORD})[:)]?$"
_LABEL_COLUMNS = 6
# With more than this, the word is an ordinary value of the column.
_MOST_TOTALS = 20_000


def type_without_totals(grid: Grid) -> dict[str, Typed]:
    """Labelled rows are set aside while the types are found, because a label is no date or id."""
    cells = list(grid.names)
    labelled = " OR ".join(f"regexp_matches({c}, '{_LABEL}')" for c in cells[:_LABEL_COLUMNS])
    found = grid.fetch(
        f"SELECT n, {', '.join(cells)} FROM {grid.body} WHERE {labelled} LIMIT {_MOST_TOTALS}"
    )
    if not 0 < len(found) < _MOST_TOTALS:
        return type_columns(grid)
    rows = {row[0]: dict(zip(cells, row[1:], strict=True)) for row in found}
    grid.left_out |= rows.keys()
    typed = type_columns(grid)
    totals = _find_totals(grid, typed, rows)
    grid.left_out -= rows.keys() - set(totals)
    if totals:
        first = excerpt(rows[totals[0]].values())
        what = f"{len(totals):,} total rows, such as" if totals[1:] else "the total row"
        grid.note(f"left out {what} {first}, which other rows add up to")
    kept = [row for n, row in rows.items() if n in rows.keys() - totals] if len(rows) < 200 else []
    if doubtful := [row for row in kept if _is_bare(row, typed)]:
        grid.note(f"kept the row {excerpt(doubtful[0].values())}, which is no sum of other rows")
    return typed if len(totals) == len(rows) else type_columns(grid)


def _is_bare(row: dict[str, str | None], typed: dict[str, Typed]) -> bool:
    """Whether it has a label and figures, and at most a group's name besides."""
    words = [v for c, v in row.items() if v and not (typed[c].is_number and number_spelling(v))]
    others = [word for word in words if not re.search(_LABEL, word) and word != "-"]
    has_gap = sum(not column.is_number for column in typed.values()) <= 2 or None in row.values()
    return any(t.is_number for t in typed.values()) and len(others) <= has_gap


def _find_totals(
    grid: Grid, typed: dict[str, Typed], rows: dict[int, dict[str, str | None]]
) -> list[int]:
    figures = [cell for cell, column in typed.items() if column.is_number]
    if not figures:
        return []
    before, whole = _running_sums(grid, typed, figures, sorted(rows))
    totals: list[int] = []
    starts = [[Decimal(0)] * len(whole)]
    real = starts[0]
    for n, row in sorted(rows.items()):
        own = [_value(row[cell], typed[cell]) for cell in figures]
        here = _add(before[n], real)
        # The rows since an earlier total, or, for a total at the top, the rows below.
        spans = [_add(here, start, -1) for start in (*starts[-200:], starts[0])]
        if not here[0]:
            spans.append(whole)
        sure = len(rows) > 1 or None in row.values()
        if _is_bare(row, typed) and any(_adds_up(own, span, sure) for span in spans):
            totals.append(n)
            starts.append(here)
        else:
            real = _add(real, [Decimal(1), *(value or Decimal(0) for value in own)])
    return totals


def _running_sums(
    grid: Grid, typed: dict[str, Typed], figures: list[str], places: list[int]
) -> tuple[dict[int, list[Decimal]], list[Decimal]]:
    """The count and the sums of the unlabelled rows: before each place, and in all."""
    sums = ", ".join(f"sum({typed[cell].sql})" for cell in figures)
    parts = grid.fetch(
        f"SELECT place, count(*), {sums} FROM {grid.body} AS body ASOF LEFT JOIN "
        f"(SELECT unnest({places}::BIGINT[]) AS place) AS places ON n < place GROUP BY place"
    )
    by_place = {part[0]: [Decimal(str(v or 0)) for v in part[1:]] for part in parts}
    running = zero = [Decimal(0)] * (len(figures) + 1)
    before = {}
    for place in places:
        before[place] = running = _add(running, by_place.get(place, zero))
    return before, _add(running, by_place.get(None, zero))


def _add(left: Sequence[Decimal], right: Sequence[Decimal], sign: int = 1) -> list[Decimal]:
    return [a + sign * b for a, b in zip(left, right, strict=True)]


def _value(text: str | None, column: Typed) -> Decimal | None:
    if not (number := number_spelling(text or "")):
        return None
    comma = "point" not in number.marks or (list(column.readings) == ["comma"])
    mark = "," if comma and not number.is_stored else "."
    digits = re.sub(f"[^0-9{mark}]", "", number.digits).replace(",", ".")
    is_negative = re.search(r"(?<![eE])[-−(]", number.text)
    return Decimal(("-" if is_negative else "") + digits + number.power)


def _adds_up(own: list[Decimal | None], span: list[Decimal], sure: bool) -> bool:
    """A total may also hold averages and ratios, so not every figure has to be a sum."""
    count, *sums = span
    if count < (1 if sure else 2):
        return False
    agreeing = differing = 0
    for value, total in zip(own, sums, strict=True):
        if not value:
            continue
        # Figures that were rounded for show may miss their total in the last place.
        places = int(value.as_tuple().exponent)
        slack = Decimal(1).scaleb(places) if places < -1 else 0
        is_third_id = count == 2 and value == total == 3 and len(own) > 1
        if abs(value - total) <= max(slack, abs(total) / 10**12) and not is_third_id:
            agreeing += 1
        else:
            differing += 1
    return agreeing > 0 and (agreeing >= differing or (sure and count > 2))
