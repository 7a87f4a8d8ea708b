"""Aggregates each table's rows apart, so that no join repeats or loses them."""

from collections import Counter, defaultdict
from functools import reduce

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.state.columns import table_of
from rosesql.state.compiling.grouping import spell_out_stars
from rosesql.state.multiplicity import (
    cut_to,
    is_tree,
    join_pairs,
    path,
    repeated_sources,
    with_parents,
)
from rosesql.state.operations.labels import free_name
from rosesql.state.operations.own_dates import as_dated_for
from rosesql.state.operations.scalars import formula, is_known
from rosesql.state.operations.splitting import Columns, shown_as, split
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Expression,
    Field,
    Live,
    Node,
    Ordering,
    Query,
    Shown,
    Source,
    Value,
)
from rosesql.state.tree import find, free_sources, is_apart, rewrite


def over_own_rows(block: Block, catalog: Catalog) -> Block:
    figures = list(dict.fromkeys(find(Aggregate, block)))
    if block.every and not ((block.groups or is_apart(block)) and block.every in _names(block)):
        block = replace(block, every=None)  # Its groups were removed by pointing.
    if not (is_apart(block) or block.every):
        return block
    if not is_tree(block, catalog):
        raise StateError("A figure over its own rows needs tables that are joined on their keys.")
    parents = with_parents(block.every, block, catalog) if block.every else set()
    if not is_apart(block) and len(children := _names(block) - parents) == 1:
        return _left_joined(block, children.pop())
    block = spell_out_stars(block, catalog)
    above, columns = split(block, "totals", [*block.groups, *figures], _merged)
    keys = tuple(part for part in columns if part not in figures)
    alike: dict[object, list[Aggregate]] = defaultdict(list)
    for figure in figures:
        rows, identity = own_rows(figure, block, catalog)
        # Rows are told apart by their values too, so a value of other tables must stand alone.
        alone = figure if identity and len(free_sources(figure)) > 1 else None
        alike[rows.sources, identity, alone, figure.dated_by].append(figure)
    parts: list[Query] = [_totals(own, keys, columns, block, catalog) for own in alike.values()]
    if block.every and block.groups:
        none = tuple(Shown(part if part in keys else _of_no_rows(part)) for part in columns)
        parts.append(cut_to(parents, Block(none, block.sources, block.filters)))
    whole = reduce(lambda left, right: Combination("union all", left, right), parts)
    groups = tuple(Field("totals", columns[key]) for key in keys) if block.groups else ()
    return replace(above, sources=(Source("totals", query=whole),), groups=groups, every=None)


def with_none_last(block: Block) -> Block:
    """Under a filter most parents may have none, and would bury the others."""
    counts = [figure for figure in find(Aggregate, block.shown) if figure.function == "count"]
    is_filtered = not all(isinstance(condition, Live) for condition in block.filters)
    is_due = block.every and block.groups and is_filtered and not (block.order or block.distinct)
    return replace(block, order=(Ordering(counts[0], True),)) if is_due and counts else block


def own_rows(figure: Aggregate, block: Block, catalog: Catalog) -> tuple[Block, tuple[Field, ...]]:
    """The block with just the joins that one figure needs, and its rows' key if they repeat it."""
    block = as_dated_for(figure, block, block)
    if not figure.rows or (own := figure.rows.source or "") not in _names(block):
        return block, ()
    # That a refund is not deleted is no reason to ask for invoices that have one.
    parents = with_parents(own, block, catalog)
    # An exclusion is on each table that it bears on, and a join for it would lose the orphans.
    asked = (
        c
        for c in block.filters
        if not (isinstance(c, Live) and c.phrase)
        if free_sources(c) <= parents
        or not (own == block.every or _is_on_markers(c, block, catalog))
    )
    roles = replace(block, sources=(), filters=tuple(asked))
    others = rewrite(roles, lambda n: Value(0) if isinstance(n, Aggregate) else n, nested=False)
    partners = Counter(one for one, _ in {(a.source, b.source) for a, b in join_pairs(block)})
    # A table at the end of a chain that nothing names is there so that a row needs a partner.
    required = {s.name for s in block.sources if s.join == "inner" and partners[s.name] == 1}
    required = set() if own == block.every else required - free_sources(roles)
    needed = required | free_sources(figure, others) | {block.every or own}
    rows = cut_to({name for end in needed for name in path(block, own, end)}, block)
    if ignores_repeats(figure) or own not in repeated_sources(rows, catalog):
        return rows, ()
    if not (table := table_of(own, block, catalog)) or not table.identity:
        raise StateError(f"A join repeats rows of {own}, which has no key to tell them apart.")
    return rows, tuple(Field(own, column.name) for column in table.identity)


