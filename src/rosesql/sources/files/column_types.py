"""Decides each column's type, from every row.

The engine groups the cells by shape, which is the text with each digit made a 9. A column of
numbers or dates has few shapes, so Python need only look at one cell of each.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from rosesql.catalog.names import words
from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_text
from rosesql.sources.files.cell_kinds import YEAR, Kind, is_missing, kind_of
from rosesql.sources.files.dates import (
    DURATION,
    DateSpelling,
    date_spelling,
    date_sql,
    hours_sql,
    in_century,
)
from rosesql.sources.files.grid import STORED_DURATION, STORED_NUMBER, Grid, quoted
from rosesql.sources.files.numbers import NumberSpelling, number_spelling, number_sql
from rosesql.sources.reading_options import DecimalMark

_MOST_SHAPES = 5_000
# 20240131, or a spreadsheet's count of days.
_DAY_NUMBER = re.compile(rf"{STORED_NUMBER}?(\d{{8}}|\d{{5}})")
_DAY_ZERO = "DATE '1899-12-30'"
_QUESTIONS = {
    "decimal": (
        "numbers",
        "a decimal point or a decimal comma",
        "--decimal point or --decimal comma",
    ),
    "date_order": ("dates", "the day or the month first", "--date-order dmy or --date-order mdy"),
}
_CURRENCY_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
# What a column's name says, where its cells leave the matter open.
_NUMBERING = {*"version release section chapter clause paragraph build firmware wbs".split()}
_IDENTIFIER = {*"id code no nr zip postcode sku ref phone fips".split()} | _NUMBERING
_SCALE = {*"size grade class level room floor number".split()}
_QUANTITY = {*"amount price cost total value rate fee weight score revenue sales pay".split()}
_LENGTH_OF_TIME = {*"hours hrs duration elapsed spent worked overtime length stunden dauer".split()}
_PAST = {*"born birth birthday birthdate dob geburtsdatum naissance died death hired".split()}
_FUTURE = {*"due expiry expires expiration maturity matures until end retirement".split()}


@dataclass(frozen=True)
class Typed:
    sql: str
    is_number: bool = False
    is_figure: bool = False
    """Whether it is a number that can be added up, unlike a year or an id."""
    is_date: bool = False
    unit: str = ""
    by_unit: dict[str, str] = field(default_factory=dict)
    """If it mixes units: a condition for the cells in each, by the ending of that part's name."""
    step: float = 1
    """The worth of its last digit."""
    mark: DecimalMark = "point"
    notes: tuple[str, ...] = ()
    option: str = ""
    """The reading option that bears on this column, if one does."""
    readings: dict[str, str] = field(default_factory=dict)
    """SQL for each value of that option under which every cell can be read."""
    example: str = ""
    is_truth: bool = False

    @property
    def type(self) -> str:
        if self.is_truth:
            return "boolean"
        return "number" if self.is_number else "date" if self.is_date else "text"


@dataclass(frozen=True)
class _Shape:
    count: int
    greatest: str
    ends_in_zero: bool


def type_columns(grid: Grid) -> dict[str, Typed]:
    sample = list(grid.rows("LIMIT 200").values())
    worth_a_look = [
        cell
        for at, cell in enumerate(grid.names)
        if len(seen := {row[at] for row in sample}) <= 50
        or any(kind_of(value) is not Kind.TEXT for value in seen if value)
        or grid.names[cell] in grid.corrections.types
    ]
    shapes: dict[str, dict[str, _Shape]] = defaultdict(dict)
    # In one query, because each costs as much to plan as the table is wide.
    for cell, least, *shape in grid.fetch(
        "SELECT cell, min(v), count(*), max(v), bool_or(ends_with(v, '0')) "
        f"FROM (SELECT unnest({worth_a_look}::VARCHAR[]) AS cell, "
        f"unnest([{', '.join(worth_a_look)}]::VARCHAR[]) AS v "
        f"FROM {grid.body}) WHERE v IS NOT NULL "
        "GROUP BY cell, regexp_replace(v, '[0-9]', '9', 'g') "
        f"QUALIFY count(*) OVER (PARTITION BY cell) < {_MOST_SHAPES} ORDER BY 2"
    ):
        # The least cell of a shape is the one that shows a leading zero.
        shapes[cell][least] = _Shape(*shape)
    return {cell: _type_column(grid, cell, shapes[cell]) for cell in grid.names}


