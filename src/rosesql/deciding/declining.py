"""Says what is missing, and finds the nearest questions that can be answered."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Part
from rosesql.deciding.ambiguity import Alternative
from rosesql.deciding.solver import Solver
from rosesql.linking.mentions import Mention, Name
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause, count_of, field
from rosesql.rules.gaps.gap import Gap
from rosesql.state.describe import describe, listing
from rosesql.state.query import Aggregate, Block, Expression, Shown, Source, Star
from rosesql.state.tree import find
from rosesql.turns.history import Plan
from rosesql.turns.preferences import Preferences

_MOST_OFFERS = 3
_MOST_COLUMNS_NAMED = 12


def say_missing(gaps: Sequence[Gap], evidence: Evidence) -> str:
    words = listing((f'"{gap.text}"' for gap in gaps), "or")
    if all(gap.is_unread for gap in gaps):
        return f"I could not work out {words} here. Say it in other words, or give it as SQL."
    message = f"I found nothing in this database for {words}."
    if not evidence.subject or not (
        evidence.links.all(Name) or evidence.links.cues("possessive", "pronoun")
    ):
        return message
    table = evidence.knowledge.catalog[evidence.subject]
    held = [spoken(column.name) for column in table.columns if column.part is not Part.KEY]
    held = held if len(held) <= _MOST_COLUMNS_NAMED else [*held[:_MOST_COLUMNS_NAMED], "more"]
    return f"{message} For {spoken(table.name)} it holds {listing(held)}." if held else message


def say_unread(mentions: Sequence[Mention]) -> str:
    words = listing(f'"{mention.text}"' for mention in mentions)
    return (
        f"I could not work out how {words} fits here. Ask for the figure first, and then for that."
    )


def without(gaps: Sequence[Gap], evidence: Evidence) -> Evidence:
    return replace(evidence, choices=tuple(c for c in evidence.choices if not _is_in(gaps, c)))


def _is_in(gaps: Sequence[Gap], choice: Choice) -> bool:
    return any(gap.start <= choice.mention.start < gap.end for gap in gaps)


def nearest_questions(
    gaps: Sequence[Gap], evidence: Evidence, solver: Solver, preferences: Preferences, number: int
) -> list[Alternative]:
    """The same question about what is there, and then plain ones about the same things."""
    offers: dict[str, Alternative] = {}
    for variant in _variants(gaps, evidence):
        if isinstance(variant, Plan):
            candidate = solver.run(variant, replace(evidence, choices=()), number)
        else:
            candidate = solver.likeliest(variant, number)
        if candidate and (not candidate.result or candidate.result.rows):
            label = describe(candidate.turn.state.query).removesuffix(".")
            candidate = replace(
                candidate, unplaced=[], turn=replace(candidate.turn, question=label)
            )
            offers.setdefault(candidate.sql, Alternative(label, candidate, preferences))
        if len(offers) == _MOST_OFFERS:
            break
    return list(offers.values())


def _variants(gaps: Sequence[Gap], evidence: Evidence) -> Iterator[Evidence | Plan]:
    rest = without(gaps, evidence).choices
    if evidence.analysis:
        yield evidence
    for choice in (
        c for c in evidence.choices if _is_in(gaps, c) and c.clause is not Clause.FILTER
    ):
        is_figure = bool(find(Aggregate, choice.options[0].meant)) or choice.clause is Clause.ORDER
        for other in choice.options[:2] if is_figure and evidence.subject else ():
            settled = replace(choice, options=(other,), required=True, assumed=False)
            yield replace(evidence, choices=(*rest, settled))
    if gaps and evidence.subject and any(choice.required for choice in rest):
        yield replace(evidence, choices=rest)
    for table in evidence.tables[: 1 if evidence.subject else _MOST_OFFERS]:
        yield from _starters(table, evidence)[: _MOST_OFFERS if evidence.subject else 1]


def _starters(table: str, evidence: Evidence) -> list[Plan]:
    def plan(*shown: Expression, groups: tuple[Expression, ...] = ()) -> Plan:
        return Plan(Block(tuple(map(Shown, shown)), (Source(table, table),), groups=groups))

    columns = evidence.knowledge.catalog[table].columns
    kinds = [field(column) for column in columns if column.part is Part.CATEGORY][:1]
    measures = [field(column) for column in columns if column.part is Part.MEASURE][:1]
    return [
        *(plan(kind, count_of(table), groups=(kind,)) for kind in kinds),
        *(plan(Aggregate("avg", measure)) for measure in measures),
        plan(Star(table)),
        plan(count_of(table)),
    ]
