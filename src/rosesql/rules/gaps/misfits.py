"""Columns that only sound alike, or that belong to something else than what was said."""

from collections.abc import Iterator

from rosesql.catalog.joins import Step
from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.lexicon import PEOPLE
from rosesql.linking.mentions import Name
from rosesql.linking.names import STRONG
from rosesql.linking.words import stem
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.reading import names_people
from rosesql.rules.gaps.gap import Gap, spanning

_NAMING = frozenset({"name", "title", "detail"})
_SOUNDS_ALIKE = 0.7
_LOOSE_FIT = 0.8


def misfits(evidence: Evidence) -> Iterator[Gap]:
    links, focus = evidence.links, evidence.focus
    for name in links.all(Name):
        if name in evidence.unused or name.guessed or not (columns := focus.columns(name)):
            continue
        column, owner = columns[0], focus.owner(name)
        ordinal = links.cue_before(name, "first", "last")
        root, parts = stem(name.noun), [stem(word) for word in words(column.name)]
        is_only_inside = root not in parts and any(root in part for part in parts)
        if is_only_inside and name.columns.get(column, 1) < _SOUNDS_ALIKE and name.noun != "id":
            yield spanning(links, name, name)
        elif owner and not _belongs(name, column, owner, evidence):
            ends = sorted((owner, name), key=lambda mention: mention.start)
            yield spanning(links, *ends, may_be_synonym=False)
        elif _is_far_fetched(name, column, evidence):
            yield spanning(links, name, name)
        elif _is_someone_elses(column, evidence):
            yield spanning(links, name, name, may_be_synonym=False)
        elif ordinal and name.noun.endswith("name") and ordinal in evidence.unused:
            yield spanning(links, ordinal, name, may_be_synonym=False)


def someone_elses(evidence: Evidence) -> Iterator[Gap]:
    """The one misfit that matters for figures, whose groups may well lie many keys away."""
    for name in evidence.links.all(Name):
        columns = evidence.focus.columns(name)
        if columns and name not in evidence.unused and _is_someone_elses(columns[0], evidence):
            yield spanning(evidence.links, name, name, may_be_synonym=False)


def _is_far_fetched(name: Name, column: Column, evidence: Evidence) -> bool:
    """A loose fit is trusted only in or beside the tables that the question is about."""
    is_loose = name.columns.get(column, 1) < _LOOSE_FIT and not name.is_verb
    return is_loose and not _is_in(name, column) and evidence.focus.distance(column.table) > 1


def _is_someone_elses(column: Column, evidence: Evidence) -> bool:
    """A customer's country is not that of the employee who looks after them."""
    catalog, graph = evidence.knowledge.catalog, evidence.knowledge.graph
    base = evidence.dependency.base
    named = {table for name in evidence.links.all(Name) for table in name.tables}
    if not named or column.table in named | (base.tables if base else set()):
        return False
    if column.part in (Part.KEY, Part.MEASURE) or not names_people(catalog[column.table]):
        return False
    return all(
        not PEOPLE.isdisjoint(map(singular, words(table)))
        and any(c.holds is Holds.TEXT for c in catalog[table].columns)
        and not _is_same_row(graph.path([table], column.table) or [], evidence)
        for table in named
    )


def _is_same_row(steps: list[Step], evidence: Evidence) -> bool:
    """Whether the steps only lead to more columns of one thing. A department is not its head."""
    graph = evidence.knowledge.graph
    for step in steps:
        key = step.key
        said = "".join(words(key.columns[0]))
        is_plain = any(
            "".join(words(n)) in said for n in (singular(key.target), *key.target_columns)
        )
        is_plain = is_plain or evidence.knowledge.catalog[key.table].primary_key == key.columns
        if not is_plain or graph.multiplies(step) or graph.reaches_many(step.end, step.start):
            return False
    return len(steps) < 2


def _is_in(name: Name, column: Column) -> bool:
    return stem(name.noun) in map(stem, words(column.name))


def _belongs(name: Name, column: Column, owner: Name, evidence: Evidence) -> bool:
    table, graph = evidence.focus.table(owner) or "", evidence.knowledge.graph
    steps = graph.path([table], column.table) or []
    rows = evidence.knowledge.catalog[table]
    parents = sum(step.upward for step in graph.steps_from(table))
    only_links = all(c.part is Part.KEY for c in rows.columns) and len(rows.columns) > 1
    only_links = only_links or (
        parents > 1 and not any(c.holds is Holds.TEXT for c in rows.columns)
    )
    if only_links or (column.part is Part.KEY and owner.end != name.start):
        return True
    if name.length == 1 and name.noun in _NAMING:
        own = own_words(column)
        is_a_name = not own or any(word.endswith((name.noun, "name", "title")) for word in own)
        is_a_name = is_a_name or own == ["detail"]
        is_person = "person" in map(singular, words(column.table))
        return is_a_name and (is_person or _is_same_row(steps, evidence))
    is_compound = owner.end == name.start and not name.is_verb and owner.score >= STRONG
    is_near = len(steps) < (2 if is_compound or not _is_in(name, column) else 3)
    return (
        is_near
        or all(step.upward for step in steps)
        or (not is_compound and not any(s.upward for s in steps))
    )