def settle_ambiguity(grid: Grid, typed: dict[str, Typed], must: bool = True) -> dict[str, Typed]:
    """A column that reads two ways follows the option, or else the rest of its table."""
    settled = dict(typed)
    proofs = {(t.option, *t.readings) for t in typed.values() if len(t.readings) == 1}
    for cell, column in typed.items():
        if len(column.readings) < 2:
            continue
        proven = [choice for option, choice in proofs if option == column.option]
        choice = getattr(grid.shop.reading, column.option)
        choice = choice or (proven[0] if len(proven) == 1 else None)
        if not choice and column.option == "decimal" and "," not in column.example:
            choice = grid.usual_decimal
        if choice:
            mark: DecimalMark = "comma" if choice == "comma" else "point"
            settled[cell] = replace(column, sql=column.readings[choice], mark=mark)
        elif must:
            # It quotes no cell, because the glossary that may hide the column is not yet read.
            kind, doubt, advice = _QUESTIONS[column.option]
            raise SourceError(
                f'In {grid.label}, column "{grid.names[cell]}" has {kind} that read two ways, '
                f"and nothing tells whether they have {doubt}. Pass {advice}."
            )
    return settled


def as_text(cell: str) -> Typed:
    return Typed(f"ltrim({cell}, '{STORED_NUMBER}{STORED_DURATION}')")


def _type_column(grid: Grid, cell: str, shapes: Mapping[str, _Shape]) -> Typed:
    text, chosen = as_text(cell), grid.corrections.types.get(grid.names[cell])
    name = set(words(grid.names[cell]))
    values = [value for value in shapes if not is_missing(value)]
    numbers = {value: number for value in values if (number := number_spelling(value))}
    dates = {value: day for value in values if (day := date_spelling(value))}
    durations = [value for value in values if DURATION.fullmatch(value)]
    truths = [value for value in values if value.lower() in ("true", "false")]
    if not _are_lengths_of_time(durations, shapes, name):
        durations = []
    serials = [value for value in values if chosen == "date" and _DAY_NUMBER.fullmatch(value)]
    kinds: list[Collection[str]] = [durations, numbers, dates, truths]
    if is_chosen := chosen in ("number", "date"):
        kinds = [dates, serials] if chosen == "date" else [durations, numbers]
        if not any(kinds):
            problem = f'In {grid.label}, column "{grid.names[cell]}" holds no {chosen}s'
            raise SourceError(f"{problem}. Choose another type for it.")
    most = max(kinds, key=lambda kind: sum(shapes[value].count for value in kind))
    odd = [value for value in values if value not in most]
    if not most or (most is numbers and not is_chosen and _are_codes(numbers, shapes, name)):
        return text
    if odd and not is_chosen and (most is truths or not _are_gaps(odd, most, shapes, name)):
        if sum(shapes[value].count for value in most) < sum(shapes[value].count for value in odd):
            return text
        return replace(text, notes=(f"is kept as text, because of other values{quoted(odd[:3])}",))
    gaps = [value for value in shapes if value not in most]
    known = f"if({_has_shape(cell, gaps)}, NULL, {cell})" if gaps else cell
    found: Typed | str
    if most is truths:
        found = Typed(f"CAST({known} AS BOOLEAN)", is_truth=True)
    elif most is durations:
        unit = "minutes" if name & {"min", "mins", "minutes"} else "hours"
        note = f"holds lengths of time, so 7:30 is read as 7.5 {unit}"
        found = Typed(hours_sql(known), True, unit=unit, notes=(note,))
    elif most is serials:
        digits = as_text(known).sql
        spelt, counted = f"try_strptime({digits}, '%Y%m%d')::DATE", f"{_DAY_ZERO} + {digits}::INT"
        found = Typed(f"if(length({digits}) = 8, {spelt}, {counted})", is_date=True)
    elif most is numbers:
        found = _as_numbers(known, list(numbers.values()), shapes, name)
    else:
        found = _as_dates(replace(grid, names={cell: ""}), known, list(dates.values()), name)
    if isinstance(found, str):
        return replace(text, notes=(f"is kept as text, because {found}",))
    if gaps:
        count = sum(shapes[value].count for value in gaps)
        what = "date" if found.is_date else "value" if most is truths else "number"
        note = f"has no {what} in {count:,} of its cells{quoted(gaps)}, read as missing"
        return replace(found, notes=(*found.notes, note))
    return found


