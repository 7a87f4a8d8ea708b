"""The columns and rows that the result shows."""

from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.lexicon import HEADS, PLACES
from rosesql.linking.mentions import Loose, Name, Number, Text
from rosesql.linking.names import STRONG
from rosesql.linking.request import BEFORE_A_NOUN
from rosesql.rules.evidence.choices import Clause, Option, option
from rosesql.rules.evidence.reading import Reading, holds_people, names_people
from rosesql.state.columns import count_of, field
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Nested,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import find, rewrite, sources_used

_WEAK = 0.7
_INVERTING = frozenset("is are was were do does did can s".split())
_HAVING = frozenset("have has had with".split())


def could_name_a_column(reading: Reading, loose: Loose) -> bool:
    """An unlinked word where a noun belongs may be a synonym that only the model knows."""
    links = reading.links
    following = next(iter(links.after(loose)), None)
    modifies = isinstance(following, Name | Loose | Text) and following.start == loose.end
    listed = "," in links.question.words[loose.start].gap and bool(links.before(loose))
    preceded = listed or links.word_before(loose) in BEFORE_A_NOUN
    continues = any(
        m.end == loose.start and not isinstance(m, Name) for m in links.before(loose, 1)
    )
    is_noun = (preceded or continues) and not modifies and not loose.text.lower().endswith("ed")
    return is_noun and links.is_requested(loose) and not _is_an_owner(reading, loose)


def coordinated(reading: Reading, first: Name | None) -> list[Name]:
    """ "Age and weight"."""
    links, names = reading.links, [first] if first else []
    for later in links.after(first) if first else ():
        between = links.words_between(names[-1], later)
        listed = between == ["and"] or (
            not between and "," in links.question.words[later.start].gap
        )
        opens_a_clause = links.question.folded(later.end) in ("is", "are")
        if not isinstance(later, Name) or not listed or opens_a_clause:
            break
        names.append(later)
    return names


def read_columns(reading: Reading) -> None:
    links = reading.links
    names = [name for name in reading.free_names() if reading.focus.columns(name)]
    names = [n for n in names if not (reading.base and links.cue_before(n, "remove"))]
    tested = _tested(reading)
    for name in names:
        is_a_deed = name.is_verb and any(field(c) in tested for c in reading.focus.columns(name))
        if is_a_deed or _names_a_link(reading, name):
            reading.use(name)
        elif _is_wanted(reading, name):
            unsure = name.score < _WEAK and links.word_before(name) not in BEFORE_A_NOUN
            weak_verb = name.is_verb and name.score < STRONG
            reading.offer(Clause.SHOW, name, _options(reading, name), not (unsure or weak_verb))
    for cue in (cue for cue in reading.free_cues("first", "last") if links.after(cue)):
        if len(labels := reading.catalog[reading.subject].labels) > 1:
            reading.offer(Clause.SHOW, cue, [option(field(labels[cue.means("last")]))])
    for cue in reading.free_cues("adjective"):
        if links.word_before(cue) in ("how", "many", "much"):
            measured = reading.measured_by([replace(scale, part=None) for scale in cue.scales])
            reading.offer(Clause.SHOW, cue, (option(field(column)) for column, _ in measured))
    _read_question_words(reading)
    for name in names:
        if name not in reading.used:
            _read_description(reading, name)


def read_entities(reading: Reading) -> None:
    """Rows that are asked for as a whole, and words that link to nothing."""
    links = reading.links
    for loose in links.all(Loose):
        if loose not in reading.used and could_name_a_column(reading, loose):
            named = {o.written for c in reading.choices for o in c.options}
            others = [o for c in reading.columns() if (o := option(field(c))).written not in named]
            reading.offer(Clause.SHOW, loose, others, required=False, assumed=True)
    shows = _shows_something(reading)
    for cue in reading.free_cues("everything"):
        if not shows and links.is_requested(cue):
            shows = reading.offer(Clause.SHOW, cue, [option(Star(reading.subject))])
    for name in reading.free_names():
        table = reading.focus.table(name)
        if table and (_is_asked_for(reading, name, shows) or _lacks_its_name(reading, name, table)):
            whole = not shows and not links.cues("which", "who") and not reading.groups
            shows = reading.offer(Clause.SHOW, name, identifying(reading, table, whole))


def identifying(reading: Reading, table: str, may_be_whole: bool) -> list[Option]:
    """A table that is simply asked for is shown whole. Rows that were picked out go by name."""
    rows = reading.catalog[table]
    # A row that only adds columns to another goes by that one's name.
    key = reading.catalog.key_from(rows.identity[0]) if len(rows.identity) == 1 else None
    borrowed = reading.catalog[key.target].labels if key and reading.links.cues("who") else ()
    known_by = [field(column) for column in rows.labels or borrowed or rows.identity]
    is_plain = not reading.choices and len(reading.links.all(Name)) == 1
    is_plain = not reading.base and (
        is_plain
        or (
            reading.links.question.folded(0) == "show"
            and not reading.links.cues("high", "low", "superlative")
        )
    )
    if not known_by or (may_be_whole and (is_plain or not rows.labels)):
        return [option(Star(table))]
    return [option(*known_by)]


