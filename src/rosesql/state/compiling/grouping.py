"""Makes GROUP BY and DISTINCT as strict as the standard wants them."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.state.outputs import output_names
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Comparison,
    Expression,
    Field,
    Formula,
    Node,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.templates import parse_template
from rosesql.state.tree import aggregates, children, find, joined_fields, rewrite


def group_by_dependants(block: Block, catalog: Catalog) -> Block:
    """A column that has one value in each group can join the keys without changing the groups."""
    if not block.groups and not aggregates((*block.shown, *block.group_filters, *block.order)):
        return block
    block = spell_out_stars(block, catalog)
    own = {source.name for source in block.sources}
    used = (*block.shown, *block.group_filters, *block.order)
    bare = list(dict.fromkeys(_bare_fields(used, block.groups, own)))
    settled = _settled_fields(block, catalog) if block.groups else set()
    for field in bare:
        if _folded(field) not in settled:
            raise StateError(
                f"{field.column} may have several values in one group. "
                "Group by it too, or put it in MIN or MAX."
            )
    # MySQL's HAVING cannot see the columns inside a computed key.
    early = tuple(c for c in block.group_filters if block.groups and not aggregates(c))
    late = tuple(c for c in block.group_filters if c not in early)
    keys = (*block.groups, *bare)
    return replace(block, groups=keys, filters=(*block.filters, *early), group_filters=late)


def sort_distinct_rows(block: Block, catalog: Catalog) -> Block:
    """A distinct row that is sorted by something not shown takes its earliest place."""
    if not block.distinct or not block.order:
        return block
    block = spell_out_stars(block, catalog)
    shown = [item.expression for item in block.shown]
    hidden = [o.expression for o in block.order if o.expression not in shown]
    if not hidden:
        return block
    inner = tuple(Shown(e, f"column_{at}") for at, e in enumerate([*shown, *hidden], 1))
    fields = {item.expression: Field("unsorted", item.label or "") for item in inner}
    order = tuple(
        replace(o, expression=fields[o.expression])
        if o.expression in shown
        else replace(
            o, expression=Aggregate("max" if o.descending else "min", fields[o.expression])
        )
        for o in block.order
    )
    rows = replace(block, shown=inner, order=(), limit=None, offset=None, definitions=())
    return Block(
        tuple(Shown(fields[item.expression], own_name(item)) for item in block.shown),
        (Source("unsorted", query=rows),),
        groups=tuple(fields[expression] for expression in shown),
        order=order,
        limit=block.limit,
        offset=block.offset,
        definitions=block.definitions,
    )


def own_name(item: Shown) -> str | None:
    return item.label or (item.expression.column if isinstance(item.expression, Field) else None)


def spell_out_stars(block: Block, catalog: Catalog) -> Block:
    def spelled(item: Shown) -> list[Shown]:
        if not isinstance(star := item.expression, Star):
            return [item]
        sources = [source for source in block.sources if star.source in (None, source.name)]
        columns = [_fields(source, block, catalog) for source in sources]
        return [Shown(field) for fields in columns for field in fields] if all(columns) else [item]

    return replace(block, shown=tuple(part for item in block.shown for part in spelled(item)))


def _fields(source: Source, block: Block, catalog: Catalog) -> list[Field]:
    """Nothing, unless every column has a name that is known here."""

    def columns_of(name: str) -> list[str]:
        return [c.name for c in table.columns] if (table := catalog.table(name)) else [""]

    whole = Block((Shown(Star()),), (source,), definitions=block.definitions)
    names = output_names(whole, columns_of)
    return [Field(source.name, name) for name in names] if all(names) else []


def _bare_fields(
    nodes: Iterable[Node], keys: tuple[Expression, ...], own: set[str], nested: bool = False
) -> Iterator[Field]:
    for node in nodes:
        if not nested and (node in keys or _sums_up(node)):
            continue
        if isinstance(node, Field) and node.source in own and node not in keys:
            yield node
        hiding = {source.name for source in node.sources} if isinstance(node, Block) else set()
        is_query = isinstance(node, Block | Combination)
        yield from _bare_fields(children(node), keys, own - hiding, nested or is_query)


def _sums_up(node: Node) -> bool:
    if isinstance(node, Formula):
        return node.aggregates or bool(parse_template(node).find(exp.Filter))
    return isinstance(node, Aggregate)


def _settled_fields(block: Block, catalog: Catalog) -> set[Field]:
    """The keys, and what follows from them through equalities and each source's own keys."""
    block = rewrite(block, _folded)
    settled = {key for key in block.groups if isinstance(key, Field)}
    rules: list[tuple[set[Field], list[Field]]] = []
    for source in block.sources:
        fields = [field for field in find(Field, block, nested=True) if field.source == source.name]
        for key in _keys(source, block, catalog):
            rules.append(({Field(source.name, name.lower()) for name in key}, fields))
    for condition in (*block.filters, *(c for source in block.sources for c in source.on)):
        if pair := joined_fields(condition):
            rules += [({pair[0]}, [pair[1]]), ({pair[1]}, [pair[0]])]
        match condition:
            case Comparison(Field() as field, "=", (Value(),)) if condition in block.filters:
                settled.add(field)
    while more := {f for given, fields in rules if given <= settled for f in fields} - settled:
        settled |= more
    return settled


def _folded(node: Node) -> Node:
    """Trino lists in lower case the names that a state may spell otherwise."""
    return replace(node, column=node.column.lower()) if isinstance(node, Field) else node


def _keys(source: Source, block: Block, catalog: Catalog) -> list[tuple[str, ...]]:
    defined = (d.query for d in block.definitions if d.name == source.table and not d.columns)
    if query := source.query or next(defined, None):
        if not isinstance(query, Block) or not (query.groups or aggregates(query.shown)):
            return []
        names = {item.expression: own_name(item) or "" for item in query.shown}
        return [tuple(names.get(key, "") for key in query.groups)]
    if not (table := catalog.table(source.table or "")):
        return []
    targets = [key.target_columns for key in catalog.foreign_keys if key.target == table.name]
    unique = [(column.name,) for column in table.columns if column.unique]
    return [key for key in (table.primary_key, *targets, *unique) if key]
