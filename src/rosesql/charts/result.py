"""An answer's rows, with the role of each column."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import Any

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Catalog, Part
from rosesql.editing.pointing.blocks import expressions_shown, plain
from rosesql.state import query as q
from rosesql.state.columns import column_of
from rosesql.state.describe import describe_part
from rosesql.state.roles import from_json
from rosesql.state.tree import aggregates, find, sources_used

MOST_BARS, MOST_SERIES = 30, 7
_PERIOD = re.compile(r"\D*(\d{4})[- ](?:Q([1-4])|(0[1-9]|1[0-2]))")
_NO_SIZE = (None, "NaN", "Infinity", "-Infinity")


class Result:
    def __init__(self, reply: Mapping[str, Any], catalog: Catalog) -> None:
        """`reply` is as `Reply.to_dict` gives it."""
        self.columns: list[str] = reply["columns"]
        self.rows: list[list[Any]] = reply["rows"]
        self.message = "Not sure. " * (reply.get("confidence") == "low") + reply["message"]
        self.truncated, self._catalog = reply["truncated"], catalog
        block = plain(from_json(reply["state"]).query) if reply["state"] else None
        self.shown = expressions_shown(block, catalog) if isinstance(block, q.Block) else []
        if isinstance(block, q.Block) and block.total and block.groups and not self.truncated:
            self.rows = self.rows[:-1]
        if not isinstance(block, q.Block) or len(self.shown) != len(self.columns):
            self.shown = [q.Field("", name) for name in self.columns]
            block = q.Block(tuple(map(q.Shown, self.shown)))
        self.block = block
        self.is_ranking = bool(block.order) and aggregates(block.order[0])
        self.numeric = [at for at in range(len(self.columns)) if self._holds_numbers(at)]

    def count(self, *columns: int) -> int:
        whole = [each for at in columns for each in self.full_name(at)]
        return len({repr([row[at] for at in whole]) for row in self.rows})

    def name(self, at: int) -> str:
        """The heading in words, unless it is a formula or a column that needs its table."""
        shown, heading = self.shown[at], self.columns[at]
        is_bare = shown.column == heading if isinstance(shown, q.Field) else "(" in heading
        return self.say(shown) if is_bare and self.block.sources else spoken(heading)

    def full_name(self, at: int) -> list[int]:
        """With the other columns of a name that has several, as a person's has."""
        names = [n for n, each in enumerate(self.shown) if self._part(each) is Part.LABEL]
        own = [n for n in names if sources_used(self.shown[n]) == sources_used(self.shown[at])]
        return own if at in own else [at]

    def say(self, expression: q.Expression) -> str:
        return describe_part(expression, self.block)

    def unit(self, at: int) -> str:
        shown = self.shown[at]
        if isinstance(shown, q.Change | q.Difference):
            return "%" * shown.percent
        return "%" * isinstance(shown, q.Share | q.Rate | q.Retained | q.Churn)

    def of(self, *kinds: type) -> tuple[int, ...]:
        return tuple(at for at in self.numeric if isinstance(self.shown[at], kinds))

    def is_key(self, at: int) -> bool:
        return self._part(self.shown[at]) is Part.KEY

    def has_own_order(self, at: int) -> bool:
        is_number = all(isinstance(row[at], int | float | None) for row in self.rows)
        is_numbered = isinstance(self.shown[at], q.Bucket | q.Funnel)
        return is_numbered or self.is_time(at) or (is_number and not self.is_key(at))

    def is_time(self, at: int) -> bool:
        if isinstance(shown := self.shown[at], q.Bucket):
            return shown.grain != "weekday"
        parts = find(q.Field, shown) if isinstance(shown, q.Formula | q.Converted) else [shown]
        return Part.TIME in map(self._part, parts)

    def is_sparse(self, at: int) -> bool:
        """Whether most days have no row, so that a line would fall to pieces."""
        days = {day for row in self.rows if (day := position_of(str(row[at])))}
        is_daily = getattr(self.shown[at], "grain", "") == "day"
        return is_daily and 2 * len(days) < max(days, default=0) - min(days, default=0)

    def is_code(self, at: int) -> bool:
        """The latest year or the highest key, which is written as it is stored."""
        match self.shown[at]:
            case q.Aggregate("min" | "max", q.Field() as field):
                return self._part(field) in (Part.KEY, Part.TIME, Part.CATEGORY)
        return any(isinstance(row[at], str) and row[at].isdigit() for row in self.rows)

    def is_measured(self, at: int) -> bool:
        parts = set(map(self._part, find(q.Field, self.shown[at])))
        return aggregates(self.shown[at]) or (not self.block.groups and parts == {Part.MEASURE})

    def adds_up(self, at: int, across: int) -> bool:
        """Whether the figures of several groups make the figure of them all."""
        figure = self.shown[at]
        if isinstance(figure, q.Share) and self.shown[across] in figure.within:
            return False
        while isinstance(figure, q.Share | q.Subtotal):
            figure = figure.figure
        if not isinstance(figure, q.Aggregate) or figure.distinct or figure.rows:
            return False
        return figure.function in ("sum", "count") and not (figure.at_last and self.is_time(across))

    def _part(self, expression: q.Expression) -> Part | None:
        column = column_of(expression, self.block, self._catalog)
        return column.part if column else None

    def _holds_numbers(self, at: int) -> bool:
        cells = [row[at] for row in self.rows if row[at] not in _NO_SIZE]
        return bool(cells) and all(number_in(cell) is not None for cell in cells)


def number_in(cell: Any) -> Decimal | None:
    try:
        # A decimal with many digits travels as text, and a float's last digits are noise.
        number = Decimal(f"{cell:.15g}" if isinstance(cell, float) else str(cell))
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 300 else None


def position_of(label: str) -> float | None:
    if period := _PERIOD.fullmatch(label):
        return float(int(period[1]) * (4 if period[2] else 12) + int(period[2] or period[3]))
    if (number := number_in(label)) is not None:
        return float(number)
    try:
        return (datetime.fromisoformat(label).replace(tzinfo=None) - datetime.min) / timedelta(1)
    except ValueError:
        return None