def same_of(reading: Reading, table: str) -> list[Expression]:
    """What the earlier turn showed, of another table: "and the teachers?"."""
    if not reading.base:
        return []
    if reading.base.shown == (Shown(count_of(reading.base_subject or "")),):
        return [count_of(table)]
    earlier = find(Field, reading.base.shown)
    if not earlier or not all(reading.catalog[table].column(f.column) for f in earlier):
        return []
    return [
        rewrite(item.expression, lambda n: Field(table, n.column) if isinstance(n, Field) else n)
        for item in reading.base.shown
    ]


def _shows_something(reading: Reading) -> bool:
    return any(choice.clause is Clause.SHOW and choice.required for choice in reading.choices)


def _tested(reading: Reading) -> list[Field]:
    conditions = (c.options[0].meant for c in reading.choices if c.clause is Clause.FILTER)
    return [found for meant in conditions for found in find(Field, meant)]


def _names_a_link(reading: Reading, name: Name) -> bool:
    """In "the name of Ann's mother", the mother is shown by name anyway."""
    later = next((m for m in reading.links.after(name, 2) if isinstance(m, Name)), None)
    if name.noun != "name" or not later or "of" not in reading.links.words_between(name, later):
        return False
    return any(_by_name(reading, later, column) for column in reading.focus.columns(later))


def _is_wanted(reading: Reading, name: Name) -> bool:
    links = reading.links
    if links.cue_before(name, "each"):
        return True
    before = links.word_before(name)
    points_back = before in ("this", "these", "those") or (before == "that" and reading.base)
    if points_back and _shows_something(reading):
        return False
    return links.is_requested(name) and not _is_an_owner(reading, name)


def _is_an_owner(reading: Reading, mention: Name | Loose) -> bool:
    """The city in "the population of the city"."""
    links = reading.links
    earlier = [m for m in links.before(mention, 3) if isinstance(m, Name)][:1]
    return any(
        links.words_between(name, mention)[:1] == ["of"]
        and "and" not in links.words_between(name, mention)
        and name in reading.used
        and not _names_a_link(reading, name)
        for name in earlier
    )


def _read_description(reading: Reading, name: Name) -> None:
    """A column that is named outside the request: "customers who have a fax"."""
    before = reading.links.question.folded(name.start - 2, name.start).split()
    values = reading.knowledge.values
    gaps = [column for column in reading.focus.columns(name) if values.may_be_null(column)]
    if gaps and _HAVING & set(before) and before[-1] in ("a", "an", "any"):
        present = (option(Comparison(field(c), "is not", (Value(None),))) for c in gaps)
        reading.offer(Clause.FILTER, name, present)
    elif not _shows_something(reading) and not any(map(reading.focus.table, reading.free_names())):
        reading.offer(Clause.SHOW, name, _options(reading, name), required=not reading.base)


def _by_name(reading: Reading, name: Name, column: Column) -> Option | None:
    """ "Her manager" is a person, and not the number in `manager_id`."""
    key, last = reading.catalog.key_from(column), words(column.name)[-1:]
    if not key or last != ("id",) or "id" in name.text.lower() or name.noun in HEADS:
        return None
    labels = reading.catalog[key.target].labels
    if key.target != key.table:
        return option(*map(field, labels), written=field(column)) if labels else None
    other = "_".join(words(column.name)[:-1]) or "other"
    same = Comparison(Field(other, key.target_columns[0]), "=", (field(column),))
    rows = (Source(other, key.target),)
    names = [Nested(Block((Shown(Field(other, c.name)),), rows, (same,))) for c in labels]
    return option(*names, written=field(column)) if names else None


def _options(reading: Reading, name: Name) -> list[Option]:
    columns = reading.focus.columns(name)
    options = [_by_name(reading, name, column) or option(field(column)) for column in columns]
    if name.text.lower() in ("name", "names"):
        # A person's name is both of its columns.
        labels = (reading.catalog[column.table].labels for column in columns)
        whole = [option(*map(field, both)) for both in labels if len(both) > 1]
        options = whole or options
    if (reading.varies or reading.links.cues("also")) and reading.base and not reading.groups:
        # After "the average age", "and the weight?" is an average too.
        earlier = find(Aggregate, reading.base.shown)
        functions = dict.fromkeys(a.function for a in earlier if a.function != "count")
        measures = [field(c) for c in columns if c.part is Part.MEASURE and functions]
        return [option(*(Aggregate(f, m) for f in functions)) for m in measures] or options
    return options


