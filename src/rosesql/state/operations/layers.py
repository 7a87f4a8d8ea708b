"""Shares, running totals, changes and limits within groups, as queries over the figures."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import astuple, replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.operations.labels import free_name
from rosesql.state.operations.scalars import as_formulas, formula, is_known, percentage
from rosesql.state.periods import bound, period_name, shift, span_of, start_of
from rosesql.state.tree import children, find, rewrite

WINDOWS = (q.Share, q.Running, q.Change, q.Moving)
MOST_EMPTY_PERIODS = 400
"""SQLite joins at most 500 queries with UNION."""

_BELOW = "figures"
_YEAR = "CAST(SUBSTR(_2, 1, 4) AS INTEGER)"
# A period's place on a line of all periods, so that a missing one is not stepped over.
PLACES = {
    "day": ("CAST(JULIANDAY(_2) AS INTEGER)", 1),
    "week": ("CAST(JULIANDAY(_2) AS INTEGER)", 7),
    "month": (f"{_YEAR} * 12 + CAST(SUBSTR(_2, 6, 2) AS INTEGER)", 1),
    "quarter": (f"{_YEAR} * 4 + CAST(SUBSTR(_2, 7, 1) AS INTEGER)", 1),
    "year": (_YEAR, 1),
}


def in_layers(block: q.Block) -> q.Block:
    windows = _windows((*block.shown, *block.order, *block.group_filters))
    if not (windows or block.limit_within or block.empty_periods):
        return block
    _check(block, windows)
    # A value's first group may be one that a filter drops, so those are counted before any is.
    late = [c for c in block.group_filters if _windows([c]) or any(map(_is_distinct, windows))]
    filters, first_shown = reaching_back(block, windows)
    early = tuple(condition for condition in block.group_filters if condition not in late)
    figures = q.Block(block.shown, block.sources, filters, block.groups, early, every=block.every)
    stack = _Stack(block, figures)
    if first_shown:
        stack.push(
            [window for window in windows if isinstance(window, q.Change | q.Moving)], [first_shown]
        )
    if late or block.limit_within:
        stack.push(windows, late)
    order, limit, offset = block.order, block.limit, block.offset
    if block.limit_within and limit is not None:
        place = _rank(block)
        ends = (q.Value((offset or 0) + 1), q.Value((offset or 0) + limit))
        stack.push([place], [q.Comparison(place, "between", ends)], "place")
        order = (*map(q.Ordering, _named(block)), *order)
        limit = offset = None
    shown = tuple(stack.shown(item.expression, item.label) for item in block.shown)
    return replace(
        stack.over(shown),
        order=tuple(map(stack.seen, order)),
        limit=limit,
        offset=offset,
        distinct=block.distinct,
        definitions=block.definitions,
    )


def _named(block: q.Block) -> list[q.Expression]:
    """What the result calls each group of a limit within groups, and then its keys."""
    owners = {key.source for key in block.limit_within if isinstance(key, q.Field)}
    first = block.shown[0].expression
    is_a_name = isinstance(first, q.Field) and first.source in owners and first not in block.groups
    return [*([first] if is_a_name else []), *block.limit_within]


class _Stack:
    """Queries, each over the one before."""

    def __init__(self, block: q.Block, figures: q.Block) -> None:
        self._groups = block.groups
        self._filters: Sequence[q.Expression] = ()
        self._names: dict[q.Node, str] = {}
        parts = (*block.shown, *block.order, *block.groups, *block.limit_within)
        late = (c for c in block.group_filters if c not in figures.group_filters)
        needed = list(dict.fromkeys(_inputs((*parts, *late), block.groups)))
        labels = {item.expression: item.label or "" for item in block.shown}
        shown = tuple(q.Shown(part, self._name(part, labels.get(part, ""))) for part in needed)
        self._query: q.Query = replace(figures, shown=shown)
        for period in block.empty_periods:
            row = (q.Value(period) if p in block.groups else when_empty(p) for p in needed)
            self._query = q.Combination("union all", self._query, q.Block(tuple(map(q.Shown, row))))

    def push(
        self, new: Iterable[q.Expression], then: Sequence[q.Expression], name: str = ""
    ) -> None:
        """Compute more columns, and keep for the next query the rows that meet `then`."""
        if added := {part: self.seen(part) for part in new if part not in self._names}:
            kept = [q.Shown(q.Field(_BELOW, column)) for column in self._names.values()]
            more = [q.Shown(seen, self._name(part, name)) for part, seen in added.items()]
            self._query, self._filters = self.over((*kept, *more)), ()
        self._filters = (*self._filters, *then)

    def over(self, shown: tuple[q.Shown, ...]) -> q.Block:
        below = q.Source(_BELOW, query=self._query)
        return q.Block(shown, (below,), tuple(map(self.seen, self._filters)))

    def shown(self, expression: q.Expression, label: str | None) -> q.Shown:
        label = label or (expression.column if isinstance(expression, q.Field) else None)
        return q.Shown(
            self.seen(expression), None if self._names.get(expression) == label else label
        )

    def seen(self, node: Any) -> Any:
        """A part of the block, as the next query sees it."""
        if isinstance(node, tuple):
            return tuple(map(self.seen, node))
        if not isinstance(node, q.Node):
            return node
        if node in self._names:
            return q.Field(_BELOW, self._names[node])
        if isinstance(node, WINDOWS):
            return self.seen(_window(node, self._groups))
        return type(node)(*map(self.seen, astuple(node)))

    def _name(self, part: q.Expression, wanted: str = "") -> str:
        model = q.Field("", wanted) if wanted else part
        return self._names.setdefault(part, free_name(model, self._names.values()))


def _check(block: q.Block, windows: list[q.Expression]) -> None:
    if any(isinstance(item.expression, q.Star) for item in block.shown) or find(q.Output, block):
        raise StateError("An operation needs its columns named. Leave out * and positions.")
    if block.limit_within and (not block.order or block.limit is None):
        raise StateError("A limit within groups needs an order and a limit. Add them.")
    series = [
        window.over for window in windows if isinstance(window, q.Running | q.Change | q.Moving)
    ]
    if not set(series) <= set(block.groups) or (windows and not block.groups):
        raise StateError("A share, a running total or a change needs its groups. Group by them.")
    if len(block.empty_periods) > MOST_EMPTY_PERIODS or (block.empty_periods and block.groups[1:]):
        raise StateError(f"Only up to {MOST_EMPTY_PERIODS} empty periods of one group are shown.")


def _windows(nodes: Iterable[q.Node]) -> list[q.Expression]:
    return list(dict.fromkeys(n for n in find(q.Node, list(nodes)) if isinstance(n, WINDOWS)))


def _inputs(nodes: Iterable[q.Node], groups: tuple[q.Expression, ...]) -> Iterator[q.Expression]:
    """The largest parts that need no window."""
    for node in nodes:
        if _windows([node]) or not isinstance(node, q.Expression):
            added = [_added_up(node, groups)] if isinstance(node, q.Share | q.Running) else []
            yield from _inputs([*children(node), *added], groups)
        elif not isinstance(node, q.Value):
            yield node


def _is_distinct(window: q.Expression) -> bool:
    return isinstance(window, q.Share | q.Running) and window.distinct


def _added_up(window: q.Share | q.Running, groups: tuple[q.Expression, ...]) -> q.Expression:
    """The figure to sum across groups. It has each distinct value in only one of them."""
    apart = (
        window.within if isinstance(window, q.Share) else [k for k in groups if k != window.over]
    )
    along = [key for key in groups if key not in apart] or groups

    def first_seen(node: q.Node) -> q.Node:
        if not (isinstance(node, q.Aggregate) and node.distinct and node.argument):
            return node
        keys = (node.argument, *apart)
        order = ", ".join(f"_{len(keys) + at}" for at, _ in enumerate(along, 1))
        place = formula(f"RANK() OVER ({partition(keys, 1)} ORDER BY {order})", *keys, *along)
        return replace(node, argument=formula("CASE _1 WHEN 1 THEN _2 END", place, node.argument))

    if not window.distinct:
        return window.figure
    return rewrite(as_formulas(window.figure), first_seen, nested=False)


def when_empty(figure: q.Expression) -> q.Value:
    if isinstance(figure, q.Subtotal | q.Retained):
        return when_empty(figure.figure)
    adds = (
        isinstance(figure, q.Aggregate)
        and figure.function in ("sum", "count")
        and not figure.at_last
    )
    return q.Value(0 if adds else None)


def reaching_back(
    block: q.Block, windows: list[q.Expression]
) -> tuple[tuple[q.Expression, ...], q.Comparison | None]:
    """Filters that let in the periods to compare with, and the condition that hides them again."""
    series = [w.over for w in windows if isinstance(w, q.Running | q.Change | q.Moving)]
    times = dict.fromkeys(over.time for over in series if isinstance(over, q.Bucket))
    dated = (is_known(time) for time in times if not span_of(block.filters, time))
    filters = (*block.filters, *dated)
    compared = (window for window in windows if isinstance(window, q.Change | q.Moving))
    change = max(compared, key=lambda window: window.steps, default=None)
    if not change or not isinstance(over := change.over, q.Bucket) or over.grain not in PLACES:
        return filters, None
    if any(map(_is_distinct, windows)):
        return filters, None
    first, span = bound(filters, over.time, ">="), span_of(filters, over.time)
    is_alone = span is not None and span.unit == over.grain
    if not first or first != start_of(first, over.grain) or not (change.steps > 1 or is_alone):
        return filters, None
    old, new = (
        q.Comparison(over.time, ">=", (q.Value(day.isoformat()),))
        for day in (first, shift(first, over.grain, -change.steps))
    )
    wider = tuple(rewrite(c, lambda n: new if n == old else n, nested=False) for c in filters)
    return wider, q.Comparison(over, ">=", (q.Value(period_name(first, over.grain)),))


def _window(
    node: q.Share | q.Running | q.Change | q.Moving, groups: tuple[q.Expression, ...]
) -> q.Expression:
    if isinstance(node, q.Share):
        added = _added_up(node, groups)
        whole = formula(f"SUM(_1) OVER ({partition(node.within, 2)})", added, *node.within)
        return percentage(node.figure, whole)
    others = [key for key in groups if key != node.over]
    apart, arguments = partition(others, 3), (node.figure, node.over, *others)
    if isinstance(node, q.Running):
        return formula(
            f"SUM(_1) OVER ({apart} ORDER BY _2)", _added_up(node, groups), *arguments[1:]
        )
    if isinstance(node, q.Moving):
        return formula(_moving(node, apart), *arguments)
    if isinstance(node.over, q.Bucket) and node.over.grain in PLACES:
        place, step = PLACES[node.over.grain]
        back = f"{node.steps * step} PRECEDING"
        before = f"MAX(_1) OVER ({apart} ORDER BY {place} RANGE BETWEEN {back} AND {back})"
    else:
        before = f"LAG(_1, {node.steps}) OVER ({apart} ORDER BY _2)"
    return q.Difference(node.figure, formula(before, *arguments), node.percent)


def _moving(node: q.Moving, apart: str) -> str:
    """A period with no rows adds 0 to a sum or a count, and is left out of any other average."""
    call, back = f"{node.function.upper()}(_1) OVER ({apart} ORDER BY", node.steps - 1
    if not (isinstance(node.over, q.Bucket) and node.over.grain in PLACES):
        return f"{call} _2 ROWS BETWEEN {back} PRECEDING AND CURRENT ROW)"
    place, step = PLACES[node.over.grain]
    frame = f"{place} RANGE BETWEEN {back * step} PRECEDING AND CURRENT ROW)"
    if node.function == "sum" or when_empty(node.figure).value is None:
        return f"{call} {frame}"
    periods = f"MIN({node.steps}, ({place} - MIN({place}) OVER ()) / {step} + 1)"
    return f"CAST(SUM(_1) OVER ({apart} ORDER BY {frame} AS REAL) / {periods}"


def _rank(block: q.Block) -> q.Formula:
    keys = ", ".join(
        f"_{number} {'DESC' if ordering.descending else 'ASC'} NULLS LAST"
        for number, ordering in enumerate(block.order, 1)
    )
    template = (
        f"RANK() OVER ({partition(block.limit_within, len(block.order) + 1)} ORDER BY {keys})"
    )
    return formula(template, *(o.expression for o in block.order), *block.limit_within)


def partition(keys: Sequence[q.Expression], first_slot: int) -> str:
    slots = ", ".join(f"_{first_slot + index}" for index in range(len(keys)))
    return f"PARTITION BY {slots}" if keys else ""
