"""A sum, an average or a list whose rows a join has repeated."""

from msgspec.structs import replace

from rosesql.state.columns import column_of, table_of
from rosesql.state.compiling.own_rows import ignores_repeats
from rosesql.state.multiplicity import repeated_sources
from rosesql.state.query import Aggregate, Block, Comparison, Field, Nested, Shown, Star
from rosesql.state.tree import aggregates, find, joined_fields, sources_used
from rosesql.turns.context import Context
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.grain.facts import fact_of


def multiplied_by_join(block: Block, context: Context) -> Problem | None:
    catalog = context.knowledge.catalog
    repeated = repeated_sources(block, catalog)
    output = (*block.shown, *block.groups, *block.group_filters, *block.order)
    for figure in find(Aggregate, output):
        if not repeated or figure.rows or ignores_repeats(figure) or not find(Field, figure):
            continue
        if (fact := fact_of(figure, block, catalog) or sources_used(figure)[0]) in repeated:
            message = f"A join repeats rows of {fact}, so their {figure.function} is off."
            return Problem(message, _filter_without_joining(block, context))
    listed = set(sources_used(output))
    if Star() in find(Star, output):
        return None
    if block.distinct or block.groups or aggregates(output) or not listed or not listed <= repeated:
        return None
    columns = [column_of(item.expression, block, context.knowledge.catalog) for item in block.shown]
    ordered_by_others = not set(find(Field, block.order)) <= set(find(Field, block.shown))
    if len(listed) == 1 and any(c and c.unique for c in columns) and not ordered_by_others:
        return Problem("A join repeats the rows.", replace(block, distinct=True))
    mended = _filter_without_joining(block, context)
    return Problem("A join repeats the rows.", mended) if mended else None


def _filter_without_joining(block: Block, context: Context) -> Block | None:
    """Move the tables that only filter into an IN, where they cannot repeat anything."""
    output = (*block.shown, *block.groups, *block.group_filters, *block.order)
    needed = sources_used(output)
    if Star() in find(Star, output) or Aggregate("count") in find(Aggregate, output):
        return None
    if any(source.join != "inner" or not source.table for source in block.sources):
        return None
    kept = [source for source in block.sources if source.name in needed]
    names = {source.name for source in kept}
    if not all(field.source in names for source in kept[1:] for field in find(Field, source.on)):
        return None
    catalog = context.knowledge.catalog
    inner_filters = tuple(c for c in block.filters if {f.source for f in find(Field, c)} - names)
    key = _link_to_the_rest(block, names)
    crossing = any(f.source in names for f in find(Field, inner_filters))
    if crossing or key is None:
        table = table_of(kept[0].name, block, catalog)
        if len(kept) > 1 or not table or len(table.identity) != 1:
            return None
        key = Field(kept[0].name, table.identity[0].name)
    partners = Nested(Block((Shown(key),), block.sources, inner_filters))
    filters = (
        *(c for c in block.filters if c not in inner_filters),
        Comparison(key, "in", (partners,)),
    )
    return replace(block, sources=(replace(kept[0], on=()), *kept[1:]), filters=filters)


def _link_to_the_rest(block: Block, kept: set[str]) -> Field | None:
    pairs = [p for source in block.sources for c in source.on if (p := joined_fields(c))]
    ends = {
        f
        for pair in pairs
        for f in pair
        if f.source in kept and not {p.source for p in pair} <= kept
    }
    return ends.pop() if len(ends) == 1 else None
