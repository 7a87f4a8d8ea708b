"""Dates for which the only column at hand records some other event."""

from collections.abc import Iterator

from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column, Part
from rosesql.linking.mentions import Loose, Name, Number, Period
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause
from rosesql.rules.evidence.clocks import NO_EVENT
from rosesql.rules.gaps.gap import Gap, spanning
from rosesql.state.query import Field
from rosesql.state.tree import find


def misdated(evidence: Evidence) -> Iterator[Gap]:
    """ "Founded before 1900" is not about the year of a renovation."""
    links = evidence.links
    named = {column for name in links.all(Name) for column in name.columns}
    tables = {evidence.subject, *map(evidence.focus.table, links.all(Name))}
    base = evidence.dependency.base
    for choice in evidence.of(Clause.FILTER):
        columns = _dates(choice, evidence)
        if not columns or any(c in named or set(own_words(c)) <= NO_EVENT for c in columns):
            continue
        if base and any(Field(c.table, c.name) in base.fields for c in columns):
            continue
        deeds = [m for m in links.before(choice.mention, 2) if isinstance(m, Loose) and m.is_verb]
        if deeds:
            yield spanning(links, deeds[0], deeds[0])
        elif tables.isdisjoint(column.table for column in columns):
            yield spanning(links, choice.mention, choice.mention, may_be_synonym=False)


def _dates(choice: Choice, evidence: Evidence) -> list[Column]:
    if not isinstance(choice.mention, Number | Period):
        return []
    catalog = evidence.knowledge.catalog
    fields = [field for option in choice.options for field in find(Field, option.meant)]
    columns = (catalog[field.source].column(field.column) for field in fields)
    return [column for column in columns if column and column.part is Part.TIME]
