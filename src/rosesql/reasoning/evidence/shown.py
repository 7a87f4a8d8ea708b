"""What the result shows, and what it is grouped by."""

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, Part
from rosesql.reasoning.evidence.choices import Clause, Option, count_of, field, option
from rosesql.reasoning.evidence.reading import Reading
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.reasoning.linking.names import STRONG
from rosesql.state.query import Aggregate, Expression, Field, Function, Star
from rosesql.state.tree import aggregates, find

_BEFORE_A_NOUN = frozenset(
    "the their its his her and s what which of all many much each per".split()
)
_WEAK = 0.7
_PLACES = frozenset("location address city country state street region place town".split())


def could_name_a_column(reading: Reading, loose: Loose) -> bool:
    """An unlinked word where a noun belongs may be a synonym that only the model knows."""
    links = reading.links
    following = next(iter(links.after(loose)), None)
    modifies = isinstance(following, Name | Loose | Text) and following.start == loose.end
    preceded = (
        links.word_before(loose) in _BEFORE_A_NOUN or "," in links.question.words[loose.start].gap
    )
    after_loose = any(
        isinstance(m, Loose | Cue) and m.end == loose.start for m in links.before(loose, 1)
    )
    return (preceded or after_loose) and not modifies and not loose.text.lower().endswith("ed")


def read_groups(reading: Reading) -> None:
    links = reading.links
    summarises = links.cues("count", "sum", "average", "how_much") or any(
        aggregates(choice.options[0].meant) for choice in reading.choices
    )
    if not summarises and not (reading.base and aggregates(reading.base.shown)):
        return
    for cue in reading.free_cues("each", "by"):
        name = links.next_of(Name, cue, "distinct", "possessive", "pointer")
        if cue.means("by") and name and (name in reading.used or _has_value(reading, name)):
            continue
        for name in _coordinated(reading, name):
            owned = next((m for m in links.after(name, 1) if m.start == name.end), None)
            if (
                reading.focus.table(name)
                and isinstance(owned, Name)
                and reading.focus.columns(owned)
            ):
                name = owned
            _group_by(reading, name)
            reading.use(cue)


def read_aggregates(reading: Reading) -> None:
    for cue in reading.free_cues("count", "sum", "average", "how_much"):
        target = _target(reading, cue)
        if cue.means("count") or (
            cue.means("sum") and reading.focus.table(target) and not _owned(reading, target)
        ):
            _read_count(reading, cue, target)
        else:
            _read_figure(reading, cue, target)


def read_columns(reading: Reading) -> None:
    links = reading.links
    for name in reading.free_names():
        if links.cue_before(name, "remove", reach=2) and reading.base:
            continue
        options = [option(field(column)) for column in reading.focus.columns(name)]
        if singular(name.text.lower()) in ("name", "full name"):
            options = _whole_names(reading, name) or options
        if reading.varies and reading.base and not reading.groups:
            options = _aggregated_as_before(reading, name) + options
        is_verb = name.text.lower().endswith(("ed", "ing")) and name.score < STRONG
        sure = name.score >= _WEAK or links.word_before(name) in _BEFORE_A_NOUN
        modifies = any(m.start == name.end and isinstance(m, Name) for m in links.after(name, 1))
        required = sure and not is_verb and (name.score >= STRONG or not modifies)
        reading.offer(Clause.SHOW, name, options, required)
    for cue in reading.free_cues("first", "last"):
        label = reading.catalog[reading.subject].labels[0 if cue.means("first") else -1 :][:1]
        reading.offer(Clause.SHOW, cue, (option(field(column)) for column in label))
    for cue in reading.free_cues("adjective"):
        if links.word_before(cue) == "how":
            reading.offer(
                Clause.SHOW, cue, (option(field(c)) for c, _ in reading.measured_by(cue.scales))
            )
    _read_question_words(reading)


def read_entities(reading: Reading) -> None:
    """Rows that are asked for as a whole, and words that link to nothing."""
    links = reading.links
    for loose in links.all(Loose):
        if loose not in reading.used and could_name_a_column(reading, loose):
            named = {o.written for c in reading.choices for o in c.options}
            others = [o for c in reading.columns() if (o := option(field(c))).written not in named]
            reading.offer(Clause.SHOW, loose, others, required=False, assumed=True)
    shows = any(c.clause is Clause.SHOW and c.required for c in reading.choices)
    for cue in reading.free_cues("everything"):
        if not shows:
            shows = reading.offer(Clause.SHOW, cue, [option(Star(reading.subject))])
    for name in reading.free_names():
        table = reading.focus.table(name)
        if table and _is_asked_for(reading, name, shows):
            whole = not shows and not links.cue_before(name, "which") and not reading.groups
            reading.offer(Clause.SHOW, name, identifying(reading, table, whole))


