"""Writes every `*` as the columns that it stands for."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.state.outputs import output_names, source_columns
from rosesql.state.query import (
    Block,
    Combination,
    Definition,
    Field,
    Node,
    Query,
    Shown,
    Source,
    Star,
)
from rosesql.state.tree import rewrite_children


def without_stars(query: Query, catalog: Catalog) -> Query:
    """Every column of a nested source or a named query also gets a name of its own."""
    return _spelled(query, catalog, {})


def _spelled(query: Query, catalog: Catalog, outer: Mapping[str, list[str]]) -> Query:
    defined = dict(outer)

    def columns_of(table: str) -> list[str]:
        return defined.get(table) or [column.name for column in catalog[table].columns]

    def visit(node: Node) -> Node:
        if isinstance(node, Block | Combination):
            return _spelled(node, catalog, defined)
        node = rewrite_children(node, visit)
        if isinstance(node, Source) and node.query:
            return replace(node, query=_named(node.query))
        return node

    definitions: list[Definition] = []
    for definition in query.definitions:
        if definition.recursive:
            own = output_names(definition.query, columns_of)
            defined[definition.name] = list(definition.columns) or own
        inner = _named(_spelled(definition.query, catalog, defined))
        defined[definition.name] = list(definition.columns) or output_names(inner, columns_of)
        definitions.append(replace(definition, query=inner))
    query = rewrite_children(replace(query, definitions=()), visit)
    if isinstance(query, Block):
        query = replace(query, shown=_shown(query, columns_of))
    return replace(query, definitions=tuple(definitions))


def _shown(block: Block, columns_of: Callable[[str], list[str]]) -> tuple[Shown, ...]:
    shown = []
    for item in block.shown:
        if not isinstance(item.expression, Star):
            shown.append(item)
            continue
        for source in block.sources:
            if item.expression.source in (None, source.name):
                names = source_columns(source, columns_of)
                shown += [Shown(Field(source.name, name)) for name in names]
    return tuple(shown)


def _named(query: Query) -> Query:
    """Of two columns with one name, the first keeps it, because that is the one SQLite reads."""
    if isinstance(query, Combination):
        return replace(query, left=_named(query.left))
    names = output_names(query, lambda _: [])
    taken, seen, shown = {name.lower() for name in names}, {""}, []
    for position, (item, name) in enumerate(zip(query.shown, names, strict=True), 1):
        label = item.label
        if name.lower() in seen:
            label = f"column_{position}"
            while label in taken:
                label += "_"
        seen.add(name.lower())
        shown.append(replace(item, label=label))
    return replace(query, shown=tuple(shown))
