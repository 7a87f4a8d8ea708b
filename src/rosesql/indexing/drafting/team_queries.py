"""Reads joins, filters and metrics from a team's SQL. What is only a guess becomes a comment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from rosesql.catalog.glossary import written
from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Catalog, Column
from rosesql.errors import StateError
from rosesql.state.lift import lift
from rosesql.state.operations.scalars import formula
from rosesql.state.parsing import split_statements
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Comparison,
    Expression,
    Field,
    Negation,
    Node,
    Value,
)
from rosesql.state.render import render_expression
from rosesql.state.tree import aggregates, find, joined_fields, rewrite, sources_used

_Use = tuple[Expression, frozenset[Expression], frozenset[Field]]
"""A figure, the conditions on its rows, and the dates by which these are bounded or grouped."""


def lines_from_queries(text: str, catalog: Catalog) -> list[str]:
    blocks, skipped = list[Block](), []
    for line, sql in split_statements(text, catalog.dialect):
        try:
            blocks += [_by_table_names(b, catalog) for b in find(Block, lift(sql, catalog), True)]
        except StateError as error:
            skipped.append(f"# The statement at line {line} was passed over. {error}")
    learnt = [*_joins(blocks, catalog), *_filters(blocks, catalog), *_metrics(blocks, catalog)]
    return learnt and learnt + skipped


def _by_table_names(block: Block, catalog: Catalog) -> Block:
    """What is of no stored table, or of one that is there twice, loses its source."""
    tables = [source.table for source in block.sources]
    known = {s.name: s.table for s in block.sources if s.table and catalog.table(s.table)}
    names = {name: table for name, table in known.items() if tables.count(table) == 1}

    def rename(node: Node) -> Node:
        return replace(node, source=names.get(node.source, "")) if isinstance(node, Field) else node

    return rewrite(block, rename, nested=False)


def _columns(node: Node, catalog: Catalog) -> list[Column]:
    """Empty unless it is made of stored columns alone."""
    found = [(t := catalog.table(f.source)) and t.column(f.column) for f in find(Field, node)]
    return [c for c in found if c] if all(found) and not find(Block, node, nested=True) else []


def _joins(blocks: list[Block], catalog: Catalog) -> Iterator[str]:
    for block in blocks:
        conditions = (*(c for source in block.sources for c in source.on), *block.filters)
        links: dict[frozenset[str], list[list[Column]]] = defaultdict(list)
        for pair in (_columns(c, catalog) for c in conditions if joined_fields(c)):
            links[frozenset(c.table for c in pair)] += [sorted(pair, key=lambda c: c.table)] * bool(
                pair
            )
        for pairs in filter(None, links.values()):
            keys = ((side[0].table, {c.name for c in side}) for side in zip(*pairs, strict=True))
            is_a_key = any(names == set(catalog[table].primary_key) for table, names in keys)
            is_a_key = is_a_key or (not pairs[1:] and any(c.unique for c in pairs[0]))
            said = " AND ".join(" = ".join(written(c.table, c.name) for c in p) for p in pairs)
            yield f"join {said}" if is_a_key else f"# join {said}  # Neither side is unique."


def _conditions(block: Block, catalog: Catalog) -> list[Expression]:
    """Those on one table that hold no date, which would be the query's own."""
    every = (*(c for source in block.sources for c in source.on), *block.filters)
    single = (c for c in every if len(sources_used(c)) == 1 and _columns(c, catalog))
    return [c for c in single if not _dates(c, catalog) or not _is_a_bound(c)]


def _is_a_bound(node: Node) -> bool:
    """As against a test for NULL."""
    return not isinstance(node, Comparison) or node.right != (Value(None),)


def _dates(node: Node, catalog: Catalog) -> set[Field]:
    return {Field(c.table, c.name) for c in _columns(node, catalog) if c.is_date}


def _filters(blocks: list[Block], catalog: Catalog) -> Iterator[str]:
    uses = Counter(c for block in blocks for c in dict.fromkeys(_conditions(block, catalog)))
    for condition, times in ((c, n) for c, n in uses.items() if n > 1):
        table, sql = sources_used(condition)[0], render_expression(condition, catalog.dialect)
        if times == sum(any(s.table == table for s in block.sources) for block in blocks):
            rest = render_expression(Negation(condition), catalog.dialect)
            yield f"# exclude PHRASE = {rest}  # Every query on {table} leaves these out."
        match condition:
            case Comparison(Field(), "=", (Value(str(value)),)) if value.isalpha() and value[2:]:
                yield f"filter {value.lower()} {spoken(table)} = {sql}"
            case _:
                yield f"# filter PHRASE = {sql}  # In {times} queries."


def _metrics(blocks: list[Block], catalog: Catalog) -> Iterator[str]:
    uses: dict[str, list[_Use]] = defaultdict(list)
    for block in blocks:
        bounds = (c for c in block.filters if _is_a_bound(c) and not joined_fields(c))
        dates = frozenset(d for part in (*bounds, *block.groups) for d in _dates(part, catalog))
        for item in (s for s in block.shown if s.label and aggregates(s.expression)):
            if _columns(item.expression, catalog) and (item.label or "")[2:]:
                use = (item.expression, frozenset(_conditions(block, catalog)), dates)
                uses[spoken(item.label or "")].append(use)
    for phrase, found in uses.items():
        figures, conditions, all_dates = zip(*found, strict=True)
        shared, dates = frozenset.intersection(*conditions), frozenset().union(*all_dates)
        # One query cannot show whether "revenue" is always in Norway, or only there.
        is_sure = len(set(figures)) == 1 and len(found) > 1
        for figure in dict.fromkeys(figures):
            with suppress(StateError):
                sql = render_expression(_only_where(figure, shared), catalog.dialect)
                by = "".join(
                    f"; by {written(d.source, d.column)}" for d in dates if len(dates) == 1
                )
                doubt = "Only one query says so." if len(found) == 1 else "The queries differ."
                line = f"metric {phrase} = {sql}{by}"
                yield line if is_sure else f"# {line}  # {doubt}"


def _only_where(figure: Expression, conditions: frozenset[Expression]) -> Expression:
    if not conditions:
        return figure
    if not (own := find(Aggregate, figure)):
        raise StateError("Its rows cannot be narrowed.")
    first, *others = sorted(conditions, key=repr)

    def narrow(node: Node) -> Node:
        if not isinstance(node, Aggregate) or node not in own:
            return node
        test = AllOf((first, *others)) if others else first
        return replace(
            node, argument=formula("CASE WHEN _1 THEN _2 END", test, node.argument or Value(1))
        )

    return rewrite(figure, narrow)