def identifying(reading: Reading, table: str, may_be_whole: bool) -> list[Option]:
    """How to show a row to a person: by its name, if it has one."""
    rows = reading.catalog[table]
    known_by = [field(column) for column in rows.labels or rows.identity]
    whole = [option(Star(table))] if may_be_whole or not known_by else []
    named = [option(*known_by)] if known_by else []
    return named + whole if rows.labels else whole + named


def _is_asked_for(reading: Reading, name: Name, shows: bool) -> bool:
    links = reading.links
    if any(reading.focus.owner(other) is name for other in links.all(Name) if other is not name):
        return False
    earlier = links.before(name)
    if not shows:
        return (
            not any(isinstance(m, Name) and m not in reading.used for m in earlier)
            and not (
                reading.base
                and (
                    links.cue_before(name, "pointer")
                    or (name is not links.all(Name)[0]
                    and reading.varies)
                )
            )
            and (
                reading.focus.table(name) == reading.subject
                or not reading.base
                or not links.cues("pronoun", "which")
            )
        )
    listed = links.word_before(name) == "and" or links.question.folded(
        name.start - 2, name.start
    ) in ("and the", "and their", "and its")
    leads = not any(isinstance(m, Name | Text | Number) for m in earlier) and links.question.folded(
        name.end
    ) in ("and", "along")
    return listed or leads or bool(links.cue_before(name, "which") and not reading.groups)


def _read_question_words(reading: Reading) -> None:
    links = reading.links
    for cue in reading.free_cues("who", "when", "where"):
        asks = not any(
            isinstance(m, Name | Text) for m in links.before(cue)
        ) and not links.cue_before(cue, "pointer", "pronoun")
        if not asks or any(c.clause is Clause.SHOW and c.required for c in reading.choices):
            continue
        if cue.means("when"):
            named = [o for c in reading.choices if c.clause is Clause.SHOW for o in c.options]
            timed = [
                o for o in named if (c := reading.column_of(_expression(o))) and c.part is Part.TIME
            ]
            reading.offer(
                Clause.SHOW, cue, timed or (option(field(c)) for c in reading.nearby(Part.TIME))
            )
        elif cue.means("where"):
            places = [
                c
                for c in reading.columns()
                if _PLACES & set(words(c.name)) and c.part is not Part.KEY
            ]
            reading.offer(Clause.SHOW, cue, (option(field(c)) for c in places))
        elif not any(reading.focus.table(name) == reading.subject for name in reading.free_names()):
            reading.offer(Clause.SHOW, cue, identifying(reading, reading.subject, False))


def _expression(shown: Option) -> Expression | None:
    return shown.written if isinstance(shown.written, Expression) else None


def _whole_names(reading: Reading, name: Name) -> list[Option]:
    """A person's name is both of its columns."""
    owner = reading.focus.table(reading.focus.owner(name))
    tables = [owner] if owner else list(dict.fromkeys(c.table for c in reading.focus.columns(name)))
    if any(len(reading.catalog[table].labels) > 1 for table in tables) or (
        owner and owner not in {c.table for c in name.columns}
    ):
        return [
            option(*map(field, labels))
            for table in tables
            if (labels := reading.catalog[table].labels)
        ]
    return []


def _aggregated_as_before(reading: Reading, name: Name) -> list[Option]:
    """After "the average age", "and the weight?" is an average too."""
    earlier = find(Aggregate, reading.base.shown) if reading.base else []
    functions = dict.fromkeys(a.function for a in earlier if a.function != "count")
    measures = [field(c) for c in reading.focus.columns(name) if c.part is Part.MEASURE]
    return [option(*(Aggregate(f, m) for f in functions)) for m in measures if functions]


def _group_by(reading: Reading, name: Name) -> None:
    if table := reading.focus.table(name):
        rows = reading.catalog[table]
        reading.groups += map(field, rows.identity or rows.labels)
        others = (other for other in reading.free_names() if other is not name)
        described = any(
            c.table == table
            and not reading.links.cue_before(
                other, "count", "sum", "average", "high", "low", reach=2
            )
            for other in others
            for c in reading.focus.columns(other)[:1]
        )
        if not described:
            reading.offer(Clause.SHOW, name, identifying(reading, table, False))
        reading.use(name)
    elif columns := reading.focus.columns(name):
        reading.groups += [field(columns[0])] if len(columns) == 1 else []
        reading.offer(Clause.SHOW, name, (option(field(column)) for column in columns))


def _coordinated(reading: Reading, first: Name | None) -> list[Name]:
    """ "Age and weight"."""
    names = [first] if first else []
    for later in reading.links.after(first) if first else ():
        between = reading.links.words_between(names[-1], later)
        listed = between == ["and"] or (
            not between and "," in reading.links.question.words[later.start].gap
        )
        if (
            not isinstance(later, Name)
            or not listed
            or reading.links.question.folded(later.end) in ("is", "are")
        ):
            break
        names.append(later)
    return names


def _has_value(reading: Reading, name: Name) -> bool:
    return any(
        isinstance(m, Text | Number) and m.start <= name.end + 1
        for m in reading.links.after(name, 1)
    )


