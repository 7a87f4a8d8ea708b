"""Decides each column's type, from every row.

The engine groups the cells by shape, which is the text with each digit made a 9. A column of
numbers or dates has few shapes, so Python need only look at one cell of each.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.dates import DateSpelling, date_spelling, date_sql
from rosesql.sources.files.grid import STORED_NUMBER, Grid, excerpt
from rosesql.sources.files.numbers import NumberSpelling, number_spelling, number_sql

_MOST_SHAPES = 5_000
_MISSING = frozenset(
    "n/a na n.a. #n/a null (null) none nil nan <na> nat \\n - -- – — . ? #div/0! #value! #ref! "
    "#name? #num! #null!".split()
)
_QUESTIONS = {
    "decimal": ("a decimal point or a decimal comma", "--decimal point or --decimal comma"),
    "date_order": ("the day or the month first", "--date-order dmy or --date-order mdy"),
}


@dataclass(frozen=True)
class Typed:
    sql: str
    is_number: bool = False
    unit: str = ""
    notes: tuple[str, ...] = ()
    option: str = ""
    """The reading option that bears on this column, if one does."""
    readings: dict[str, str] = field(default_factory=dict)
    """SQL for each value of that option under which every cell can be read."""
    example: str = ""


def type_columns(grid: Grid) -> dict[str, Typed]:
    sample = grid.fetch(f"SELECT {', '.join(grid.names)} FROM {grid.body} LIMIT 200")
    return {
        cell: _type_column(grid, cell, {row[i] for row in sample if row[i]})
        for i, cell in enumerate(grid.names)
    }


def settle_ambiguity(grid: Grid, typed: dict[str, Typed]) -> dict[str, Typed]:
    """A column that reads two ways follows the option, or else the rest of its table."""
    settled = dict(typed)
    for cell, column in typed.items():
        if len(column.readings) < 2:
            continue
        kin = [t.readings for t in typed.values() if t.option == column.option]
        proven = {choice for readings in kin if len(readings) == 1 for choice in readings}
        choice = getattr(grid.shop.reading, column.option)
        choice = choice or (proven.pop() if len(proven) == 1 else None)
        if not choice and column.option == "decimal" and "," not in column.example:
            choice = grid.usual_decimal
        if not choice:
            doubt, advice = _QUESTIONS[column.option]
            raise SourceError(
                f'In {grid.label}, column "{grid.names[cell]}" has values like {column.example}, '
                f"and nothing tells whether they have {doubt}. Pass {advice}."
            )
        settled[cell] = replace(column, sql=column.readings[choice])
    return settled


def _type_column(grid: Grid, cell: str, sample: set[str]) -> Typed:
    text = Typed(f"ltrim({cell}, '{STORED_NUMBER}')")
    if len(sample) > 50 and not any(number_spelling(v) or date_spelling(v) for v in sample):
        return text
    # The least cell of a shape is the one that shows a leading zero.
    shapes: dict[str, int] = dict(
        grid.fetch(
            f"SELECT min({cell}), count(*) FROM {grid.body} WHERE {cell} IS NOT NULL "
            f"GROUP BY regexp_replace({cell}, '[0-9]', '9', 'g') ORDER BY 1 LIMIT {_MOST_SHAPES}"
        )
    )
    missing = [value for value in shapes if value.lower() in _MISSING]
    values = [value for value in shapes if value not in missing]
    if not values or len(shapes) == _MOST_SHAPES:
        return text
    known = cell
    if missing:
        known = f"if({cell} IN ({', '.join(map(quote_text, missing))}), NULL, {cell})"
    numbers = [number for value in values if (number := number_spelling(value))]
    dates = [date for value in values if (date := date_spelling(value))]
    found: Typed | str
    if {value.lower() for value in values} <= {"true", "false"}:
        found = Typed(f"CAST({known} AS BOOLEAN)")
    elif any(number.is_code for number in numbers):
        return text
    elif len(numbers) == len(values):
        found = _as_numbers(known, numbers)
    elif len(dates) == len(values):
        found = _as_dates(grid, known, dates)
    else:
        most = max(({n.text for n in numbers}, {d.text for d in dates}), key=len)
        if 2 * sum(shapes[value] for value in most) < sum(shapes[value] for value in values):
            return text
        found = f"of values like {excerpt([next(v for v in values if v not in most)])}"
    if isinstance(found, str):
        return replace(text, notes=(f"is kept as text, because {found}",))
    if missing:
        count = sum(shapes[value] for value in missing)
        note = f"has {excerpt(missing)} in {count:,} of its cells, read as missing"
        return replace(found, notes=(*found.notes, note))
    return found


def _as_numbers(cell: str, numbers: Sequence[NumberSpelling]) -> Typed | str:
    """The column's type, or the reason that it has none."""
    units = {number.unit for number in numbers}
    if len(units - {""}) > 1 or {"", "%"} <= units:
        return f"it mixes units ({', '.join(sorted(unit or 'none' for unit in units))})"
    marks = frozenset.intersection(*(number.marks for number in numbers))
    if not marks:
        return "it mixes decimal points and decimal commas"
    readings: dict[str, str] = {m: sql for m in marks if (sql := number_sql(cell, numbers, m))}
    if not readings:
        return "its numbers are too long to hold exactly"
    unit = max(units)
    notes = ("holds percentages, so 5% is read as 5",) if unit == "%" else ()
    typed = Typed(readings.get("point") or readings["comma"], True, unit, notes)
    marked = [n.text for n in numbers if not n.is_stored and set(n.digits) & {",", "."}]
    if not marked:
        return typed
    return replace(typed, option="decimal", readings=readings, example=marked[0])


def _as_dates(grid: Grid, cell: str, dates: Sequence[DateSpelling]) -> Typed | str:
    """The column's type, or the reason that it has none."""
    day_first, month_first = date_sql(cell, dates, "dmy"), date_sql(cell, dates, "mdy")
    if not (day_first and month_first):
        return "it mixes kinds of date and time"
    [(not_day_first, not_month_first, example)] = grid.fetch(
        "SELECT min(v) FILTER (a IS NULL), min(v) FILTER (b IS NULL), min(v) FILTER (a <> b) "
        f"FROM (SELECT {cell} AS v, {day_first} AS a, {month_first} AS b FROM {grid.body})"
    )
    if not_day_first and not_month_first:
        if not_day_first != not_month_first:
            return f"no one order fits both {not_day_first} and {not_month_first}"
        return f"{not_day_first} is not a valid date or time"
    if not (not_day_first or not_month_first or example):
        return Typed(day_first)
    tried = (("dmy", day_first, not_day_first), ("mdy", month_first, not_month_first))
    readings = {order: sql for order, sql, failure in tried if not failure}
    sql = next(iter(readings.values()))
    return Typed(sql, option="date_order", readings=readings, example=example or "")
