"""Shows a row by its name and groups it by its key, so that two of one name stay two."""

from msgspec.structs import replace

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, Part
from rosesql.state.columns import column_of, field
from rosesql.state.query import Block, Field, Node, Query, Shown, Source, Star
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context


def with_names_for_keys(query: Query, context: Context) -> Query:
    """A breakdown by department shows departments' names, unless the question says "code"."""
    if not isinstance(query, Block) or any(source.name != source.table for source in query.sources):
        return query
    catalog = context.knowledge.catalog
    said = {singular(word.folded) for word in context.links.question.words}
    earlier = context.base.fields if context.base else frozenset()
    names: dict[Node, Field] = {}
    for group in (g for g in query.groups if Shown(g) in query.shown and g not in earlier):
        column = column_of(group, query, catalog)
        key = catalog.key_from(column) if column else None
        if not column or not key or not said.isdisjoint({"id", "code", words(column.name)[-1]}):
            continue
        is_the_only_key = sum(k.target == key.target for k in catalog.keys_of(key.table)) == 1
        labels = catalog[key.target].labels
        if is_the_only_key and key.target != key.table and len(labels) == 1:
            names[group] = field(labels[0])
    present = {source.name for source in query.sources}
    tables = dict.fromkeys(name.source for name in names.values() if name.source not in present)
    named = rewrite(replace(query, sources=(), filters=()), lambda n: names.get(n, n), nested=False)
    return replace(
        named,
        shown=tuple(dict.fromkeys(named.shown)),
        groups=tuple(dict.fromkeys(named.groups)),
        sources=(*query.sources, *(Source(table, table) for table in tables)),
        filters=query.filters,
    )


def group_by_keys(block: Block, context: Context) -> Block:
    """Not where the names themselves are counted, as in "the commonest first name"."""
    catalog = context.knowledge.catalog
    counted = {star.source for star in find(Star, replace(block, sources=()))}
    keys = []
    for group in block.groups if block.sources[1:] else ():
        column = column_of(group, block, catalog)
        if (
            isinstance(group, Field)
            and column
            and group.source not in counted
            and _is_shared(column)
        ):
            keys += [Field(group.source, key.name) for key in catalog[column.table].identity]
    return replace(block, groups=tuple(dict.fromkeys((*keys, *block.groups))))


def _is_shared(column: Column) -> bool:
    return column.part is Part.LABEL and not column.unique and not column.repeats
