"""What a question shows when none of its words asks for anything: "only those in Paris"."""

from rosesql.reasoning.evidence.choices import Clause, Option, count_of, field, option
from rosesql.reasoning.evidence.reading import Reading
from rosesql.reasoning.evidence.shown import identifying
from rosesql.reasoning.linking.mentions import Name
from rosesql.state.query import Field
from rosesql.state.tree import aggregates


def default_shown(reading: Reading) -> list[Option]:
    if any(choice.clause is Clause.SHOW and choice.required for choice in reading.choices):
        return []
    links, base = reading.links, reading.base
    rows = identifying(reading, reading.subject, may_be_whole=not links.cues("which", "who"))
    if not base:
        first = links.all(Name)[:1]
        return [option(field(c)) for name in first for c in reading.focus.columns(name)] + rows
    earlier = [item.expression for item in base.shown]
    plain = [expression for expression in earlier if not aggregates(expression)]
    named = [table for name in links.all(Name) if (table := reading.focus.table(name))]
    if reading.varies and named and earlier == [count_of(reading.base_subject or "")]:
        return [option(count_of(reading.subject))]
    if reading.varies or links.cues("sort", "narrow", "also", "remove", "ascending", "descending"):
        return [option(*earlier)]
    if not plain:
        counted = [a.argument for a in reading.earlier_aggregates() if a.distinct]
        return [option(c) for c in counted if isinstance(c, Field)] or rows
    if base.groups and (reading.limit or len(plain) < len(earlier)):
        return [option(*plain)]
    return [option(*earlier)] + (rows if links.cues("which", "who") else [])
