"""A metric is counted by its own date, and a balance is taken at the last one."""

from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.indexing.glossary import Dated
from rosesql.linking.mentions import Loose, Name, Term
from rosesql.linking.terms import find_terms
from rosesql.linking.words import Question
from rosesql.state.columns import column_of
from rosesql.state.describe import listing
from rosesql.state.operations.own_dates import redated
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Bucket,
    Expression,
    Field,
    Grain,
    Node,
    Query,
    Subtotal,
    Value,
)
from rosesql.state.tree import (
    find,
    sources_used,
    substituted,
    with_tables,
)
from rosesql.turns.context import Context
from rosesql.turns.history import Plan


def by_own_dates(plan: Query, context: Context) -> Query:
    """A date that the words may name stays, as in "revenue by month of signup"."""
    if not (block := Plan(plan).block) or not (parts := list(_dated_parts(block, context))):
        return plan
    dates = list(dict.fromkeys(part.date for part in parts))
    times = [time for time in _times(block, context) if time in dates or _is_guessed(time, context)]
    if not times or (times == dates and not dates[1:]):
        return plan
    if dates[1:]:
        changed = _each_by_its_own(block, parts, times)
    elif len(times) == 1:
        changed = redated(block, times[0], dates[0])
    else:
        return plan
    was_used, is_used = (sources_used(replace(each, sources=())) for each in (block, changed))
    is_used += sources_used(dates) * bool(dates[1:]) * bool(find(Bucket, block.groups))
    kept = (s for s in block.sources if s.on or s.name in is_used or s.name not in was_used)
    return replace(changed, sources=with_tables(kept, is_used))


def is_redated(condition: Node, context: Context) -> bool:
    """Whether it is the earlier answer's period, on the own date of a metric that is now named."""
    earlier, dated = context.dependency.turn, context.knowledge.glossary.dated
    dates = {part.date for term in context.links.all(Term) for part in dated.get(term.phrase, ())}
    values = {value.value for value in find(Value, condition)}
    return bool(earlier and values <= earlier.values and dates.intersection(find(Field, condition)))


def with_metrics_dates(block: Block, context: Context) -> Block:
    """Marks the balances, and the figures that share a breakdown by period but not a date."""
    parts = {a: part for part in _dated_parts(block, context) for a in find(Aggregate, part.figure)}
    dates = {part.date for part in parts.values()}
    is_apart = len(dates) > 1 and any(b.time in dates for b in find(Bucket, block.groups))

    def marked(figure: Aggregate, part: Dated) -> Aggregate:
        is_due = part.is_balance and part.date not in block.groups
        figure = replace(figure, at_last=part.date) if is_due else figure
        return replace(figure, dated_by=part.date) if is_apart else figure

    return substituted(block, {figure: marked(figure, part) for figure, part in parts.items()})


def _dated_parts(block: Block, context: Context) -> Iterator[Dated]:
    """Two metrics may differ only in their date, so the one that was last named counts."""
    glossary = context.knowledge.glossary
    if not glossary.dated:
        return
    nodes, found = set(find(Node, block)), dict[Node, set[Field]]()
    said = (context.question, *(turn.question for turn in reversed(context.history)))
    terms = (find_terms(Question(text), glossary, ()) for text in said)
    named = ([term.phrase for term in each if isinstance(term, Term)] for each in terms)
    for phrases in (*named, glossary.dated):
        parts = [part for phrase in phrases for part in glossary.dated.get(phrase, ())]
        parts = [part for part in parts if part.figure in nodes and part.figure not in found]
        for part in parts:
            found.setdefault(part.figure, set()).add(part.date)
        # Where no word says which of two it is, neither is taken.
        yield from (p for p in parts if phrases is not glossary.dated or len(found[p.figure]) == 1)


def _times(block: Block, context: Context) -> list[Field]:
    """The dates by which it is grouped or bounded, apart from those of a definition."""
    glossary, catalog = context.knowledge.glossary, context.knowledge.catalog
    bounds = (c for c in block.filters if c not in glossary.filters.values() and _is_a_bound(c))
    compared = (each.condition for each in _compared(block))
    fields = find(Field, (*bounds, *find(Bucket, block.groups), *compared))
    return [f for f in dict.fromkeys(fields) if (c := column_of(f, block, catalog)) and c.is_date]


def _compared(block: Block) -> list[Subtotal]:
    return [each for each in find(Subtotal, block) if _is_a_bound(each.condition)]


def _is_a_bound(condition: Node) -> bool:
    is_dated = any(isinstance(value.value, str) for value in find(Value, condition))
    return is_dated and len(set(find(Field, condition, nested=True))) == 1


def _is_guessed(time: Field, context: Context) -> bool:
    links, base, dated = context.links, context.base, context.knowledge.glossary.dated
    own = {part.date for parts in dated.values() for part in parts}
    if base and time in base.fields and not (time in own and links.all(Term)):
        return False
    columns = (c for name in links.all(Name) if name.table is None for c in name.columns)
    is_named = any((c.table, c.name) == (time.source, time.column) for c in columns)
    # "Revenue from accounts since 2024" may be about the accounts' own date.
    is_others = time.source not in {date.source for date in own}
    is_named = is_named or (is_others and any(time.source in n.tables for n in links.all(Name)))
    return not is_named and all(word.noun in get_args(Grain) for word in links.all(Loose))


def _each_by_its_own(block: Block, parts: list[Dated], times: list[Field]) -> Block:
    dates = {part.figure: part.date for part in parts}
    bounds = [c for c in block.filters if _is_a_bound(c) and find(Field, c)[0] in times]
    compared = [each for each in _compared(block) if find(Field, each.condition)[0] in times]
    own = {figure for part in parts for figure in find(Aggregate, part.figure)}
    is_shared = len(dates) < len({(part.figure, part.date) for part in parts})
    is_grouped = any(bucket.time in times for bucket in find(Bucket, block.groups))
    if is_shared or (is_grouped and (times[1:] or compared)) or own != set(find(Aggregate, block)):
        said = dict.fromkeys(f"{part.phrase} by {part.date.column}" for part in parts)
        raise StateError(f"The glossary counts {listing(said)}. Ask for one at a time.")
    if is_grouped:
        return block if times[0] in dates.values() else redated(block, times[0], parts[0].date)

    def within(*conditions: Expression) -> dict[Node, Node]:
        changes: dict[Node, Node] = {}
        for figure, date in dates.items() if conditions else ():
            first, *others = {redated(c, find(Field, c)[0], date): 0 for c in conditions}
            changes[figure] = Subtotal(figure, AllOf((first, *others)) if others else first)
        return changes

    changes = within(*bounds)
    for each in compared:
        changes[each] = substituted(each, within(each.condition, *bounds)).figure
    filters = tuple(condition for condition in block.filters if condition not in bounds)
    return substituted(replace(block, filters=filters), changes)
