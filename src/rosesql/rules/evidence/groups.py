"""What the result is grouped by."""

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Loose, Name, Text
from rosesql.rules.dependency import lacks_an_object
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import coordinated, identifying
from rosesql.state.columns import count_of, field
from rosesql.state.query import Aggregate, Expression, Field, Star
from rosesql.state.tree import aggregates, find

_SUMMARIES = ("count", "sum", "average", "how_much", "money")


def read_groups(reading: Reading) -> None:
    links = reading.links
    summarises = links.cues(*_SUMMARIES) or any(
        aggregates(choice.options[0].meant) for choice in reading.choices
    )
    told = [cue for cue in reading.free_cues("each") if cue.text.lower().endswith("by")]
    if not (
        summarises
        or _summarise_unasked(reading)
        or (reading.base and aggregates(reading.base.shown))
    ):
        if not told or reading.links.cues("high", "low"):
            return
        reading.offer(Clause.SHOW, told[0], [option(count_of(reading.subject))])
        reading.used.discard(told[0])
    various = [c for c in reading.free_cues("distinct") if links.word_before(c) in ("for", "in")]
    for cue in (*reading.free_cues("each", "by"), *various):
        name = links.next_of(Name, cue, "distinct", "possessive", "pointer")
        is_passive = _is_passive(reading, cue)
        if cue.means("by") and name and (name in reading.used or is_passive):
            continue
        if cue.means("each") and _stands_for_earlier_rows(reading, cue, name):
            _group_by_earlier_rows(reading, cue)
            continue
        for each in coordinated(reading, name):
            _group_by(reading, each)
            reading.use(cue)
    for cue in reading.free_cues("possessive"):
        counts = links.next_of(Cue, cue)
        is_of_each = (
            counts and counts.means("count") and not counts.text.lower().startswith("total")
        )
        if cue.text.lower() == "their" and is_of_each and not reading.groups:
            _group_by_earlier_rows(reading, cue)


def _summarise_unasked(reading: Reading) -> bool:
    """ "Rentals per category" are counted, and "quantity by category" is added up."""
    links = reading.links
    for cue in reading.free_cues("each", "by"):
        asked = [m for m in links.before(cue) if isinstance(m, Name) and m not in reading.used]
        asked = [name for name in asked if not name.is_verb] or asked
        asked = [n for n in asked if not any(reading.focus.owner(m) is n for m in asked)]
        key = links.next_of(Name, cue)
        of_them = cue.means("each") and links.word_before(cue) == "by"
        sums = cue.text.lower() in ("per", "by") or any(
            n.text.lower().startswith("total") for n in asked
        )
        by_row = cue.text.lower() == "each" and reading.focus.table(key)
        if len(asked) != 1 or not (of_them or (key and sums and not by_row)):
            continue
        if key and (key in reading.used or _is_passive(reading, cue)):
            continue
        measures = [c for c in reading.focus.columns(asked[0]) if c.part is Part.MEASURE]
        figures: list[Expression] = [Aggregate("sum", field(column)) for column in measures]
        if (table := reading.focus.table(asked[0])) and (links.is_fragment or cue.means("each")):
            figures = [count_of(table)]
        if reading.offer(Clause.SHOW, asked[0], map(option, figures)):
            return True
    return False


def _is_passive(reading: Reading, cue: Cue) -> bool:
    """ "Tonnes shipped by port" is not: it names a measure, and nobody who did it."""
    links = reading.links
    measures = any(c.part is Part.MEASURE for c in reading.focus.columns(links.mentions[0]))
    is_a_breakdown = measures and links.is_fragment and not links.all(Text)
    return cue.means("by") and links.word_before(cue).endswith(("ed", "en")) and not is_a_breakdown


def _stands_for_earlier_rows(reading: Reading, cue: Cue, name: Name | None) -> bool:
    """ "Each of them", "how many does each have?"."""
    if lacks_an_object(cue, reading.links):
        return True
    return not name and not isinstance(next(iter(reading.links.after(cue)), None), Loose)


def _group_by_earlier_rows(reading: Reading, cue: Cue) -> None:
    base = reading.base
    if not base or not reading.base_subject:
        return
    plain = [item.expression for item in base.shown if not aggregates(item)]
    listed = [f for a in reading.earlier_aggregates() if a.distinct for f in find(Field, a)]
    rows = reading.catalog[reading.base_subject]
    if find(Star, plain) or not (plain or listed):
        reading.groups += map(field, rows.identity or rows.labels)
        reading.offer(Clause.SHOW, cue, identifying(reading, rows.name, False))
    else:
        reading.groups += base.groups
        reading.offer(Clause.SHOW, cue, [option(*(plain or listed))])


def _group_by(reading: Reading, name: Name) -> None:
    if table := reading.focus.table(name):
        rows = reading.catalog[table]
        reading.groups += map(field, rows.identity or rows.labels)
        described = any(
            column.table == table
            for other in reading.free_names()
            if other is not name and reading.links.is_requested(other)
            if not reading.links.cue_before(other, *_SUMMARIES, "high", "low", reach=2)
            for column in reading.focus.columns(other)[:1]
        )
        if not described:
            reading.offer(Clause.SHOW, name, identifying(reading, table, False))
        reading.use(name)
    elif columns := reading.focus.columns(name):
        reading.groups += [field(columns[0])] if len(columns) == 1 else []
        reading.offer(Clause.SHOW, name, (option(field(column)) for column in columns))
