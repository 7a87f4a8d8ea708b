"""Rewrites the clauses that some engine lacks, or reads differently from SQLite."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.state.compiling.engines import engine_of
from rosesql.state.compiling.grouping import own_name, spell_out_stars
from rosesql.state.operations.medians import without_medians
from rosesql.state.operations.splitting import with_windows_below
from rosesql.state.query import (
    Block,
    Combination,
    Comparison,
    Field,
    Nested,
    Node,
    Output,
    Query,
    Shown,
    Source,
    Star,
)
from rosesql.state.render import Renderer
from rosesql.state.tree import aggregates, find, first_block, rewrite

_ALL_ROWS = 2**63 - 1
_LONGEST_LABEL = 63


def label_results(query: Query) -> Query:
    """SQLite heads a column with its own text, where others would say `count` or `_col0`."""
    if isinstance(query, Combination):
        return replace(query, left=label_results(query.left))
    renderer = Renderer("sqlite", query.sources[0].name if len(query.sources) == 1 else None)

    def labelled(item: Shown) -> Shown:
        if own_name(item) or isinstance(item.expression, Star):
            return item
        text = renderer.expression(item.expression).sql("sqlite", comments=False)
        return replace(item, label=text.encode()[:_LONGEST_LABEL].decode(errors="ignore").strip())

    return replace(query, shown=tuple(map(labelled, query.shown)))


def resolve_positions(block: Block, catalog: Catalog) -> Block:
    """The later passes must know what a position stands for."""
    if not find(Output, (*block.groups, *block.order)):
        return block
    block = spell_out_stars(block, catalog)

    def resolve(node: Node) -> Node:
        if not isinstance(node, Output) or node.position > len(block.shown):
            return node
        meant = block.shown[node.position - 1].expression
        return meant if find(Field, meant) and not find(Star, block.shown) else node

    return rewrite(block, resolve, nested=False)


def keep_inner_order(block: Block, catalog: Catalog) -> Block:
    """SQLite lists a nested query's rows in their order, which others may drop."""
    if block.order or block.groups or block.distinct or aggregates(block.shown):
        return block
    match block.sources:
        case (Source(name, query=Block() | Combination() as inner),):
            shown = first_block(inner).shown
        case _:
            return block
    names = [own_name(item) for item in shown]
    named = {item.expression: own for item, own in zip(shown, names, strict=True)}
    named |= {Output(position): own for position, own in enumerate(names, 1)}
    keys = [named.get(ordering.expression) for ordering in inner.order]
    if find(Star, shown) or not all(key and names.count(key) == 1 for key in keys):
        return block
    fields = (Field(name, key or "") for key in keys)
    order = (replace(o, expression=field) for o, field in zip(inner.order, fields, strict=True))
    return replace(block, order=tuple(order))


def take_first_rows(block: Block, catalog: Catalog) -> Block:
    """Where one value is wanted, SQLite takes a nested query's first row and others fail."""
    lists = [c.right[0] for c in find(Comparison, block) if _is_in_query(c)]

    def first(node: Node) -> Node:
        if not isinstance(node, Nested) or node in lists:
            return node
        query = node.query
        is_total = isinstance(query, Block) and aggregates(query.shown) and not query.groups
        return node if is_total or query.limit == 0 else Nested(replace(query, limit=1))

    return rewrite(block, first, nested=False)


def enclose_limited_lists(block: Block, catalog: Catalog) -> Block:
    def enclose(node: Node) -> Node:
        match node:
            case Comparison(right=(Nested(query),)) if _is_in_query(node) and _is_cut(query):
                return replace(node, right=(Nested(_all_of(query)),))
        return node

    allowed = engine_of(catalog.dialect).has_limit_inside_in
    return block if allowed else rewrite(block, enclose, nested=False)


def rank_rows_first(block: Block, catalog: Catalog) -> Block:
    has_median = engine_of(catalog.dialect).has_median
    return with_windows_below(without_medians(block, only_percentiles=has_median))


def refuse_missing_joins(block: Block, catalog: Catalog) -> Block:
    is_full = any(source.join == "full" for source in block.sources)
    if is_full and not engine_of(catalog.dialect).has_full_join:
        raise StateError(f"{catalog.dialect} has no FULL JOIN. Combine two LEFT JOINs with UNION.")
    return block


def complete_tail(query: Query, catalog: Catalog) -> Query:
    """ORDER BY, LIMIT and OFFSET, which combinations have too."""
    engine = engine_of(catalog.dialect)
    if query.offset is not None and query.limit is None and not engine.has_offset_alone:
        query = replace(query, limit=_ALL_ROWS)
    moves_nulls = any(o.nulls_first == o.descending for o in query.order)
    if isinstance(query, Block) or engine.has_nulls_last or not moves_nulls:
        return query
    # NULLs are then placed by an expression, which needs a name where there was a position.
    rows = _all_of(replace(query, order=(), limit=None, offset=None))
    names = [own_name(item) for item in first_block(query).shown]
    if not all(names):
        raise StateError("To place NULLs after a set operation, label each column with AS.")
    shown = tuple(Shown(Field("result", name)) for name in names if name)
    whole = replace(rows, shown=shown, order=query.order, limit=query.limit, offset=query.offset)
    return resolve_positions(whole, catalog)


def _is_in_query(comparison: Comparison) -> bool:
    is_list = comparison.operator in ("in", "not in")
    return is_list and len(comparison.right) == 1 and isinstance(comparison.right[0], Nested)


def _is_cut(query: Query) -> bool:
    sides = (query.left, query.right) if isinstance(query, Combination) else ()
    return (query.limit, query.offset) != (None, None) or any(map(_is_cut, sides))


def _all_of(query: Query) -> Block:
    return Block((Shown(Star()),), (Source("result", query=query),))
