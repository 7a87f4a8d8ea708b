"""What a question asks for, as immutable data from which SQL is compiled."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Literal

import msgspec

from rosesql.catalog.profile import Form

Operator = Literal[
    "=", "!=", "<", "<=", ">", ">=",
    "like", "not like", "in", "not in", "between", "not between", "is", "is not",
]  # fmt: skip
Function = Literal["count", "sum", "avg", "min", "max", "median", "percentile"]
Join = Literal["inner", "left", "right", "full"]
SetOperator = Literal["union", "union all", "intersect", "except"]
Grain = Literal["day", "week", "month", "quarter", "year", "weekday"]
Count = Annotated[int, msgspec.Meta(ge=0)]
Fact = Literal["first", "latest", "is_first", "is_latest", "is_new", "new_or_returning"]
MovementPart = Literal["earlier", "later", "change", "volume", "rate"]


class Node(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True
):
    pass


class Tagged(Node, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Field(Tagged, frozen=True):
    """A column of the nearest source that goes by the name `source`."""

    source: str
    column: str


class Star(Tagged, frozen=True):
    source: str | None = None


class Value(Tagged, frozen=True):
    value: str | int | float | bool | None


class Output(Tagged, frozen=True):
    """A column of the result, from 1, for ordering and grouping."""

    position: Annotated[int, msgspec.Meta(ge=1)]


class Aggregate(Tagged, frozen=True):
    function: Function
    argument: Expression | None = None
    distinct: bool = False
    rows: Star | None = None
    """The source whose rows it takes: each once, and whether or not other figures' have a match."""
    at_last: Expression | None = None
    """A snapshot's date. Only rows from the last one of each period are taken."""
    percent: Annotated[float, msgspec.Meta(ge=0, le=100)] | None = None
    dated_by: Expression | None = None  # Its own date, for that of another figure in the groups.

    def __post_init__(self) -> None:
        if self.function in ("median", "percentile") and (self.distinct or self.argument is None):
            raise ValueError(f"a {self.function} takes one argument, and no DISTINCT")
        if (self.function == "percentile") == (self.percent is None):
            raise ValueError("a percentile, and nothing else, takes a percent")


class Formula(Tagged, frozen=True):
    """A scalar expression such as CASE, with its arguments bound to `_1`, `_2` and so on.

    Columns, conditions and nested queries are always arguments, never part of the template.
    """

    template: str
    arguments: tuple[Expression, ...]
    dialect: str
    aggregates: bool = False


class Nested(Tagged, frozen=True):
    query: Query


class Comparison(Tagged, frozen=True):
    left: Expression
    operator: Operator
    right: tuple[Expression, ...]

    def __post_init__(self) -> None:
        needed = 2 if self.operator.endswith("between") else 1
        if self.operator not in ("in", "not in") and len(self.right) != needed:
            raise ValueError(f"'{self.operator}' takes {needed} on its right")


class Exists(Tagged, frozen=True):
    query: Query


class Reachable(Tagged, frozen=True):
    """Whether rows of the table `edges` lead to `node` from a value of `origins`.

    Each row leads from its column `start` to its column `end`. It takes one step or more.
    """

    node: Expression
    edges: str
    start: str
    end: str
    origins: Query


class Negation(Tagged, frozen=True):
    condition: Expression


class AllOf(Tagged, frozen=True):
    conditions: Annotated[tuple[Expression, ...], msgspec.Meta(min_length=1)]


class AnyOf(Tagged, frozen=True):
    conditions: Annotated[tuple[Expression, ...], msgspec.Meta(min_length=1)]


class Bucket(Tagged, frozen=True):
    """The period that a date falls in, as text that sorts: 2024-Q1, 2024-03, a week's Monday."""

    time: Expression
    grain: Grain


class Ratio(Tagged, frozen=True):
    """Never a division of integers, and missing where the denominator is 0."""

    numerator: Expression
    denominator: Expression


class Subtotal(Tagged, frozen=True):
    """A figure over just the rows that meet a condition."""

    figure: Expression
    condition: Expression


class Rate(Tagged, frozen=True):
    """That subtotal, as a percentage of the figure."""

    figure: Expression
    condition: Expression


class Difference(Tagged, frozen=True):
    later: Expression
    earlier: Expression
    percent: bool = False
    like_with_like: bool = False
    """If the data ends within the later period, only the same days of the earlier one count."""


class Share(Tagged, frozen=True):
    """A group's figure as a percentage of the sum over all groups, before any limit."""

    figure: Expression
    within: tuple[Expression, ...] = ()
    distinct: bool = False
    """A distinct value that is in several groups counts once in the whole."""


class Running(Tagged, frozen=True):
    """The sum so far along the group `over`, apart for each value of the other groups."""

    figure: Expression
    over: Expression
    distinct: bool = False
    """A distinct value counts only in the first group that has it."""


class Change(Tagged, frozen=True):
    """Against `steps` periods before, along the group `over`. Rows before, if it is no bucket."""

    figure: Expression
    over: Expression
    steps: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    percent: bool = False
    like_with_like: bool = False


class Moving(Tagged, frozen=True):
    """The average or the sum of the last `steps` periods, along the group `over`."""

    figure: Expression
    over: Expression
    steps: Annotated[int, msgspec.Meta(ge=1, le=1000)]
    function: Literal["avg", "sum"] = "avg"


class History(Tagged, frozen=True):
    """A fact about the first or the latest of all the `events` that have this row's `key`."""

    fact: Fact
    key: Expression
    time: Expression
    events: Block
    """It shows a key and a time, and perhaps a column that breaks ties."""


