"""Lifts the functions for questions over time. Arguments are told apart by kind, not by place."""

import re
from dataclasses import dataclass, replace
from typing import get_args

from msgspec.structs import replace as replace_node
from sqlglot import exp

from rosesql.catalog.schema import Part
from rosesql.errors import StateError
from rosesql.linking.period_words import write_period
from rosesql.short_sql.functions import ALONG_THE_GROUP, FunctionLifter, name_of
from rosesql.short_sql.periods import is_date
from rosesql.state import query as q
from rosesql.state.operations.scalars import equals
from rosesql.state.periods import as_span
from rosesql.state.tree import aggregates, find, sources_used, with_tables

UNSAID = q.Value(None)
"""Stands for an argument that the rest of the query will supply."""

_FACTS: tuple[q.Fact, ...] = get_args(q.Fact)
_USAGE = {
    **dict.fromkeys((*_FACTS, "is_returning", "new", "returning"), "customer_id, date"),
    **dict.fromkeys(("moving_avg", "moving_sum"), "sum(column), 3"),
    **dict.fromkeys(("active", "churn"), "start_date, end_date"),
    "percentile": "column, 90",
    "retention": "customer_id, month(date)",
    "funnel": "user_id, date, column, 'first step', 'next step'",
    "why": "sum(column)",
    "pivot": "sum(column), month(date)",
}
_OTHER_NAMES = {
    "percentile_cont": "percentile", "quantile": "percentile", "quantile_cont": "percentile",
    "moving_average": "moving_avg", "rolling_avg": "moving_avg", "rolling_average": "moving_avg",
    "rolling_sum": "moving_sum", "last": "latest", "is_last": "is_latest", "is_active": "active",
    "cohort": "retention", "retention_rate": "retention", "churn_rate": "churn",
}  # fmt: skip
NAMES = "|".join([*_USAGE, *_OTHER_NAMES, r"p\d\d"])
_MOST_STEPS = 9


@dataclass(frozen=True)
class _Arguments:
    figures: list[q.Expression]
    dates: list[q.Expression]
    grain: q.Grain
    numbers: list[float]
    texts: list[q.Value]
    conditions: list[q.Expression]
    others: list[q.Expression]


