"""What a question shows when none of its words asks for anything: "only those in Paris"."""

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Name
from rosesql.rules.evidence.choices import Clause, Option, option
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import identifying, same_of
from rosesql.state.columns import field
from rosesql.state.query import Field
from rosesql.state.tree import aggregates


def default_shown(reading: Reading) -> list[Option]:
    if any(choice.clause is Clause.SHOW and choice.required for choice in reading.choices):
        return []
    links, base = reading.links, reading.base
    rows = identifying(reading, reading.subject, may_be_whole=not links.cues("which", "who"))
    if not base:
        first = [] if links.cues("which", "who") else links.all(Name)[:1]
        first = [name for name in first if not name.is_verb]
        return [option(field(c)) for name in first for c in reading.focus.columns(name)] + rows
    earlier = [item.expression for item in base.shown]
    plain = [expression for expression in earlier if not aggregates(expression)]
    named = [table for name in links.all(Name) if (table := reading.focus.table(name))]
    if reading.varies and reading.subject in named and (same := same_of(reading, reading.subject)):
        return [option(*same)]
    if links.question.folded(len(links.question.words) - 1) in ("called", "named"):
        return identifying(reading, reading.subject, may_be_whole=False)
    ranks = any(choice.clause is Clause.ORDER for choice in reading.choices) and reading.limit
    edits = links.cues("sort", "narrow", "also", "remove", "ascending", "descending")
    if reading.varies or edits or (links.is_fragment and not ranks):
        return [option(*earlier)]
    if not plain:
        counted = [a.argument for a in reading.earlier_aggregates() if a.distinct]
        return [option(c) for c in counted if isinstance(c, Field)] or rows
    if base.groups and (reading.limit or 1) == 1:
        return [option(*plain)]
    is_figures = all((c := reading.column_of(e)) and c.part is Part.MEASURE for e in earlier)
    return rows if is_figures and links.cues("which", "who") else [option(*earlier)]