class Active(Tagged, frozen=True):
    """As a date, the last day of each period on which a row has started and not ended."""

    start: Expression
    end: Expression
    today: date


class Churn(Tagged, frozen=True):
    """The percentage lost in a period: of rows `Active` at its start, or of the keys before it."""

    figure: Aggregate
    time: Expression


class Cohort(Tagged, frozen=True):
    """The date on which a key joined: `since`, or else its first `time` among the query's rows."""

    key: Expression
    time: Expression
    since: Expression | None = None


class Tenure(Tagged, frozen=True):
    """The calendar periods from a cohort's date to a row's time."""

    cohort: Cohort
    grain: Grain


class Funnel(Tagged, frozen=True):
    """A group for each step, of the keys that took it after all those before."""

    key: Expression
    steps: Annotated[tuple[Expression, ...], msgspec.Meta(min_length=2, max_length=9)]
    """Conditions on the event at `time`. With no time, each is a date."""
    time: Expression | None = None
    within_days: Count | None = None


class Retained(Tagged, frozen=True):
    """A count of keys, as a percentage of their cohort, or of a funnel's first step."""

    figure: Aggregate
    over: Tenure | Funnel
    at: Count | None = None  # The only tenure that is shown.


class Movement(Tagged, frozen=True):
    """A group's part in a figure's change, into the period to which the filters hold `time`."""

    figure: Expression
    time: Expression
    part: MovementPart = "change"
    against: Expression | None = None
    """The earlier period. Left out, it is the one just before."""
    days: Count | None = None
    """The data ends this far into the period, so only as many earlier days count."""
    is_searched: bool = False
    """Whether the group was chosen from the data, and is chosen again at each run."""


class Pivot(Tagged, frozen=True):
    """The figure for one `value` of `key`. Left out, it stands for a column for each value."""

    figure: Expression
    key: Expression
    value: Value | None = None


class Verbatim(Node, frozen=True):
    """The user's own SQL, where a state cannot hold its parts."""

    sql: str
    dialect: str
    columns: tuple[str, ...] = ()
    """As the engine heads them, once it has run. Fields call them by their `plain_names`."""
    uses: tuple[tuple[str, str], ...] = ()
    """Each table and column that it may read. A table itself has the empty column."""


class Converted(Tagged, frozen=True):
    """A stored value, read as the date, number or JSON field that it stands for."""

    value: Expression
    form: Form = Form.PLAIN
    pattern: str = ""
    """As in a column's profile, or the keys of a JSON field with dots between."""
    missing: tuple[str | int | float, ...] = ()
    zone: str = ""
    """Whose clock the result has. Left out, it has the stored one."""


class Live(Tagged, frozen=True):
    """The condition that leaves out deleted rows, old versions, or what the glossary excludes."""

    condition: Expression
    leaves_out: Literal["deleted", "outdated", "excluded"]
    phrase: str = ""
    """What the glossary calls the excluded rows."""


class Source(Node, frozen=True):
    """A table, a nested query or verbatim SQL, and how it meets the sources before it."""

    name: str
    table: str | None = None
    query: Query | None = None
    join: Join = "inner"
    on: tuple[Expression, ...] = ()
    verbatim: Verbatim | None = None

    def __post_init__(self) -> None:
        if [self.table, self.query, self.verbatim].count(None) != 2:
            raise ValueError("a source has either a table or a query")


class Shown(Node, frozen=True):
    expression: Expression
    label: str | None = None


class Ordering(Node, frozen=True):
    expression: Expression
    descending: bool = False
    nulls_first: bool | None = None
    """Left out, NULL sorts as the smallest value."""


class Definition(Node, frozen=True):
    """A named query that sources may use as their table."""

    name: str
    query: Query
    columns: tuple[str, ...] = ()
    recursive: bool = False


class Term(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The team's word for a part of a query. It is no node, so no walk takes it for that part."""

    phrase: str
    meaning: Expression
    is_value: bool = True
    """Otherwise it is a condition."""


class Block(Tagged, frozen=True):
    shown: Annotated[tuple[Shown, ...], msgspec.Meta(min_length=1)]
    sources: tuple[Source, ...] = ()
    filters: tuple[Expression, ...] = ()
    groups: tuple[Expression, ...] = ()
    group_filters: tuple[Expression, ...] = ()
    order: tuple[Ordering, ...] = ()
    limit: Count | None = None
    offset: Count | None = None
    distinct: bool = False
    definitions: tuple[Definition, ...] = ()
    limit_within: tuple[Expression, ...] = ()
    """The limit holds for each value of these, and keeps all that tie for the last place."""
    empty_periods: tuple[str, ...] = ()
    """Values of the only group that no row has, and that are shown all the same."""
    every: str | None = None
    """A source of the groups, whose rows are shown even where there is nothing to count."""
    total: bool = False  # A last row has the figures over all groups.
    terms: tuple[Term, ...] | None = None
    """For its headings and its reading. None for SQL that someone wrote, which has its own."""


class Combination(Tagged, frozen=True):
    operator: SetOperator
    left: Query
    right: Query
    order: tuple[Ordering, ...] = ()
    limit: Count | None = None
    offset: Count | None = None
    definitions: tuple[Definition, ...] = ()


Query = Block | Combination
Expression = (
    Field | Star | Value | Output | Aggregate | Formula | Nested
    | Comparison | Exists | Reachable | Negation | AllOf | AnyOf
    | Bucket | Ratio | Subtotal | Rate | Difference | Share | Running | Change
    | Moving | History | Active | Churn | Cohort | Tenure | Funnel | Retained | Movement | Pivot
    | Converted | Live
)  # fmt: skip
