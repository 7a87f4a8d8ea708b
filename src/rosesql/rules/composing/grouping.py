"""Derives the groups that the aggregates need."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Name
from rosesql.rules.evidence import Evidence
from rosesql.state.columns import field
from rosesql.state.query import Aggregate, Block, Expression, Field, Shown, Star
from rosesql.state.tree import aggregates, find, sources_used


def group(block: Block, evidence: Evidence) -> Block:
    if not aggregates((*block.shown, *block.group_filters, *block.order)):
        return replace(block, groups=())
    plain = [item.expression for item in block.shown if not aggregates(item)]
    if not block.groups and (plain or aggregates((*block.group_filters, *block.order))):
        block = replace(block, groups=_keys(block, plain, evidence))
    if block.groups and not plain and block.limit != 1 and not _counts_groups(block):
        return replace(block, shown=(*map(Shown, _names_of(block.groups, evidence)), *block.shown))
    return block


def _counts_groups(block: Block) -> bool:
    grouped = [*block.groups, *(Star(key.source) for key in find(Field, block.groups))]
    counted = [a for a in find(Aggregate, block.shown) if a.argument in grouped]
    return any(
        a not in find(Aggregate, block.group_filters) for a in counted if block.group_filters
    )


def _names_of(groups: tuple[Expression, ...], evidence: Evidence) -> list[Expression]:
    """Figures for each group say nothing without the group's name."""
    for key in find(Field, groups)[:1]:
        rows = evidence.knowledge.catalog[key.source]
        if rows.labels and tuple(map(field, rows.identity)) == groups:
            return [field(column) for column in rows.labels]
    return list(groups)


def _keys(block: Block, plain: list[Expression], evidence: Evidence) -> tuple[Expression, ...]:
    """Rows of a table are grouped by its key, since names may repeat; anything else by value."""
    catalog = evidence.knowledge.catalog
    figures = find(Aggregate, (*block.group_filters, *block.order)) or find(Aggregate, block.shown)
    measured = sources_used(figures)
    fields = find(Field, plain)
    subject = block.sources[0].name
    entities = [star.source for star in find(Star, plain) if star.source]
    entities += [
        f.source
        for f in fields
        if (c := catalog[f.source].column(f.column)) and c.part is Part.LABEL
    ]
    if _is_named_as_a_whole(subject, evidence) or not fields:
        entities.append(subject)
    if not fields:
        entities += [t for name in evidence.links.all(Name) if (t := evidence.focus.table(name))]
    for table in entities:
        if table not in measured and (identity := catalog[table].identity):
            others = [
                f
                for f in fields
                if f.source != table and evidence.knowledge.graph.reaches_many(table, f.source)
            ]
            return (*map(field, identity), *others)
    if fields:
        return tuple(fields)
    named = [
        field(c) for name in evidence.links.all(Name) for c in evidence.focus.columns(name)[:1]
    ]
    rows = catalog[subject]
    parents = [column for column in rows.columns if catalog.key_from(column) and not column.unique]
    return tuple(
        [f for f in named if f not in find(Field, figures)][:1]
        or map(field, parents[:1] or rows.identity or rows.columns)
    )


def _is_named_as_a_whole(table: str, evidence: Evidence) -> bool:
    """True of "the city of the customer with…", but not of "the customer city with…"."""
    links, focus = evidence.links, evidence.focus
    for name in links.all(Name):
        modifies = any(m.start == name.end and focus.columns(m) for m in links.after(name, 1))
        if focus.table(name) == table and not modifies:
            return True
    return False
