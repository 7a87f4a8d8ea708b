"""Puts in what the words name outright and the reader left out: a flag, or a breakdown."""

from typing import cast, get_args

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Column, Part
from rosesql.linking.mentions import Mention, Name
from rosesql.state.columns import column_of, field
from rosesql.state.operations import analyses_in
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Comparison,
    Expression,
    Field,
    Grain,
    Ordering,
    Query,
    Ratio,
    Shown,
    Value,
)
from rosesql.state.tree import aggregates, find
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.verifying.mentions import names_a_column

_CLEAR_NAME = 0.8


def with_named_flags(plan: Query, context: Context) -> Query:
    """In "rush orders", the word that names a yes-or-no column is a condition."""
    links, earlier = context.links, context.dependency.turn
    is_denied = "not" in words(context.question) or links.cues("remove", "also", "not", "or", "all")
    if is_denied or not (block := Plan(plan).block):
        return plan
    added = []
    for name in links.all(Name):
        is_known = names_a_column(name, plan) or (
            earlier and names_a_column(name, earlier.plan.query)
        )
        column = _only_column(name, block)
        describes_rows = links.next_of(Name, name) and not links.cue_before(name, "each", "by")
        if column and column.profile.true and describes_rows and not is_known:
            added.append(Comparison(field(column), "=", (Value(1),)))
    return replace(block, filters=(*block.filters, *added))


def with_named_breakdown(plan: Query, context: Context) -> Query:
    """One figure for all, where the words ask for one in each month or of each kind."""
    links, block = context.links, Plan(plan).block
    if not block or block.groups or block.order or not all(map(aggregates, block.shown)):
        return plan
    if analyses_in(block) or find(Block, block, nested=True)[1:] or links.cues("remove", "not"):
        return plan
    cues = [cue for cue in links.cues("each", "by") if cue.means("each") or not cue.start]
    match [_group(thing, block, context) for cue in cues for thing in links.after(cue, 1)]:
        case [Field() | Bucket() as group]:
            return replace(
                block,
                shown=(Shown(group), *block.shown),
                groups=(group,),
                order=(Ordering(group),) * isinstance(group, Bucket),
            )
    return plan


def _group(thing: Mention, block: Block, context: Context) -> Expression | None:
    if thing.noun not in get_args(Grain):
        column = _only_column(thing, block) if isinstance(thing, Name) else None
        return field(column) if column and column.part is Part.CATEGORY else None
    # "Average orders per day" is one figure.
    if find(Ratio, block) or any(figure.function == "avg" for figure in find(Aggregate, block)):
        return None
    catalog = context.knowledge.catalog
    tested = {
        c for f in find(Field, block.filters) if (c := column_of(f, block, catalog)) and c.is_date
    }
    dates = [*tested] or [c for c in catalog[block.sources[0].name].askable if c.is_date]
    return Bucket(field(dates[0]), cast(Grain, thing.noun)) if len(dates) == 1 else None


def _only_column(name: Name, block: Block) -> Column | None:
    """Of the plan's tables, if the words name nothing else as well."""
    best = [column for column, score in name.columns.items() if score == name.score >= _CLEAR_NAME]
    is_own = len(best) == 1 and any(source.table == best[0].table for source in block.sources)
    return best[0] if is_own and not name.tables else None