class AnalysisLifter(FunctionLifter):
    def _call(self, node: exp.Expr) -> q.Expression | None:
        is_ordered = isinstance(node, exp.WithinGroup)
        call, name = (node.this, name_of(node.this)) if is_ordered else (node, name_of(node))
        if not isinstance(call, exp.Anonymous) or not re.fullmatch(NAMES, name):
            return super()._call(node)
        written = [*call.expressions, *(o.this for o in node.find_all(exp.Ordered) if is_ordered)]
        given = [self.lift(argument) for argument in written if not isinstance(argument, exp.Star)]
        if name[1:].isdigit():
            name, given = "percentile", [*given, q.Value(int(name[1:]))]
        name = _OTHER_NAMES.get(name, name)
        if not (lifted := self._analysis(name, given)):
            raise StateError(f"Write {name} as in {name}({_USAGE[name]}).")
        return lifted

    def _analysis(self, name: str, given: list[q.Expression]) -> q.Expression | None:
        sorted_ = self._sorted(given)
        figures, dates, numbers = sorted_.figures, sorted_.dates, sorted_.numbers
        figure = next(iter(figures or [q.Aggregate("sum", o) for o in sorted_.others]), None)
        match name:
            case "percentile" if numbers and sorted_.others and 0 <= numbers[0] <= 100:
                percent = round(numbers[0] * 100, 6) if numbers[0] < 1 else float(numbers[0])
                return q.Aggregate("percentile", sorted_.others[0], percent=percent)
            case "moving_avg" | "moving_sum" if figure:
                said = (int(n) for t in sorted_.texts for n in re.findall(r"\d{1,9}", str(t.value)))
                return _moving(figure, int([*numbers, *said, 3][0]), name == "moving_sum")
            case "pivot" if keys := [
                each for each in given if find(q.Field, each) and each not in figures
            ]:
                return q.Pivot(figure if figure and given[1:] else UNSAID, keys[-1])
            case "why" if figure:
                segments = sorted_.others if figures else sorted_.others[1:]
                named = tuple(self._during(UNSAID, text) for text in sorted_.texts)
                return q.Movement(figure, [*segments, *dates, UNSAID][0], against=q.AnyOf(named))
            case "active" | "churn" if len(dates) == 2:
                active = q.Active(dates[0], dates[1], self.vocabulary.today)
                if name == "active":
                    return self._during(active, *sorted_.texts) if sorted_.texts else active
                counted = figures[0] if figures else q.Aggregate("count")
                return (
                    q.Churn(counted, active)
                    if isinstance(counted, q.Aggregate) and not sorted_.texts
                    else None
                )
            case "first" | "latest" if len(given) == 1 and dates:
                return q.Aggregate("min" if name == "first" else "max", dates[0])
            case "funnel":
                return self._funnel(sorted_)
            case "percentile" | "moving_avg" | "moving_sum" | "pivot" | "why" | "active":
                return None
        return self._of_each_key(name, sorted_)

    def _of_each_key(self, name: str, given: _Arguments) -> q.Expression | None:
        if not (found := self._key_and_time(given)):
            return None
        key, time = found
        members = q.Aggregate("count", key, True)
        if name == "churn":
            return None if given.texts else q.Churn(members, time)
        if name == "retention" and not given.texts:
            cohort = q.Cohort(key, time, next(iter(given.dates[1:]), None))
            at = next((abs(int(number)) for number in given.numbers), None)
            return q.Retained(members, q.Tenure(cohort, given.grain), at)
        tables = sources_used((key, time, *given.conditions))
        table = self.vocabulary.catalog.table(tables[0])
        if not table or not all(map(self.vocabulary.catalog.table, tables)):
            return None
        row = [q.Field(table.name, column.name) for column in table.identity]
        is_own = len(row) == 1 and sources_used((key, time)) == [table.name]
        shown = tuple(map(q.Shown, (key, time, *row[:is_own])))
        events = q.Block(shown, with_tables((), tables), tuple(given.conditions))
        history = q.History(next((f for f in _FACTS if f == name), "is_new"), key, time, events)
        if name == "retention" and len(given.texts) == 2:
            joined, again = given.texts
            those = q.Subtotal(members, self._during(replace_node(history, fact="first"), joined))
            return q.Rate(those, self._during(time, again))
        if given.texts:
            return None
        test = q.Negation(history) if name in ("returning", "is_returning") else history
        return q.Subtotal(members, test) if name in ("new", "returning") else test

    def _funnel(self, given: _Arguments) -> q.Expression | None:
        steps, days = given.conditions, next((abs(int(n)) for n in given.numbers), None)
        if given.texts and given.others:
            *others, column = given.others
            steps, given = (
                [equals(column, text) for text in given.texts],
                replace(given, others=others),
            )
        if not 2 <= len(steps or given.dates) <= _MOST_STEPS:
            return None
        if steps:
            found = self._key_and_time(given)
            funnel = found and q.Funnel(found[0], tuple(steps), found[1], days)
        else:
            table = self.vocabulary.catalog.table(sources_used(given.dates)[0])
            own = [q.Field(c.table, c.name) for c in table.identity] if table else []
            keys = given.others or own
            funnel = q.Funnel(keys[0], tuple(given.dates), None, days) if len(keys) == 1 else None
        return funnel and q.Retained(q.Aggregate("count", funnel.key, True), funnel)

    def _key_and_time(self, given: _Arguments) -> tuple[q.Expression, q.Expression] | None:
        """One that is left out is the only one that the other's table has."""
        catalog = self.vocabulary.catalog
        counted = [a.argument for a in find(q.Aggregate, given.figures) if a.argument]
        keys, times = [*given.others, *counted][:1], given.dates[:1] or given.others[1:2]
        if table := catalog.table(next(iter(sources_used([*times, *keys])), "")):
            times = times or [q.Field(table.name, c.name) for c in table.columns if is_date(c)]
            pointing = [k for k in catalog.keys_of(table.name) if len(k.columns) == 1]
            owner = catalog.table(keys[0].source) if keys and isinstance(keys[0], q.Field) else None
            # "customers.name" stands for the key that leads to the customer.
            names = (
                [q.Field(c.table, c.name) for c in (*owner.labels, *owner.identity)]
                if owner
                else []
            )
            if owner and owner != table and keys[0] in names:
                pointing = [k for k in pointing if k.target == owner.name]
                keys = [] if len(pointing) == 1 else keys
            keys = keys or [q.Field(table.name, k.columns[0]) for k in pointing]
        return (keys[0], times[0]) if len(keys) == len(times) == 1 else None

    def _during(self, time: q.Expression, *period: q.Value) -> q.Expression:
        if not (condition := self._operation("during", [time, *period])):
            raise StateError("Give one period, like '2024-03' or '2024-01..2024-06'.")
        return condition

    def _sorted(self, given: list[q.Expression]) -> _Arguments:
        grains = [each.grain for each in given if isinstance(each, q.Bucket)]
        found = _Arguments([], [], [*grains, "month"][0], [], [], [], [])
        for each in given:
            table = (
                self.vocabulary.catalog.table(each.source) if isinstance(each, q.Field) else None
            )
            column = table.column(each.column) if table and isinstance(each, q.Field) else None
            if isinstance(each, q.Value) and isinstance(each.value, int | float):
                found.numbers.append(each.value)
            elif isinstance(each, q.Value):
                found.texts.append(each)
            elif aggregates(each):
                found.figures.append(each)
            elif isinstance(each, q.Bucket):
                found.dates.insert(0, each.time)
            elif isinstance(each, q.Comparison | q.AllOf | q.AnyOf | q.Negation):
                found.conditions.append(each)
            else:
                is_a_date = column and (is_date(column) or column.part is Part.TIME)
                (found.dates if is_a_date else found.others).append(each)
        return found


