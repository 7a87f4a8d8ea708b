"""Conditions on how rows of one table stand to each other. `reasoning/paths` finds the words."""

from msgspec.structs import replace

from rosesql.linking.mentions import Route
from rosesql.rules.evidence.choices import Clause, Option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.query import Block, Comparison, Expression, Nested
from rosesql.state.tree import aggregates, sources_used


def read_paths(reading: Reading) -> None:
    for route in reading.links.all(Route):
        options = (
            Option(short, (_narrowed(condition, reading),)) for short, condition in route.readings
        )
        reading.offer(Clause.FILTER, route, list(options))


def _narrowed(condition: Expression, reading: Reading) -> Expression:
    """In "who has followed Ada since May?", the date is that of the same pair."""
    match condition:
        case Comparison(_, "in", (Nested(Block(sources=(pairs,)) as inner),)) if (
            pairs.name not in sources_used(condition)
        ):
            for choice in list(reading.choices):
                meant = choice.options[0].meant
                is_sure = choice.clause is Clause.FILTER and len(choice.options) == 1
                if is_sure and sources_used(meant) == [pairs.name] and not aggregates(meant):
                    inner = replace(inner, filters=(*inner.filters, *meant))
                    reading.choices.remove(choice)
            return replace(condition, right=(Nested(inner),))
    return condition
