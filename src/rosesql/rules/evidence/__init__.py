"""Which roles each mention may take."""

from dataclasses import dataclass, replace

from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention
from rosesql.rules.dependency import Dependency, Relation
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.rules.evidence.comparisons import read_comparisons
from rosesql.rules.evidence.defaults import default_shown
from rosesql.rules.evidence.degrees import read_degrees
from rosesql.rules.evidence.figures import read_figures
from rosesql.rules.evidence.flags import read_flags
from rosesql.rules.evidence.focus import Focus
from rosesql.rules.evidence.groups import read_groups
from rosesql.rules.evidence.negations import read_absences, read_negations
from rosesql.rules.evidence.quantities import read_quantities
from rosesql.rules.evidence.ranking import read_limit, read_ranking
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import read_columns, read_entities
from rosesql.rules.evidence.sorting import read_sorting
from rosesql.rules.evidence.texts import read_texts
from rosesql.state.query import Expression
from rosesql.state.tree import aggregates, first_block

# A mention serves the first reader that takes it, so the most specific come first.
_READERS = (
    read_limit,
    read_texts,
    read_quantities,
    read_flags,
    read_comparisons,
    read_negations,
    read_absences,
    read_sorting,
    read_ranking,
    read_groups,
    read_figures,
    read_degrees,
    read_columns,
    read_entities,
)


@dataclass(frozen=True)
class Evidence:
    links: Links
    knowledge: Knowledge
    dependency: Dependency
    focus: Focus
    tables: tuple[str, ...]
    subject: str | None
    """Unknown when no word links to any table."""
    choices: tuple[Choice, ...]
    defaults: tuple[Option, ...]
    """What may be shown when no word asks for anything."""
    groups: tuple[Expression, ...]
    limit: int | None
    offset: int | None
    unused: tuple[Mention, ...]

    def of(self, clause: Clause) -> list[Choice]:
        return [choice for choice in self.choices if choice.clause is clause]


def gather(links: Links, knowledge: Knowledge, dependency: Dependency) -> Evidence:
    reading = Reading(links, knowledge, dependency)
    for read in _READERS:
        read(reading)
    if _only_makes_sense_after(reading, dependency):
        return gather(links, knowledge, replace(dependency, relation=Relation.FOLLOWS))
    defaults = tuple(default_shown(reading))
    return Evidence(
        links,
        reading.knowledge,
        dependency,
        reading.focus,
        tuple(dict.fromkeys([reading.subject, *reading.tables])),
        reading.subject if reading.is_linked else None,
        tuple(sorted(reading.choices, key=lambda choice: choice.mention.start)),
        defaults,
        tuple(reading.groups),
        reading.limit,
        reading.offset,
        tuple(mention for mention in links.mentions if mention not in reading.used),
    )


def _only_makes_sense_after(reading: Reading, dependency: Dependency) -> bool:
    """ "Priced under 50" asks for nothing, so it is no new topic."""
    if dependency.relation is not Relation.NEW or not dependency.turn:
        return False
    asks = any(choice.clause is Clause.SHOW and choice.required for choice in reading.choices)
    near = reading.knowledge.graph.path(dependency.turn.tables, reading.subject)
    # "Which have exactly two?" and "the rarest" are about the figures of the last answer.
    guesses = [c for c in reading.choices if c.assumed and c.clause is not Clause.SHOW]
    if (
        guesses
        and aggregates(first_block(dependency.turn.plan.query).shown)
        and near is not None
        and len(near) < 2
    ):
        return bool(first_block(dependency.turn.plan.query).groups)
    lacks_its_object = bool(reading.free_cues("not"))
    return (lacks_its_object or not asks) and near is not None and len(near) <= 2