def _has_shape(cell: str, examples: Collection[str]) -> str:
    listed = ", ".join(quote_text(re.sub("[0-9]", "9", example)) for example in examples)
    return f"regexp_replace({cell}, '[0-9]', '9', 'g') IN ({listed})"


def _are_gaps(
    odd: list[str], most: Collection[str], shapes: Mapping[str, _Shape], name: set[str]
) -> bool:
    """Whether the other cells are remarks in place of a value, and not values of another kind."""
    if name & (_IDENTIFIER | _SCALE) and not name & _QUANTITY:
        return False
    if any(
        kind_of(value) is not Kind.TEXT or re.fullmatch(r"\w\S*\d\S*|\d\S+", value) for value in odd
    ):
        return False
    share = sum(shapes[value].count for value in odd) / sum(shapes[value].count for value in most)
    if all(kind_of(value) is Kind.DATE for value in most):
        return share <= 1
    return share <= 0.1 or (
        share <= (1 if len(odd) == 1 else 0.5) and len(odd) <= 3 and len(shapes) > 1
    )


def _are_lengths_of_time(values: list[str], shapes: Mapping[str, _Shape], name: set[str]) -> bool:
    """As against times of day."""
    greatest = [shapes[value].greatest for value in values]
    is_told = any(not value[0].isdigit() or int(value.split(":")[0]) > 24 for value in greatest)
    return is_told or bool(name & _LENGTH_OF_TIME and not name & {"start", "end", "opening"})


def _are_codes(
    numbers: Mapping[str, NumberSpelling], shapes: Mapping[str, _Shape], name: set[str]
) -> bool:
    """Postcodes and the like, and numberings in which 1.10 comes after 1.9."""
    if any(number.is_code for number in numbers.values()):
        return True
    dotted = [value for value in numbers if re.fullmatch(r"\d+\.\d+", value)]
    places = {len(value.partition(".")[2]) for value in dotted}
    if len(places) < 2 or name & _QUANTITY:
        return False
    tens = [v for v in dotted if len(v.partition(".")[2]) > min(places) and shapes[v].ends_in_zero]
    is_twice = any(value.rstrip("0") in dotted for value in tens) and len(dotted) == len(numbers)
    return bool(tens) and (bool(name & _IDENTIFIER) or is_twice)


def _as_numbers(
    cell: str, numbers: Sequence[NumberSpelling], shapes: Mapping[str, _Shape], name: set[str]
) -> Typed | str:
    """The column's type, or the reason that it has none."""
    marks = frozenset.intersection(*(number.marks for number in numbers))
    if not marks:
        return "it mixes decimal points and decimal commas"
    readings: dict[str, str] = {m: sql for m in marks if (sql := number_sql(cell, numbers, m))}
    if not readings:
        return "its numbers are too long to hold exactly"
    mark: DecimalMark = "point" if "point" in readings else "comma"
    are_years = all(YEAR.fullmatch(v) for n in numbers for v in (n.text, shapes[n.text].greatest))
    places = max(number.size(mark)[1] for number in numbers)
    is_label = (name & _IDENTIFIER and not places) or (
        are_years and name & {"year", "yr", "jahr", "fy"}
    )
    typed = Typed(
        readings[mark], True, not is_label or bool(name & _QUANTITY), step=10.0**-places, mark=mark
    )
    typed = _with_units(replace(typed, example=numbers[0].text), cell, numbers, shapes)
    if annotated := [number.text for number in numbers if number.is_annotated]:
        note = f"has remarks after some numbers{quoted(annotated[:3])}, which are left off"
        typed = replace(typed, notes=(*typed.notes, note))
    marked = [n.text for n in numbers if not n.is_stored and set(n.digits) & {",", "."}]
    if not marked:
        return typed
    return replace(typed, option="decimal", readings=readings, example=marked[0])


