"""Shows a row by its name and groups it by its key, so that two of one name stay two."""

from typing import Any

from msgspec.structs import replace

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, ForeignKey, Part
from rosesql.linking.mentions import Name
from rosesql.state.columns import column_of, field
from rosesql.state.query import Block, Expression, Field, Query, Shown, Source, Star
from rosesql.state.tree import find, first_block, rewrite
from rosesql.turns.context import Context


def with_names_for_keys(query: Query, context: Context) -> Query:
    """A breakdown by department shows departments' names, unless the question says "code"."""
    if not isinstance(query, Block) or any(source.name != source.table for source in query.sources):
        return query
    catalog = context.knowledge.catalog
    said = {singular(word.folded) for word in context.links.question.words}
    earlier = context.base.fields if context.base else frozenset()
    names: dict[Any, Field] = {}
    for group in (g for g in query.groups if Shown(g) in query.shown and g not in earlier):
        column = column_of(group, query, catalog)
        key = catalog.key_from(column) if column else None
        if column and not key and query.sources[1:] and _stands_for_its_row(column, context):
            key = ForeignKey("", (column.name,), column.table, (column.name,))
        if not column or not key or not said.isdisjoint({"id", "code", words(column.name)[-1]}):
            continue
        is_the_only_key = sum(k.target == key.target for k in catalog.keys_of(key.table)) <= 1
        labels = catalog[key.target].labels
        # A join would lose the rows that have no key.
        is_whole = key.target != key.table and not context.knowledge.values.may_be_null(column)
        if is_the_only_key and is_whole and len(labels) == 1:
            names[group] = field(labels[0])
    shared = [key for key, name in names.items() if not catalog[name.source].labels[0].unique]
    present = {source.name for source in query.sources}
    tables = dict.fromkeys(name.source for name in names.values() if name.source not in present)
    named = rewrite(replace(query, sources=(), filters=()), lambda n: names.get(n, n), nested=False)
    return replace(
        named,
        shown=tuple(dict.fromkeys(named.shown)),
        groups=tuple(dict.fromkeys((*shared, *named.groups))),
        sources=(*query.sources, *(Source(table, table) for table in tables)),
        filters=query.filters,
    )


def _stands_for_its_row(column: Column, context: Context) -> bool:
    """Its table's key does, and so does a unique code that the question does not name."""
    is_named = any(column in name.columns and not name.tables for name in context.links.all(Name))
    is_a_code = column.unique and column.part is not Part.LABEL and not is_named
    return is_a_code or context.knowledge.catalog[column.table].identity == (column,)


def group_by_keys(block: Block, context: Context) -> Block:
    """Not where the names themselves are counted, as in "the commonest first name"."""
    catalog = context.knowledge.catalog
    counted = {star.source for star in find(Star, replace(block, sources=()))}

    def keys_for(group: Expression) -> list[Expression]:
        column = column_of(group, block, catalog)
        if not isinstance(group, Field) or group.source in counted or not block.sources[1:]:
            return []
        identity = catalog[column.table].identity if column and _names_rows(column, context) else ()
        return [Field(group.source, key.name) for key in identity]

    groups = (each for group in block.groups for each in keys_for(group) or [group])
    return replace(block, groups=tuple(dict.fromkeys(groups)))


def _names_rows(column: Column, context: Context) -> bool:
    """Names that mostly repeat are taken for kinds, unless their table is asked about."""
    if column.part is not Part.LABEL or column.unique:
        return False
    keys = set(map(field, context.knowledge.catalog[column.table].identity))
    was_by_key = context.base and keys <= set(first_block(context.base.state.query).groups)
    is_named = any(name.table == column.table for name in context.links.all(Name))
    return not column.repeats or is_named or bool(was_by_key)
