"""The readings among which a user may choose, each called by what sets it apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from rosesql.catalog.names import spoken
from rosesql.deciding.results import same_result
from rosesql.state.describe import describe, describe_part, listing
from rosesql.state.query import Aggregate, Block, Field, Node, Ordering, Query, Star
from rosesql.state.tree import find, first_block
from rosesql.turns.preferences import Preferences
from rosesql.verifying.verifier import Candidate

MOST_OPTIONS = 4


@dataclass(frozen=True)
class Alternative:
    label: str
    candidate: Candidate
    preferences: Preferences
    """What holds from now on, if this one is chosen."""


def differing(alternatives: Iterable[Alternative]) -> tuple[Alternative, ...]:
    kept: list[Alternative] = []
    for each in alternatives:
        is_new = not any(same_result(each.candidate, old.candidate) for old in kept)
        if is_new and all(each.label != old.label for old in kept) and len(kept) < MOST_OPTIONS:
            kept.append(each)
    return tuple(kept)


def whole_label(candidate: Candidate) -> str:
    return describe(candidate.turn.state.query).removesuffix(".")


def label_among(candidate: Candidate, every: Sequence[Candidate]) -> str:
    """The "average age" of pets and that of vets are told apart only by their whole readings."""
    plans = [each.turn.plan.query for each in every]
    # With the others' tables in view too, each column is called by its table.
    sources = {source.name: source for plan in plans for source in first_block(plan).sources}

    def short(query: Query) -> str:
        parts = distinctive_parts(query, plans)
        view = replace(first_block(query), sources=tuple(sources.values()))
        return listing(dict.fromkeys(_say(part, view) for part in parts))

    own = candidate.turn.plan.query
    label = short(own)
    is_telling = label and all(short(other) != label for other in plans if other != own)
    return label if is_telling else whole_label(candidate)


def distinctive_parts(query: Query, every: Sequence[Query]) -> list[Node]:
    """Of its sort, its conditions and its columns, the first in which the readings differ."""
    for clause in ("order", "filters", "group_filters", "shown"):
        lists = [getattr(first_block(each), clause) for each in (query, *every)]
        if own := [part for part in lists[0] if not all(part in parts for parts in lists)]:
            return [getattr(part, "expression", part) for part in own]
    return []


def meaning_of(part: Node) -> Node:
    """What is measured, whichever way it is sorted, compared or added up."""
    fields = find(Field, part)
    if len(fields) == 1:
        return fields[0]
    return part.expression if isinstance(part, Ordering) else part


def _say(part: Node, block: Block) -> str:
    match part:
        case Aggregate("count", Star(str(table))):
            return f"number of {spoken(table)}"
    return describe_part(part, block)
