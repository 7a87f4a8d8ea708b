"""The query for the rows that went into a figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as with_parts
from functools import reduce

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.editing.detail.parts import Part, parts_of
from rosesql.state import query as q
from rosesql.state.columns import table_of
from rosesql.state.compiling.own_rows import own_rows
from rosesql.state.multiplicity import join_pairs
from rosesql.state.operations.own_dates import as_dated_for
from rosesql.state.operations.period_ends import is_last
from rosesql.state.operations.scalars import as_formulas, formula, is_known
from rosesql.state.plain_words import in_plain_words
from rosesql.state.stars import without_stars
from rosesql.state.tree import aggregates, find, sources_used


@dataclass(frozen=True)
class Detail:
    query: q.Query
    totals: dict[int, q.Aggregate]
    """How the figure sums up each column that it is made from, by the column's place."""


def detail_of(
    figure: q.Expression, block: q.Block, picked: tuple[q.Expression, ...], probe: Probe
) -> Detail:
    """`picked` are the conditions for the figure's group."""
    parts = [_narrowed(part, block) for part in parts_of(in_plain_words(figure, []))]
    adds_up = all(part.weight and (_is_a_total(part) or not parts[1:]) for part in parts)
    parts = parts if adds_up else [*dict.fromkeys(with_parts(p, weight=None) for p in parts)]
    block = replace(block, filters=(*block.filters, *picked))
    tables: dict[object, list[Part]] = {}
    for part in parts:
        tables.setdefault((part.figure.rows, part.figure.dated_by), []).append(part)
    if len(tables) > 1:
        sides: list[q.Query] = [_keys_and_values(own, block, probe) for own in tables.values()]
        both = reduce(lambda left, right: q.Combination("union all", left, right), sides)
        return Detail(
            both, {len(_labels(block, parts[0].figure)) + 2: q.Aggregate("sum")} if adds_up else {}
        )
    rows, _, shared = _rows_of(parts, block, probe)
    first = parts[0].figure
    if first.distinct and first.argument and not parts[1:]:
        rows = replace(rows, distinct=True)
        if not ((column := probe.column(first.argument)) and column.unique):
            rows = replace(rows, shown=(q.Shown(first.argument),))
    values = {p.value(shared): p.figure for p in parts if p.figure.function != "count"}
    if adds_up and (parts[1:] or (parts[0].weight != 1 and not first.distinct)):
        values = {_added(parts, shared): first if values and not parts[1:] else q.Aggregate("sum")}
    marks: list[q.Expression] = [
        formula("CASE WHEN _1 THEN 1 ELSE 0 END", r.condition) for r in find(q.Rate, figure)[:1]
    ]
    labels = _labels(block, first)
    if marks and first.distinct:
        # A value is in the part if any of its rows is.
        groups = dict.fromkeys(item.expression for item in (*labels, *rows.shown))
        rows = replace(rows, groups=tuple(groups), distinct=False)
        marks = [q.Aggregate("max", marks[0])]
    totals: dict[q.Shown, q.Aggregate] = {}
    for value, total in (values | dict.fromkeys(marks, q.Aggregate("sum"))).items():
        name = (
            "in_the_part" if value in marks else f"value_{len(totals) + 1}" if totals else "value"
        )
        totals[q.Shown(value, None if isinstance(value, q.Field) else name)] = total
    # What is added up comes early, since a wide table's last columns are out of sight.
    shown = tuple(dict.fromkeys((*labels, *totals, *rows.shown)))
    return Detail(replace(rows, shown=shown), {shown.index(item): totals[item] for item in totals})


def _is_a_total(part: Part) -> bool:
    return part.figure.function in ("sum", "count") and not part.figure.distinct


def _narrowed(part: Part, block: q.Block) -> Part:
    """A count takes no missing value, and a balance only the last snapshot."""
    figure, conditions = part.figure, part.conditions
    if figure.at_last:
        dated = as_dated_for(figure, block, block)
        conditions += (is_last(figure.at_last, dated, (*dated.filters, *conditions)),)
    if figure.function == "count" and figure.argument and not isinstance(figure.argument, q.Star):
        conditions += (is_known(figure.argument),)
    if any(s.join == "left" and q.Star(s.name) == figure.rows for s in block.sources):
        keys = (key for key, _ in join_pairs(block) if q.Star(key.source) == figure.rows)
        conditions += (is_known(next(keys)),)  # A left join makes up a row where there is none.
    return with_parts(part, conditions=conditions)


def _labels(block: q.Block, figure: q.Aggregate) -> list[q.Shown]:
    return [as_dated_for(figure, block, item) for item in block.shown if not aggregates(item)]


def _added(parts: Sequence[Part], shared: tuple[q.Expression, ...]) -> q.Expression:
    values = [part.value(shared) for part in parts]
    slots = " + ".join(f"COALESCE(_{slot}, 0)" for slot, _ in enumerate(values, 1))
    return formula(slots, *values) if values[1:] else values[0]


def _rows_of(
    parts: Sequence[Part], block: q.Block, probe: Probe
) -> tuple[q.Block, str, tuple[q.Expression, ...]]:
    """The rows of one source with all its columns, its name, and the conditions that all meet."""
    catalog, first = probe.knowledge.catalog, parts[0].figure
    shared = tuple(c for c in parts[0].conditions if all(c in p.conditions for p in parts))
    rest = [tuple(c for c in part.conditions if c not in shared) for part in parts]
    any_part = (q.AnyOf(tuple(map(q.AllOf, rest))),) if all(rest) else ()
    # The joins must be those that the figure itself was given when it was compiled.
    needs = q.AllOf(tuple(part.value(()) for part in parts))
    compiled = replace(as_formulas(block), filters=block.filters)
    joined, repeated = own_rows(replace(first, argument=needs), compiled, catalog)
    own = _finest(sources_used(first.rows or first), joined, probe)
    rows = q.Block(
        (q.Shown(q.Star(own)),),
        joined.sources,
        (*joined.filters, *shared, *any_part),
        distinct=bool(repeated),
        definitions=block.definitions,
        terms=(),
    )
    spelled_out = without_stars(rows, catalog)
    assert isinstance(spelled_out, q.Block)
    return spelled_out, own, shared


def _keys_and_values(parts: Sequence[Part], block: q.Block, probe: Probe) -> q.Block:
    """Rows of several tables can share only these columns."""
    rows, own, shared = _rows_of(parts, block, probe)
    table = table_of(own, rows, probe.knowledge.catalog)
    keys = [q.Field(own, column.name) for column in (table.identity if table else ())]
    text = " || ', ' || ".join(f"CAST(_{slot} AS TEXT)" for slot, _ in enumerate(keys, 1))
    key = formula(text, *keys) if keys else q.Value(None)
    more = map(q.Shown, (q.Value(own), key, _added(parts, shared)), ("source", "row_key", "value"))
    return replace(rows, shown=(*_labels(block, parts[0].figure), *more))


def _finest(names: Sequence[str], block: q.Block, probe: Probe) -> str:
    graph, tables = probe.knowledge.graph, [s.table for s in block.sources if s.table]
    sources = [source for source in block.sources if source.name in names] or block.sources
    return min(
        sources, key=lambda s: sum(graph.reaches_many(s.table or "", t) for t in tables)
    ).name
