"""Leaves out the rows that the glossary excludes, and all that belongs to them."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from rosesql.catalog.joins import JoinGraph, Step
from rosesql.catalog.schema import Catalog
from rosesql.indexing import Knowledge
from rosesql.linking.mentions import Inclusion
from rosesql.state.operations.scalars import formula, is_known, is_missing
from rosesql.state.query import (
    AnyOf,
    Block,
    Comparison,
    Exists,
    Expression,
    Field,
    Live,
    Negation,
    Nested,
    Node,
    Query,
    Shown,
    Source,
    Value,
)
from rosesql.state.tree import find, is_apart, rewrite, sources_used
from rosesql.turns.context import Context
from rosesql.verifying.joins import key_conditions
from rosesql.verifying.own_blocks import own_blocks, rewrite_own_blocks

_MOST_JOINS = 4


def without_excluded_rows(query: Query, context: Context) -> Query:
    """Unless the words include them, the query is about them, or the earlier answer had them."""
    knowledge, glossary = context.knowledge, context.knowledge.glossary
    if not glossary.exclusions:
        return query
    included = [mention.phrase for mention in context.links.all(Inclusion)]
    included += counted_in(context.base.state.query, knowledge) if context.base else []
    in_force = [phrase for phrase in glossary.exclusions if phrase not in included]
    return with_exclusions(with_rows_of(query, included), in_force, knowledge)


def counted_in(query: Query, knowledge: Knowledge) -> list[str]:
    """The exclusions that a state does not apply, though a question like it would."""
    applied, rows = {live.phrase for live in find(Live, query, True)}, knowledge.glossary.filters
    return [
        phrase
        for phrase in knowledge.glossary.exclusions
        if phrase not in applied and reaches(query, rows[phrase], knowledge.graph)
        if not _is_about(query, rows[phrase], knowledge.catalog)
    ]


def with_exclusions(query: Query, phrases: Collection[str], knowledge: Knowledge) -> Query:
    """As the glossary has them now, but for those that the query is about."""
    query, meant, graph = with_rows_of(query, phrases), knowledge.glossary.filters, knowledge.graph
    in_force = {p: meant[p] for p in phrases if not _is_about(query, meant[p], knowledge.catalog)}

    def leave_out(block: Block) -> Block:
        for phrase, rows in in_force.items():
            for source in block.sources:
                for path in _paths(source.table or "", sources_used(rows)[0], graph):
                    if not (path and _is_joined(path[0], source, block)):
                        live = Live(_kept(source.name, path, rows), "excluded", phrase)
                        block = with_live(block, source, live)
        return block

    return rewrite_own_blocks(query, leave_out)


def reaches(query: Query, rows: Expression, graph: JoinGraph) -> bool:
    tables = (source.table or "" for block in own_blocks(query) for source in block.sources)
    return any(True for table in tables for _ in _paths(table, sources_used(rows)[0], graph))


def with_live(block: Block, source: Source, live: Live) -> Block:
    """On the far side of an outer join, a filter would drop the rows that have no partner."""
    if source.join != "left":
        return replace(block, filters=(*block.filters, live))
    sources = (replace(s, on=(*s.on, live)) if s.name == source.name else s for s in block.sources)
    return replace(block, sources=tuple(sources))


def with_rows_of(query: Query, phrases: Collection[str]) -> Query:
    """With the rows of these exclusions, in every table that they bear on."""

    def own(conditions: tuple[Expression, ...]) -> tuple[Expression, ...]:
        return tuple(c for c in conditions if not (isinstance(c, Live) and c.phrase in phrases))

    def bare(block: Block) -> Block:
        sources = tuple(replace(source, on=own(source.on)) for source in block.sources)
        return replace(block, sources=sources, filters=own(block.filters))

    return rewrite_own_blocks(query, bare)


def _is_about(query: Query, rows: Expression, catalog: Catalog) -> bool:
    """Pending orders are not about cancelled ones, but a rate of cancellation is."""
    nodes = set(find(Node, query, nested=True))
    columns = {field.column for field in find(Field, rows)}
    table = catalog[sources_used(rows)[0]]
    flags = {column.name for column in table.columns if column.profile.true} & columns
    if rows in nodes or any(Field(table.name, name) in nodes for name in flags):
        return True
    tests = (c for c in nodes if isinstance(c, Comparison) and c.operator in ("=", "in", "like"))
    values = set(find(Value, rows))
    return any(
        values.intersection(test.right) and {f.column for f in find(Field, test.left)} & columns
        for test in tests
    )


def _paths(
    start: str, end: str, graph: JoinGraph, path: tuple[Step, ...] = ()
) -> Iterator[tuple[Step, ...]]:
    """Each chain of keys by which a row of `start` belongs to one of `end`."""
    if start == end:
        yield path
        return
    behind = {start, *(step.start for step in path)}
    for step in graph.steps_from(start) if len(path) < _MOST_JOINS else ():
        if step.upward and step.end not in behind:
            yield from _paths(step.end, end, graph, (*path, step))


def _is_joined(step: Step, source: Source, block: Block) -> bool:
    """Then the parent's own condition does it, unless each figure is over its own rows."""
    conditions = {frozenset(find(Field, c)) for each in block.sources for c in each.on}
    parents = (each for each in block.sources if each.table == step.end and each.join == "inner")
    return not is_apart(block) and any(
        all(
            frozenset(find(Field, c)) in conditions
            for c in key_conditions(step, source.name, p.name)
        )
        for p in parents
    )


def _kept(name: str, path: tuple[Step, ...], rows: Expression) -> Expression:
    """A row stays unless it is known to be excluded, so NULL must not drop it."""
    test = _belongs(name, path, rows)
    if not path:
        return Comparison(formula("CASE WHEN _1 THEN 1 ELSE 0 END", test), "=", (Value(0),))
    if isinstance(test, Comparison):
        return AnyOf((replace(test, operator="not in"), is_missing(test.left)))
    return Negation(test)


def _belongs(name: str, path: tuple[Step, ...], rows: Expression) -> Expression:
    if not path:
        renamed: dict[Node, Node] = {f: Field(name, f.column) for f in find(Field, rows)}
        return rewrite(rows, lambda node: renamed.get(node, node))
    step, parent = path[0], path[0].end
    inner, source = _belongs(parent, path[1:], rows), (Source(parent, parent),)
    if len(step.pairs) > 1:
        tied = (*key_conditions(step, name, parent), inner)
        return Exists(Block((Shown(Value(1)),), source, tied))
    own, key = Field(name, step.pairs[0][0]), Field(parent, step.pairs[0][1])
    keys = Block((Shown(key),), source, (inner, is_known(key)))
    return Comparison(own, "in", (Nested(keys),))