def _owned(reading: Reading, name: Mention | None) -> Name | None:
    """The column in "customer cities"."""
    following = reading.links.after(name, 1) if name and reading.focus.table(name) else []
    owned = [
        m for m in following if isinstance(m, Name) and name and reading.focus.owner(m) is name
    ]
    return (
        owned[0]
        if owned and reading.focus.columns(owned[0]) and owned[0] not in reading.used
        else None
    )


def _target(reading: Reading, cue: Cue) -> Name | Loose | None:
    """What is counted or summed: the next name, past any words that describe it."""
    links, loose = reading.links, None
    previous: Mention = cue
    for later in links.after(cue):
        if {"is", "are", "were", "was", "do", "does", "did", "in", "for", "have", "has"} & set(
            links.words_between(previous, later)
        ):
            break
        previous = later
        if isinstance(later, Name) and not (later in reading.used and links.next_of(Name, later)):
            return _owned(reading, later) or later
        if isinstance(later, Loose):
            loose = later
        elif (isinstance(later, Cue) and later.means("each", "by", "pronoun", "not", "who")) or (isinstance(later, Number | Period) and later not in reading.used):
            break
    before = next(iter(links.before(cue)), None)
    trailing = isinstance(before, Name) and before.end == cue.start and before not in reading.used
    return loose or (before if trailing and isinstance(before, Name) else None)


def _read_count(reading: Reading, cue: Cue, target: Name | Loose | None) -> None:
    columns = reading.focus.columns(target)
    distinct = bool(target and reading.links.cue_before(target, "distinct", reach=2))
    if table := reading.focus.table(target):
        figures: list[Expression] = [count_of(table)]
    elif columns:
        figures = [figure for column in columns for figure in _counts(column, distinct)]
    else:
        figures = _count_of_earlier_rows(reading) if not isinstance(target, Loose) else []
        figures = figures or [
            count_of(reading.subject) if not reading.groups else reading.implied_count()
        ]
    if isinstance(target, Loose):
        figures += [
            f
            for c in reading.columns(Part.CATEGORY, Part.MEASURE)
            for f in _counts(c, distinct)[:1]
        ]
    if reading.offer(
        Clause.SHOW,
        cue if not isinstance(target, Loose) else target,
        map(option, figures),
        assumed=isinstance(target, Loose),
    ):
        reading.use(cue, target)


def _counts(column: Column, distinct: bool) -> list[Expression]:
    different = Aggregate("count", field(column), distinct=True)
    if column.part is Part.MEASURE and not distinct:
        return [Aggregate("sum", field(column)), field(column), different]
    return [count_of(column.table) if column.part is Part.LABEL and not distinct else different]


def _count_of_earlier_rows(reading: Reading) -> list[Expression]:
    base = reading.base
    if not base or reading.groups:
        return []
    per_group = reading.links.cues("each") or base.limit == 1 or reading.links.cues("also")
    if per_group:
        return [a for a in reading.earlier_aggregates() if a.function == "count"][:1] or [
            reading.implied_count()
        ]
    shown = [item.expression for item in base.shown]
    if len(shown) == 1 and isinstance(shown[0], Aggregate) and shown[0].function == "count":
        return shown
    listed = base.groups or (shown if base.distinct or reading.links.cues("distinct") else ())
    if len(listed) == 1 and isinstance(listed[0], Field):
        return [Aggregate("count", listed[0], distinct=True)]
    return []


def _read_figure(reading: Reading, cue: Cue, target: Name | Loose | None) -> None:
    function: Function = "avg" if cue.means("average") else "sum"
    names = _coordinated(reading, target) if isinstance(target, Name) else []
    measured = {n: [c for c in reading.focus.columns(n) if c.is_numeric] for n in names}
    if not any(measured.values()):
        if cue.means("sum") and any(other is not cue for other in reading.links.cues("count")):
            reading.use(cue)
            return
        later = [
            n
            for n in reading.free_names()
            if any(c.part is Part.MEASURE for c in reading.focus.columns(n))
        ]
        measured = {n: reading.focus.columns(n) for n in later[:1]}
    for name, columns in measured.items():
        figures: list[Expression] = [Aggregate(function, field(column)) for column in columns]
        figures += map(field, columns) if cue.means("how_much") else ()
        if reading.offer(Clause.SHOW, name, map(option, figures)):
            reading.use(cue)
    if cue not in reading.used:
        earlier = (
            [reading.column_of(f) for f in find(Field, reading.base.shown)] if reading.base else []
        )
        known = [
            c for c in earlier if c and c.part is Part.MEASURE and not isinstance(target, Loose)
        ]
        figures = [Aggregate(function, field(c)) for c in known or reading.nearby(Part.MEASURE)]
        figures += [count_of(reading.subject)] if cue.means("sum") and not known else []
        if reading.offer(
            Clause.SHOW,
            target if isinstance(target, Loose) else cue,
            map(option, figures),
            assumed=not known,
        ):
            reading.use(cue)
