"""Percentages: each group's share of the total, or the part of a figure that meets a condition."""

from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Name
from rosesql.linking.words import stem
from rosesql.rules.analysis.frame import Frame
from rosesql.rules.analysis.phrases import Phrase
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.evidence.choices import Choice, Clause, field, option
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.texts import equals
from rosesql.state.query import Comparison, Expression, Field, Value
from rosesql.state.tree import aggregates, find

_OPENS_THE_PART = frozenset(
    "is are was were came come comes did does do have has had went go goes got ended end that "
    "which who whose with from carry carried".split()
)
_SHARED_LETTERS = 5


def read_rate_names(reading: Reading) -> None:
    """ "The cancellation rate" is that of a status which is stored as cancelled."""
    for cue in reading.free_cues("rate"):
        for word in reading.links.before(cue, 1):
            if word.end == cue.start and not any(c.mention is word for c in reading.choices):
                tables = [
                    t
                    for t in reading.catalog.tables
                    if not t.is_view and (t.name in reading.tables or not reading.is_linked)
                ]
                columns = [*(c for table in tables for c in table.columns), *reading.beyond()]
                conditions = (_condition(reading, c, stem(word.noun)) for c in columns)
                reading.offer(Clause.FILTER, word, [option(c) for c in conditions if c][:1])


def read_presence(reading: Reading) -> None:
    """ "What share have a discount?" is of those where it is above 0, or given at all."""
    links = reading.links
    for name in reading.free_names() if links.cues("share") else ():
        is_bare = (
            links.word_before(name) in ("a", "an", "any")
            and not links.after(name, 1)[: links.clause_end(name.start) > name.end]
        )
        for column in reading.focus.columns(name)[:1] if is_bare else ():
            above = Comparison(field(column), ">", (Value(0),))
            given = Comparison(field(column), "is not", (Value(None),))
            reading.offer(
                Clause.FILTER, name, [option(above if column.part is Part.MEASURE else given)]
            )


def read_done(reading: Reading) -> None:
    """ "Shipped orders" and "orders that have shipped" are those with that date."""
    links = reading.links
    for name in (name for name in reading.free_names() if name.is_verb and not name.tables):
        describes = any(
            links.touch(name, m) and reading.focus.table(m) for m in links.after(name, 1)
        )
        is_a_clause = links.question.folded(name.start - 2, name.start) in (
            "that have",
            "that were",
        )
        is_a_clause = is_a_clause or (
            bool(links.cues("share")) and links.word_before(name) in ("have", "has")
        )
        ends = describes or (is_a_clause and links.clause_end(name.start) == name.end)
        for column in reading.focus.columns(name)[:1] if ends else ():
            if column.holds is Holds.DATE and reading.knowledge.values.may_be_null(column):
                done = Comparison(field(column), "is not", (Value(None),))
                reading.offer(Clause.FILTER, name, [option(done)])


def _condition(reading: Reading, column: Column, root: str) -> Expression | None:
    def is_alike(other: str) -> bool:
        return stem(other) == root or (len(root) >= _SHARED_LETTERS and other.startswith(root[:6]))

    values = reading.knowledge.values
    if any(map(is_alike, words(column.name))):
        if flag := values.flag(column):
            return Comparison(field(column), "=", (Value(flag[True]),))
        if column.holds is Holds.DATE and values.may_be_null(column):
            return Comparison(field(column), "is not", (Value(None),))
    stored = values.of(column) if column.part is Part.CATEGORY else []
    alike = [value for value in stored if isinstance(value, str) and is_alike(value.lower())]
    return equals(field(column), alike) if alike else None


