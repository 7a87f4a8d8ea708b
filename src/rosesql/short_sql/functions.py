"""Lifts short SQL's functions to the state's typed operations."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import cast, get_args

from msgspec.structs import replace
from sqlglot import exp

from rosesql.errors import StateError
from rosesql.linking.period_words import read_period
from rosesql.short_sql import DIALECT
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.lift_expressions import ExpressionLifter
from rosesql.state.operations.scalars import WHOLE_YEARS, formula, percentage
from rosesql.state.periods import Span
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Churn,
    Comparison,
    Difference,
    Expression,
    Field,
    Formula,
    Grain,
    Nested,
    Rate,
    Ratio,
    Reachable,
    Retained,
    Running,
    Share,
    Shown,
    Source,
    Star,
    Subtotal,
    Value,
)
from rosesql.state.tree import aggregates, sources_used

_ELAPSED = "JULIANDAY(_2) - JULIANDAY(_1)"
_AMOUNT = re.compile(r"(JULIANDAY|[-+*/_\d ().])+")
TEMPLATES = {
    "days": _ELAPSED,
    "hours": f"({_ELAPSED}) * 24",
    "minutes": f"({_ELAPSED}) * 1440",
    "hour": "CAST(STRFTIME('%H', _1) AS INTEGER)",
    "age": WHOLE_YEARS,
}
ALONG_THE_GROUP = Value(None)
"""Stands for the series of a running total or a change, until the query's groups are known."""
ALWAYS = Comparison(Value(1), "=", (Value(1),))

_OTHER_NAMES = {"date": "day", "day_of_week": "weekday", "dayname": "weekday"}
_GRAINS = _OTHER_NAMES | {grain: grain for grain in get_args(Grain)}
_FORMATS = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day", "%w": "weekday"}
_NOW = (exp.CurrentDate, exp.CurrentTimestamp, exp.CurrentDatetime)
_CLOCK_FUNCTIONS = ("date", "datetime", "julianday", "strftime", "time_to_str")