def _lacks_its_name(reading: Reading, name: Name, table: str) -> bool:
    """A figure "for each county" says nothing without the county."""
    rows = reading.catalog[table]
    shown = [c.options[0].meant for c in reading.choices if c.clause is Clause.SHOW]
    fields = [f for meant in shown for f in find(Field, meant)]
    is_known = any(field(column) in fields for column in (*rows.labels, *rows.identity))
    is_each = reading.links.word_before(name) == "each" and not reading.links.cues("also")
    is_each = is_each and reading.links.mentions[-1] is name and not reading.groups
    return is_each and len(fields) == 1 and bool(rows.labels) and not is_known


def _is_asked_for(reading: Reading, name: Name, shows: bool) -> bool:
    links = reading.links
    if not links.is_requested(name):
        return False
    if (
        reading.base
        and links.cues("narrow")
        and links.cue_before(name, "pointer", "pronoun", reach=3)
    ):
        return False  # "Just those at depot 4".
    others = [other for other in links.all(Name) if other is not name]
    earlier = links.before(name)
    leads = not any(isinstance(mention, Name | Number) for mention in earlier)
    listed = "and" in links.question.folded(name.end, name.end + 1).split()
    wanted = [choice.mention for choice in reading.choices if choice.clause is Clause.SHOW]
    owns = any(reading.focus.owner(other) is name and other in wanted for other in others)
    if shows:
        after_and = "and" in links.question.folded(name.start - 2, name.start).split()
        adds = any(links.word_before(cue) in ("and", "with") for cue in links.cues("possessive"))
        is_which = bool(links.cue_before(name, "which")) and not reading.groups and not owns
        in_one_sentence = links.after(name)[-1:] == list(links.mentions[-1:])
        return (
            (leads and (listed or adds))
            or (after_and and not owns)
            or (is_which and in_one_sentence)
        )
    if owns or any(isinstance(m, Name) and m not in reading.used for m in earlier):
        return False
    if not reading.base:
        return True
    if links.is_fragment and any(isinstance(m, Text) and m.end == name.start for m in earlier):
        return False  # "Only the Travel category".
    narrows = any(choice.clause is not Clause.SHOW for choice in reading.choices)
    edits = reading.varies or links.cues("narrow", "sort", "not", "also")
    table = reading.focus.table(name)
    if reading.varies and (table := reading.focus.table(name)) and same_of(reading, table):
        return False
    is_in_view = table in sources_used(reading.base.shown)
    if links.cue_before(name, "pointer") or (edits and narrows and is_in_view):
        return False
    return table == reading.subject or not (reading.varies or links.cues("pronoun", "which"))


def _read_question_words(reading: Reading) -> None:
    links = reading.links
    for cue in reading.free_cues("who", "when", "where"):
        describes = any(isinstance(mention, Name | Text) for mention in links.before(cue))
        # "Only where the capacity is over 100" asks for no place.
        is_a_clause = cue.means("where") and links.question.folded(cue.end) not in _INVERTING
        describes = describes or (is_a_clause and bool(reading.choices and reading.base))
        if describes or links.cue_before(cue, "pointer", "pronoun") or _shows_something(reading):
            continue
        # "Who directed it?" and "when was it opened?" hint at their column.
        hinted = [
            (name, column)
            for name in links.all(Name)
            if name not in reading.used or name.is_verb or name.score < STRONG
            for column in name.columns
            if column.table in reading.tables and not reading.focus.table(name)
        ]
        if cue.means("when"):
            # A date in some other table is not the date of a deed that nothing here records.
            times = reading.columns(Part.TIME) if links.all(Loose) else reading.nearby(Part.TIME)
            columns = [c for _, c in hinted if c.part is Part.TIME] or times
        elif cue.means("where"):
            columns = [
                c for c in reading.columns() if has_word(c, PLACES) and c.part is not Part.KEY
            ]
        else:
            tested = _tested(reading)
            people = [c for c in reading.columns() if holds_people(c) and field(c) not in tested]
            columns = [
                c
                for n, c in hinted
                if c.holds is Holds.TEXT and n.score < STRONG and field(c) not in tested
            ]
            named = any(
                reading.focus.table(name) == reading.subject for name in reading.free_names()
            )
            columns = columns or (
                [] if named or names_people(reading.catalog[reading.subject]) else people
            )
        options = [option(field(column)) for column in columns]
        if cue.means("who") and reading.subject not in map(
            reading.focus.table, reading.free_names()
        ):
            options = options or identifying(reading, reading.subject, False)
        if options:
            reading.choices = [c for c in reading.choices if c.clause is not Clause.SHOW]
            reading.offer(Clause.SHOW, cue, options)
            reading.use(*(name for name, column in hinted if column in columns))