def numerator(reading: Reading, wishes: Wishes, earlier: Frame) -> list[Choice]:
    """The question's conditions that pick the part, and not the whole."""
    links, cues = reading.links, reading.links.cues("share", "rate")
    if not cues:
        return []
    filters = (choice for choice in reading.choices if choice.clause is Clause.FILTER)
    choices = [choice for choice in filters if not aggregates(choice.options[0].meant)]
    if choices[1:] or earlier.filters:
        choices = [choice for choice in choices if not _only_says_it_is_done(choice, links)]
    undated = [choice for choice in choices if not is_dated(choice.options[0].meant[0], reading)]
    cue = next((c for c in cues if c.means("rate")), cues[0])
    before = [c for c in undated if c.mention.start < cue.start < links.clause_end(c.mention.start)]
    if cue.means("rate"):
        return [choice for choice in before if choice.mention.end == cue.start]
    if links.word_before(cue) == "s" and before:
        return before[-1:]
    has_whole = links.question.folded(cue.end) == "of"
    if not has_whole and (earlier.share is not None or links.word_before(cue) == "in"):
        return []
    if before and (has_whole or not wishes.dimensions):
        return before
    predicate = _predicate(cue, links)
    if wishes.dimensions and "each" in links.question.folded(predicate.start, predicate.start + 3):
        return []
    if said := [c for c in choices if c.mention.end - 1 in predicate]:
        return [c for c in said if c in undated] or ([] if wishes.dimensions else said)
    is_of_the_last = earlier.figures and "as" in links.question.folded(0, cue.start).split()
    first = [choice for choice in undated if choice.mention.start > cue.start][:1]
    return [] if is_of_the_last or (wishes.dimensions and not _describes(first, reading)) else first


def _only_says_it_is_done(choice: Choice, links: Links) -> bool:
    condition, word = choice.options[0].meant[0], choice.mention
    is_the_predicate = (
        word is links.mentions[-1] and links.question.folded(word.start - 2) != "that"
    )
    is_there = isinstance(condition, Comparison) and condition.operator == "is not"
    return word.is_verb and is_there and not is_the_predicate


def _predicate(cue: Cue, links: Links) -> range:
    """The words from the verb on, in "what share of orders were late"."""
    end = links.clause_end(cue.end)
    said = ((index, links.question.folded(index)) for index in range(cue.end + 2, end))
    verbs = (index for index, word in said if word in _OPENS_THE_PART or word.endswith("ed"))
    return range(next(verbs, end), end)


def _describes(choices: list[Choice], reading: Reading) -> bool:
    """As in "the percentage of late orders"."""
    following = (reading.links.next_of(Name, choice.mention) for choice in choices)
    return any(
        name and name.start == c.mention.end and reading.focus.table(name)
        for c, name in zip(choices, following, strict=True)
    )


def is_dated(condition: object, reading: Reading) -> bool:
    fields = find(Field, condition) if isinstance(condition, Expression) else []
    is_against_a_day = isinstance(condition, Expression) and any(
        v.value is not None for v in find(Value, condition)
    )
    return is_against_a_day and all(
        (c := reading.column_of(f)) and c.part is Part.TIME for f in fields
    )


def with_percentage(
    frame: Frame, reading: Reading, has_new_part: bool, new: list[Expression]
) -> Frame:
    """`new` are the filters that this question gave."""
    links, cues = reading.links, reading.free_cues("share", "rate")
    if not cues:
        return frame
    carried = [c for c in frame.filters if c not in new and not aggregates(c)]
    undated = [c for c in carried if not is_dated(c, reading)]
    of_more = bool(links.cues("all", "that_period", "each")) and frame.dimensions == (frame.series,)
    if has_new_part or (frame.part and set(find(Field, frame.part)).isdisjoint(frame.keys)):
        frame = replace(frame, share=None)
    elif cues[0].means("rate"):
        return frame
    elif frame.dimensions and not (undated and of_more):
        frame = replace(frame, part=(), share=_within(frame, reading))
    elif part := tuple(undated or carried):
        frame = replace(frame, part=part, filters=tuple(c for c in frame.filters if c not in part))
    else:
        return frame
    reading.use(*cues)
    return frame


def _within(frame: Frame, reading: Reading) -> tuple[Expression, ...]:
    """ "Of its region's total", "within each year"."""
    links = reading.links
    if len(frame.dimensions) < 2:
        return ()
    start = links.cues("share")[0].end
    for mention in (
        m
        for m in links.mentions
        if m.start >= start or links.question.folded(m.start - 2) == "within"
    ):
        near = links.question.folded(mention.start - 2, mention.start).split()
        is_whole = not {"within", "its", "their", "that"}.isdisjoint(near) or links.question.folded(
            mention.end
        ) in ("s", "total")
        is_period = isinstance(mention, Phrase) and bool(mention.unit)
        is_whole = is_whole or (isinstance(mention, Phrase) and mention.means("that_period"))
        for each in frame.dimensions if is_whole else ():
            fields = find(Field, each.keys)
            names_it = isinstance(mention, Name) and any(
                f.source in mention.tables or any(field(c) == f for c in mention.columns)
                for f in fields
            )
            if names_it or (is_period and each.is_time):
                reading.use(mention)
                return each.keys
    return frame.series.keys if frame.series else ()