def _moving(figure: q.Expression, steps: int, adds: bool) -> q.Moving | None:
    if adds and any(each.distinct for each in find(q.Aggregate, figure)):
        raise StateError("A moving sum would count one value in several periods. Use moving_avg.")
    return (
        q.Moving(figure, ALONG_THE_GROUP, steps, "sum" if adds else "avg")
        if 0 < steps <= 1000
        else None
    )


def as_call(node: q.Expression) -> tuple[str, list[q.Expression]] | None:
    """The function and the arguments that lift to this node."""

    def optional(*parts: q.Expression | int | None) -> list[q.Expression]:
        return [q.Value(p) if isinstance(p, int) else p for p in parts if p is not None]

    match node:
        case q.Aggregate(_, argument, percent=float() | int() as percent):
            return "percentile", optional(
                argument, q.Value(percent / 100 if percent < 1 else percent)
            )
        case q.Moving(figure, _, steps, function):
            return f"moving_{function}", optional(figure, steps)
        case q.Negation(q.History("is_new", key, time, events)):
            return "is_returning", [key, time, *events.filters]
        case q.History(fact, key, time, events):
            return fact, [key, time, *events.filters]
        case q.Active(start, end):
            return "active", [start, end]
        case q.Churn(figure, q.Active(start, end)):
            return "churn", optional(start, end, figure if find(q.Field, figure) else None)
        case q.Churn(figure, time):
            return "churn", optional(figure.argument, time)
        case q.Retained(_, q.Tenure(q.Cohort(key, time, since), grain), at):
            return "retention", optional(key, q.Bucket(time, grain), since, at)
        case q.Retained(_, q.Funnel(key, steps, time, days)):
            tests = [step for step in steps if isinstance(step, q.Comparison)]
            values = [v for t in tests for v in find(q.Value, t.right) if isinstance(v.value, str)]
            if tests and steps == tuple(equals(tests[0].left, value) for value in values):
                steps = (tests[0].left, *values)
            return "funnel", optional(key, time, *steps, days)
        case q.Movement(figure, against=against):
            span = against and as_span(against)
            earlier = q.Value(write_period(span.first, span.after)) if span else None
            return "why", optional(figure, earlier)
        case q.Pivot(figure, key):
            return "pivot", [figure, key]
    return None
