"""Says what is missing, and finds plain questions about the same things that can be answered."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Part, Table
from rosesql.deciding.options import Alternative, whole_label
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.linking.mentions import Name
from rosesql.state.columns import count_of, field
from rosesql.state.describe import listing
from rosesql.state.query import Aggregate, Block, Expression, Shown, Source, Star
from rosesql.state.tree import first_block
from rosesql.turns.context import Context, Dependency
from rosesql.turns.history import Plan
from rosesql.verifying.verifier import Verifier

_MOST_OFFERS = 3
_MOST_COLUMNS_NAMED = 12


def say_missing(words: str, context: Context) -> str:
    what = f'"{words}"' if words else "those words"
    message = f"I found nothing in this database for {what}."
    if not (table := _subject(context)):
        return message
    held = [spoken(column.name) for column in table.columns if column.part is not Part.KEY]
    held = held if len(held) <= _MOST_COLUMNS_NAMED else [*held[:_MOST_COLUMNS_NAMED], "more"]
    return f"{message} For {spoken(table.name)} it holds {listing(held)}." if held else message


def nearest_questions(context: Context, verifier: Verifier) -> list[Alternative]:
    subject, tables = _subject(context), context.knowledge.catalog.stored[:_MOST_OFFERS]
    plans = _plain_plans(subject) if subject else [_plain_plans(table)[0] for table in tables]
    alone = replace(context, links=replace(context.links, mentions=()), dependency=Dependency())
    offers = []
    for plan in islice(plans, _MOST_OFFERS):
        with suppress(StateError, QueryError, DeadlineError):
            candidate = verifier.verify(plan, alone)
            label = whole_label(candidate)
            offered = replace(candidate, turn=replace(candidate.turn, question=label), problems=())
            if not candidate.result or candidate.result.rows:
                offers.append(Alternative(label, offered, context.preferences))
    return offers


def _subject(context: Context) -> Table | None:
    named = [name.table for name in context.links.all(Name)]
    earlier = first_block(context.base.plan.query).sources if context.base else ()
    tables = filter(None, [*named, *(source.table for source in earlier)])
    return next(filter(None, map(context.knowledge.catalog.table, tables)), None)


def _plain_plans(table: Table) -> list[Plan]:
    def plan(*shown: Expression, groups: tuple[Expression, ...] = ()) -> Plan:
        sources = (Source(table.name, table.name),)
        return Plan(Block(tuple(map(Shown, shown)), sources, groups=groups))

    kinds = [field(column) for column in table.columns if column.part is Part.CATEGORY][:1]
    measures = [field(column) for column in table.columns if column.part is Part.MEASURE][:1]
    return [
        *(plan(kind, count_of(table.name), groups=(kind,)) for kind in kinds),
        *(plan(Aggregate("avg", measure)) for measure in measures),
        plan(Star(table.name)),
        plan(count_of(table.name)),
    ]