def _with_units(
    typed: Typed, cell: str, numbers: Sequence[NumberSpelling], shapes: Mapping[str, _Shape]
) -> Typed:
    """Each unit gets a column of its own, so that no query can add dollars to yen."""
    by_unit = defaultdict(list)
    for number in numbers:
        if number.unit or shapes[number.text].greatest.strip(f"{STORED_NUMBER}0.,"):
            by_unit[_CURRENCY_CODES.get(number.unit, number.unit)].append(number.text)
    if len(by_unit.keys() - {""}) < 2 and by_unit.keys() != {"", "%"}:
        unit = max(number.unit for number in numbers)
        notes = ("holds percentages, so 5% is read as 5",) if unit == "%" else ()
        return replace(typed, unit=unit, notes=notes)
    endings = {"%": "_percent", "": "_other"}
    if "%" in by_unit and len(by_unit.keys() - {"", "%"}) < 2:
        # Figures with a row of ratios among them, as in a financial statement.
        ratios = _has_shape(cell, by_unit["%"])
        parts = {"": f"NOT {ratios}", "_percent": ratios}
    else:
        parts = {
            endings.get(u, f"_{u}"): _has_shape(cell, texts) for u, texts in sorted(by_unit.items())
        }
    note = f"mixes units, so it has a column for each: {', '.join(e[1:] or 'plain' for e in parts)}"
    return replace(typed, by_unit=parts, notes=(note,))


def _as_dates(grid: Grid, cell: str, dates: Sequence[DateSpelling], name: set[str]) -> Typed | str:
    """The column's type, or the reason that it has none."""
    day_first, month_first = date_sql(cell, dates, "dmy"), date_sql(cell, dates, "mdy")
    if not (day_first and month_first):
        return "it mixes kinds of date and time"
    years = "NULL, NULL"
    if any("%y" in spelling.day for spelling in dates):
        latest = date.today().year + (0 if name & _PAST else 60 if name & _FUTURE else 10)
        day_first, month_first = (in_century(cell, sql, latest) for sql in (day_first, month_first))
        years = f"min(year(coalesce(a, b))), {latest}"
    [(not_day_first, not_month_first, example, earliest, latest)] = grid.fetch(
        "SELECT min(v) FILTER (a IS NULL), min(v) FILTER (b IS NULL), min(v) FILTER (a <> b), "
        f"{years} FROM (SELECT {cell} AS v, {day_first} AS a, {month_first} AS b "
        f"FROM {grid.body})"
    )
    if not_day_first and not_month_first:
        if not_day_first != not_month_first:
            return f"no one order fits all its dates{quoted([not_day_first, not_month_first])}"
        return f"it has a date or time that is not valid{quoted([not_day_first])}"
    typed = Typed(day_first, is_date=True)
    if earliest and earliest < 2000:
        note = f"has two-digit years, which are read as {latest - 99} to {latest}"
        typed = replace(typed, notes=(note,))
    if not (not_day_first or not_month_first or example):
        return typed
    tried = (("dmy", day_first, not_day_first), ("mdy", month_first, not_month_first))
    readings = {order: sql for order, sql, failure in tried if not failure}
    return replace(typed, sql=next(iter(readings.values())), option="date_order", readings=readings)
