"""A parameter's setting as people write it, and the condition that it stands for."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from rosesql.catalog.names import fold, words
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.linking.period_words import read_period, relative_words, write_period
from rosesql.reports.fitting import column_of
from rosesql.reports.parameters import Parameter
from rosesql.state.periods import Span
from rosesql.state.query import AllOf, Comparison, Expression, Field, Operator, Query, Value

MOST_VALUES = 1000

_DAY = timedelta(days=1)
_NUMBER = re.compile(r"[-+]?\d{1,18}(\.\d{1,18})?([eE][-+]?\d{1,2})?")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def saved_setting(parameter: Parameter, said: Sequence[str], today: date) -> Any:
    values = parameter.values
    if parameter.kind in ("period", "day") or _is_year(parameter):
        for text, span in relative_words(said, today):
            if _is_same(parameter, *span):
                return text
    if parameter.kind == "period":
        return write_period(*_span(parameter))
    return values[0] if len(values) == 1 else list(values)


class Setter:
    """Gathers in `notes` what the user should know about the values."""

    def __init__(self, query: Query, knowledge: Knowledge, today: date) -> None:
        self._query = query
        self._knowledge = knowledge
        self._today = today
        self.notes: list[str] = []

    def node_for(self, parameter: Parameter, name: str, setting: object) -> Expression | int:
        is_list = isinstance(setting, list | tuple | set | frozenset | range)
        items: list[Any] = list(setting) if is_list else [setting]  # type: ignore[call-overload]
        if not 0 < len(items) <= MOST_VALUES or any(_is_blank(item) for item in items):
            raise InputError(f"{name} needs a value, and takes at most {MOST_VALUES:,}.")
        if parameter.kind in ("period", "day"):
            return self._dated(parameter, name, "..".join(map(str, items)))
        if parameter.kind == "bound" and len(parameter.values) == 2 and len(items) == 1:
            items = str(items[0]).split("..")
        values = [self._typed(item, parameter, name) for item in items]
        if parameter.kind != "values" and len(values) != len(parameter.values):
            wanted = "one value" if len(parameter.values) == 1 else "two values, as in 10..20"
            raise InputError(f"{name} takes {wanted}.")
        if not isinstance(old := parameter.node, Comparison):
            if not isinstance(values[0], int) or values[0] < 0:
                raise InputError(f"{name} must be a whole number, 0 or more.")
            return values[0]
        operator = old.operator
        if parameter.kind == "values":
            values = [each for value in values for each in self._spellings(parameter, value)]
            operator = _membership(operator, len(values))
        return Comparison(old.left, operator, tuple(map(Value, values)))

    def _dated(self, parameter: Parameter, name: str, text: str) -> Expression:
        span = read_period(text, self._today)
        if not span:
            forms = '"2025", "Q2 2024", "last month" or "2024-01-01..2024-03-31"'
            raise InputError(f"{name} cannot be {text[:60]!r}. Write a period such as {forms}.")
        if _is_same(parameter, *span):
            return parameter.node
        if parameter.kind == "period":
            return Span(parameter.subject, *span).condition
        operator, day = _edge(parameter, *span)
        return Comparison(parameter.subject, operator, (Value(day.isoformat()),))

    def _typed(self, item: object, parameter: Parameter, name: str) -> Any:
        """Of the type that the saved value has."""
        text, model = str(item).strip(), parameter.values[0]
        if item in parameter.values and type(item) is type(model):
            return item
        if _is_year(parameter) and (span := read_period(text, self._today)):
            text = write_period(*span)
        if isinstance(model, str):
            return text
        if isinstance(model, bool):
            if text.lower() not in _TRUTHS:
                raise InputError(f"{name} cannot be {text[:60]!r}. Write true or false.")
            return _TRUTHS[text.lower()]
        if not (number := _NUMBER.fullmatch(text)):
            raise InputError(f"{name} cannot be {text[:60]!r}. Write a number such as 1250.5.")
        return float(text) if any(number.groups()) else int(text)

    def _spellings(self, parameter: Parameter, value: Any) -> list[Any]:
        knowledge, index = self._knowledge, self._knowledge.values
        column = column_of(parameter.subject, self._query, knowledge.catalog)
        if not isinstance(value, str) or not column or column.holds != "text":
            return [value]
        if index.lacks_text_of(column):
            knowledge.lookup.find([value], [column.table])
        alike = index.exactly(value).get(column, [])
        stored = [each for each in alike if fold(each).split() == fold(value).split()]
        if value in index.of(column) or value in stored:
            return [value] if value in parameter.values else stored or [value]
        if not stored:
            near = alike or index.nearly(value).get(column)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            self.notes.append(f"{value!r} was not found in {column.table}.{column.name}.{hint}")
        return stored or [value]


def _is_blank(item: object) -> bool:
    return item is None or isinstance(item, dict | list) or "\0" in str(item)


def _is_year(parameter: Parameter) -> bool:
    """A column that holds only the year, which "last year" can set."""
    subject = parameter.subject
    return isinstance(subject, Field) and "year" in words(subject.column)


def _is_same(parameter: Parameter, first: date, after: date) -> bool:
    if parameter.kind == "period":
        return _span(parameter) == (first, after)
    if parameter.kind == "day":
        operator, day = _edge(parameter, first, after)
        is_kept = isinstance(parameter.node, Comparison) and parameter.node.operator == operator
        return (day if is_kept else day - _DAY).isoformat() in parameter.values
    return [str(value) for value in parameter.values] == [write_period(first, after)]


def _span(parameter: Parameter) -> tuple[date, date]:
    days = sorted(map(date.fromisoformat, parameter.values))
    is_open = isinstance(parameter.node, AllOf) or days[-1] == date.max
    return days[0], days[-1] if is_open else days[-1] + _DAY


def _edge(parameter: Parameter, first: date, after: date) -> tuple[Operator, date]:
    """Always `>=` or `<`, which take in all of a day that has times."""
    assert isinstance(parameter.node, Comparison)
    operator = parameter.node.operator
    return ">=" if ">" in operator else "<", first if operator in (">=", "<") else after


def _membership(operator: Operator, count: int) -> Operator:
    if operator in ("=", "in"):
        return "=" if count == 1 else "in"
    return "!=" if count == 1 else "not in"