@dataclass(frozen=True)
class FunctionLifter(ExpressionLifter):
    vocabulary: Vocabulary
    rows_of: Callable[[str], Star]

    def _structure(self, node: exp.Expr) -> Expression | None:
        if isinstance(node.parent, exp.Window) and node.arg_key == "this":
            return super()._structure(node)
        return self._clock(node) or self._operator(node) or self._call(node) or self._plain(node)

    def _plain(self, node: exp.Expr) -> Expression | None:
        # A metric brings its own aggregate.
        is_a_term = isinstance(node.this, exp.Column)
        match lifted := super()._structure(node):
            case Aggregate("avg" | "min" | "max" | "median" as outer, Aggregate("sum") as inner):
                return replace(inner, function=outer) if is_a_term else lifted
            case Aggregate("sum", None):
                return Aggregate("count")
            case Aggregate("sum", argument) if is_a_term and argument and aggregates(argument):
                return argument
        return lifted

    def _clock(self, node: exp.Expr) -> Value | None:
        """The conversation says what day it is, and not the database's clock."""
        today = self.vocabulary.today.isoformat()
        if isinstance(node, _NOW) or name_of(node) == "now":
            return Value(today)
        if name_of(node) not in _CLOCK_FUNCTIONS or node.find(exp.Column):
            return None
        if not all(isinstance(n, exp.Literal | exp.TsOrDsToTimestamp) for n in [*node.walk()][1:]):
            return None
        call = node.sql(DIALECT).replace("'now'", f"'{today}'").replace("'today'", f"'{today}'")
        with closing(sqlite3.connect(":memory:")) as calculator:
            try:
                value = calculator.execute(f"SELECT {call}").fetchone()[0]
            except sqlite3.Error:
                value = None
        if value is None:
            raise StateError(f"{node.sql(DIALECT)} is no date. Write one like '2024-03-15'.")
        return Value(value.removesuffix(" 00:00:00") if isinstance(value, str) else value)

    def _operator(self, node: exp.Expr) -> Expression | None:
        match node:
            case exp.Div() if node.expression.is_number and node.expression.to_py():
                return formula(
                    "_1 / _2", self.lift(node.this), Value(float(node.expression.to_py()))
                )
            case exp.Div():
                return Ratio(self.lift(node.this), self.lift(node.expression))
            case exp.Filter():
                return Subtotal(self.lift(node.this.copy()), self.lift(node.expression.this))
            case exp.Sub(this=exp.Filter(), expression=exp.Filter()):
                return Difference(self.lift(node.this), self.lift(node.expression))
            case exp.Count(this=exp.Column(this=exp.Star()) as rows):
                return Aggregate("count", self.rows_of(rows.table))
            case exp.TimeToStr() if grain := _FORMATS.get(node.text("format")):
                return Bucket(self.lift(_unwrapped(node.this)), cast(Grain, grain))
        return None

    def _call(self, node: exp.Expr) -> Expression | None:
        name = name_of(node)
        if name not in _GRAINS and name not in TEMPLATES and name not in _OPERATIONS:
            return None
        written = node.expressions if isinstance(node, exp.Anonymous) else node.iter_expressions()
        arguments = [
            self._edge(argument) if name == "reachable" and at in (1, 2) else self.lift(argument)
            for at, argument in enumerate(map(_unwrapped, written))
        ]
        if name in _GRAINS:
            return Bucket(arguments[0], cast(Grain, _GRAINS[name])) if len(arguments) == 1 else None
        if name in TEMPLATES:
            return self._length(name, arguments)
        if not (lifted := self._operation(name, arguments)):
            raise StateError(f"Write {name} as in {name}({_OPERATIONS[name]}).")
        return lifted

    def _length(self, name: str, times: list[Expression]) -> Formula:
        """A length of time runs until today, unless it is given an end."""
        today = self.vocabulary.today
        times = times if name == "hour" else [*times, Value(today.isoformat())][:2]
        if len(times) != (1 if name == "hour" else 2):
            raise StateError(f"{name}() needs a date. Give it one.")
        for at, time in enumerate(times):
            named = str(time.value).replace("now", "today") if isinstance(time, Value) else ""
            if named and (span := read_period(named, today)):
                times[at] = Value(span[0].isoformat())
        return formula(TEMPLATES[name], *times)

    def _operation(self, name: str, arguments: list[Expression]) -> Expression | None:
        match name, arguments:
            case "during", [_, Value(str(text))] if text.lower().startswith("all"):
                return ALWAYS
            case "during", [time, Value("weekend" | "weekends")]:
                return Comparison(Bucket(time, "weekday"), "in", (Value(6), Value(0)))
            case "during", [time, Field() as other]:
                return Comparison(Bucket(time, "day"), "=", (Bucket(other, "day"),))
            case "during", [time, Value(text)]:
                if span := read_period(str(text).lower(), self.vocabulary.today):
                    return Span(time, *span).condition
                raise StateError(
                    f"{text!r} is no period. Write one like '2024-03', '2024-01..2024-06' "
                    "or 'last 30 days'."
                )
            case "during", [time, Value(str(first)) as start, Value() as end] if ":" in first:
                return Comparison(time, "between", (start, end))
            case "during", [time, Value(first), Value(last)]:
                return self._operation(name, [time, Value(f"{first}..{last}")])
            case "percent" | "share", [Churn() | Rate() | Retained() as percentage_already]:
                return percentage_already
            case "percent", [Subtotal(figure, condition)]:
                return Rate(figure, condition)
            case "percent", [Ratio(part, whole)] if aggregates(whole):
                return percentage(part if aggregates(part) else Aggregate("sum", part), whole)
            case "percent", [part, whole] if aggregates(part) and aggregates(whole):
                return percentage(part, whole)
            case "percent" | "share", [figure, *within] if aggregates(figure):
                return Share(figure, tuple(within))
            case "percent", [Ratio(part, whole)] if not aggregates(part):
                return percentage(Aggregate("sum", part), Aggregate("sum", whole))
            case "percent" | "share", [Formula(template)] if _AMOUNT.fullmatch(template):
                return None
            case "percent" | "share", [condition]:
                return Rate(Aggregate("count"), condition)
            case "percent", [condition, figure]:
                return Rate(figure if aggregates(figure) else Aggregate("sum", figure), condition)
            case "running", [figure]:
                return Running(figure, ALONG_THE_GROUP)
            case "change" | "percent_change", [figure]:
                return Change(figure, ALONG_THE_GROUP, 1, name != "change")
            case "change" | "percent_change", [figure, Value(int(steps))] if 0 < steps <= 1000:
                return Change(figure, ALONG_THE_GROUP, steps, name != "change")
            case "change" | "percent_change", [earlier, later]:
                return Difference(later, earlier, name != "change")
            case "median", [measure]:
                return Aggregate("median", measure)
            case "below" | "above", [Field() as key, origin]:
                return self._hierarchy(key, origin, name == "below")
            case "reachable", [node, Field(edges, start), Field(_, end), Nested(origins)]:
                return Reachable(node, edges, start, end, origins)
        return None

    def _edge(self, end: exp.Expr) -> Expression:
        """A path walks its table of pairs. To bind the column would join that table as well."""
        handles = self.vocabulary.handles
        table = handles.find_table(end.table) if isinstance(end, exp.Column) else None
        if table and (column := handles.find_column(table.name, end.name)):
            return Field(table.name, column)
        return self.lift(end)

    def _hierarchy(self, key: Field, origin: Expression, downward: bool) -> Reachable | None:
        table = key.source
        own = (k for k in self.vocabulary.catalog.keys_of(table) if k.target == table)
        target = next((k.target_columns[0] for k in own if k.columns == (key.column,)), None)
        if not target or sources_used(origin) != [table]:
            return None
        row = Field(table, target)
        start, end = (key.column, target) if downward else (target, key.column)
        return Reachable(
            row, table, start, end, Block((Shown(row),), (Source(table, table),), (origin,))
        )


_OPERATIONS = {
    "during": "column, 'period'",
    "percent": "condition",
    "share": "sum(column)",
    "running": "sum(column)",
    "change": "sum(column)",
    "percent_change": "sum(column)",
    "median": "column",
    "below": "parent_key, condition",
    "above": "parent_key, condition",
    "reachable": "id, pairs.from_id, pairs.to_id, (SELECT id FROM ...)",
}


def name_of(node: exp.Expr) -> str:
    if isinstance(node, exp.Anonymous):
        return node.name.lower().removesuffix("_of")
    return node.sql_name().lower() if isinstance(node, exp.Func) else ""


def _unwrapped(node: exp.Expr) -> exp.Expr:
    """sqlglot puts a conversion of its own around the argument of a date function."""
    return node.this if isinstance(node, exp.TsOrDsToDate | exp.TsOrDsToTimestamp) else node