def ignores_repeats(figure: Aggregate) -> bool:
    return figure.distinct or figure.function in ("min", "max")


def _is_on_markers(condition: Expression, block: Block, catalog: Catalog) -> bool:
    return isinstance(condition, Live) or all(
        (table := table_of(field.source, block, catalog))
        and field.column in (table.deleted_marker, table.current_marker)
        for field in find(Field, condition)
    )


def _totals(
    own: list[Aggregate],
    keys: tuple[Expression, ...],
    columns: Columns,
    block: Block,
    catalog: Catalog,
) -> Block:
    """A row for each group, with these figures filled in."""
    rows, identity = own_rows(own[0], block, catalog)
    source = own[0].rows.source if own[0].rows else None

    def cell(part: Expression) -> Expression:
        if isinstance(part, Aggregate) and part in own:
            plain = replace(part, rows=None, at_last=None, dated_by=None)
            return _where_matched(plain, source, rows)
        return as_dated_for(own[0], block, part) if part in keys else _of_no_rows(part)

    shown = tuple(Shown(cell(part), name) for part, name in columns.items())
    groups = tuple(map(cell, keys))
    totals = Block(shown, rows.sources, rows.filters, groups if block.groups else ())
    if not identity:
        return totals
    values = [figure.argument for figure in find(Aggregate, shown) if figure.argument]
    above, below = split(totals, "once", [*groups, *values])
    for key in identity:
        below.setdefault(key, free_name(key, below.values()))
    once = Block(shown_as(below), rows.sources, rows.filters, distinct=True)
    return replace(above, sources=(Source("once", query=once),))


def _left_joined(block: Block, child: str) -> Block:
    conditions = (*(c for source in block.sources for c in source.on), *block.filters)
    on = tuple(condition for condition in conditions if child in free_sources(condition))
    source = next(source for source in block.sources if source.name == child)
    rows = cut_to(_names(block) - {child}, block)
    rows = replace(rows, sources=(*rows.sources, replace(source, join="left", on=on)), every=None)

    def with_none(node: Node) -> Node:
        return (
            _or_zero(node, _where_matched(node, child, rows))
            if isinstance(node, Aggregate)
            else node
        )

    return rewrite(rows, with_none, nested=False)


def _where_matched(figure: Aggregate, source: str | None, block: Block) -> Aggregate:
    """The empty row that a left join makes up is not counted."""
    is_optional = any(s.name == source and s.join == "left" for s in block.sources)
    if not is_optional or isinstance(figure.argument, Field):
        return figure
    key = next(one for one, _ in join_pairs(block) if one.source == source)
    if not figure.argument:
        return replace(figure, argument=key)
    return replace(
        figure, argument=formula("CASE WHEN _1 THEN _2 END", is_known(key), figure.argument)
    )


def _merged(part: Expression, column: Field) -> Expression:
    return _or_zero(part, Aggregate("max", column)) if isinstance(part, Aggregate) else column


def _or_zero(figure: Aggregate, value: Expression) -> Expression:
    """A total of no rows is 0, or it would wipe out whatever it is taken from."""
    return (
        formula("COALESCE(_1, 0)", value)
        if figure.function == "sum" and not figure.at_last
        else value
    )


def _of_no_rows(figure: Expression) -> Value:
    return Value(0 if isinstance(figure, Aggregate) and figure.function == "count" else None)


def _names(block: Block) -> set[str]:
    return {source.name for source in block.sources}
