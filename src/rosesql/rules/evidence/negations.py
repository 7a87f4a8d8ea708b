"""What "not", "without" and "never" apply to."""

from dataclasses import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Loose, Name
from rosesql.linking.words import stem
from rosesql.rules.evidence.choices import Choice, Clause, Option, option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.lift_expressions import NEGATED
from rosesql.state.query import (
    AnyOf,
    Block,
    Comparison,
    Expression,
    Field,
    Negation,
    Nested,
    Operator,
    Shown,
    Source,
    Value,
)
from rosesql.state.tree import aggregates, find

_OPPOSITES: dict[Operator, Operator] = {"=": "!=", "<": ">=", ">": "<=", **NEGATED}
_OPPOSITES |= {negative: positive for positive, negative in _OPPOSITES.items()}


def read_negations(reading: Reading) -> None:
    for cue in reading.free_cues("not", "rest", "remove"):
        scope = []
        for mention in reading.links.after(cue):
            if isinstance(mention, Cue) and mention.means("not"):
                break
            scope.append(mention)
        choices = [c for c in reading.choices if c.clause is Clause.FILTER and c.mention in scope]
        names = [m for m in scope if isinstance(m, Name)]
        said = reading.links.question
        ends_first = choices and "," in said.written(cue.start, choices[0].mention.end)
        if cue.means("remove") and (not choices or ends_first):
            continue
        if _exclude_groups(reading, cue, names, choices) or _exclude_partners(
            reading, cue, names, choices
        ):
            continue
        if choices:
            _negate_values(reading, cue, choices)
        elif not _require_missing(reading, cue, names):
            _negate_earlier_turn(reading, cue)


def read_absences(reading: Reading) -> None:
    """ "Unrated films" have no rating."""
    graph = reading.knowledge.graph
    for loose in reading.links.all(Loose):
        if loose in reading.used or not (loose.is_verb and loose.noun.startswith("un")):
            continue
        root = stem(loose.noun.removeprefix("un"))
        near = (step.end for step in graph.steps_from(reading.subject))
        absent = (has_no_partner(reading, t) for t in near if root in map(stem, words(t)))
        reading.offer(Clause.FILTER, loose, (option(each) for each in absent if each))


def opposite(condition: Expression) -> Expression:
    if isinstance(condition, Comparison):
        return Comparison(condition.left, _OPPOSITES[condition.operator], condition.right)
    return condition.condition if isinstance(condition, Negation) else Negation(condition)


def has_no_partner(
    reading: Reading, table: str, conditions: tuple[Expression, ...] = ()
) -> Expression | None:
    """Rows of the subject that meet no row of `table` under these conditions."""
    steps = reading.knowledge.graph.path([reading.subject], table)
    if not steps:
        return None
    own, other = steps[0].pairs[0]
    tables = dict.fromkeys([steps[0].end, table, *(f.source for f in find(Field, conditions))])
    sources = tuple(Source(name, name) for name in tables)
    partners = Block((Shown(Field(steps[0].end, other)),), sources, conditions)
    key = Field(reading.subject, own)
    absent = Comparison(key, "not in", (Nested(partners),))
    column = reading.column_of(key)
    if steps[0].upward and column and reading.knowledge.values.may_be_null(column):
        return AnyOf((Comparison(key, "is", (Value(None),)), absent))
    return absent


def _exclude_groups(reading: Reading, cue: Cue, names: list[Name], choices: list[Choice]) -> bool:
    """ "Cities with no shop over 50 m" are not the cities of the smaller shops."""
    asked = [m for m in reading.links.before(cue) if isinstance(m, Name)]
    columns = reading.focus.columns(asked[-1]) if len(asked) == 1 else []
    if not asked and reading.base and len(reading.base.shown) == 1:
        columns = [c for c in [reading.column_of(reading.base.shown[0].expression)] if c]
    if not columns or columns[0].unique or not choices or columns[0].table != reading.subject:
        return False
    of_all_rows = cue.text.lower() == "never" or reading.links.word_before(cue) == "but"
    of_all_rows = of_all_rows or any(reading.focus.table(n) == reading.subject for n in names)
    if not of_all_rows or field(columns[0]) in find(Field, choices[0].options[0].meant):
        return False
    conditions = [c for each in choices for c in each.options[0].meant if isinstance(c, Expression)]
    key = field(columns[0])
    tables = dict.fromkeys(f.source for f in find(Field, (key, *conditions)))
    having = Block((Shown(key),), tuple(Source(t, t) for t in tables), tuple(conditions))
    reading.choices = [choice for choice in reading.choices if choice not in choices]
    reading.use(*(name for name in names if reading.focus.table(name)))
    return reading.offer(Clause.FILTER, cue, [option(Comparison(key, "not in", (Nested(having),)))])


def _exclude_partners(reading: Reading, cue: Cue, names: list[Name], choices: list[Choice]) -> bool:
    def tables_of(choice: Choice) -> list[str]:
        return [f.source for f in find(Field, choice.options[0].meant)]

    if any(aggregates(choice.options[0].meant) for choice in choices):
        return False
    # In "with no scientist assigned", the second word has no role of its own.
    deeds = [name for name in names if name.is_verb and reading.focus.table(name)]
    names = [name for name in names if not name.is_verb] or names
    named = [t for name in names if (t := reading.focus.table(name)) and t != reading.subject]
    inner = [c for c in choices if any(map(reading.is_many, tables_of(c)))]
    if not inner and (choices or not named):
        first = tables_of(choices[0]) if choices else []
        if not named or not reading.is_many(named[0]) or reading.subject in first:
            return False
    table = named[0] if named else tables_of(inner[0])[0]
    conditions = [
        c for choice in inner for c in choice.options[0].meant if isinstance(c, Expression)
    ]
    rest = reading.links.question.folded(cue.start, len(reading.links.question.words))
    is_general = "any" in rest or "at all" in rest or rest.startswith("never")
    if reading.base and not conditions and not is_general and not reading.links.cues("pointer"):
        earlier = reading.base.filters
        conditions = [c for c in earlier if any(reading.is_many(f.source) for f in find(Field, c))]
    if len(conditions) > 1 and reading.links.cues("or"):
        conditions = [AnyOf(tuple(conditions))]
    if not (absent := has_no_partner(reading, table, tuple(conditions))):
        return False
    reading.choices = [choice for choice in reading.choices if choice not in inner]
    reading.use(*deeds, *(name for name in names if reading.focus.table(name)))
    return reading.offer(Clause.FILTER, cue, [option(absent)])


def _negate_values(reading: Reading, cue: Cue, choices: list[Choice]) -> None:
    """The first value, and those listed with it: "not in Paris or Rome"."""
    first = find(Field, choices[0].options[0].meant)
    for choice in choices:
        if find(Field, choice.options[0].meant) == first:
            options = tuple(map(_negated, choice.options))
            reading.choices[reading.choices.index(choice)] = replace(choice, options=options)
    reading.use(cue, *(c for c in reading.links.cues("or") if c.start > cue.start))


def _negated(positive: Option) -> Option:
    written, meant = positive.written, positive.meant[0]
    assert isinstance(written, Expression)
    assert isinstance(meant, Expression)
    return Option(opposite(written), (opposite(meant),))


def _require_missing(reading: Reading, cue: Cue, names: list[Name]) -> bool:
    """ "Without a phone number"."""
    for name in names[:1]:
        options = []
        for column in reading.focus.columns(name):
            if reading.is_many(column.table):
                options += (
                    [option(absent)] if (absent := has_no_partner(reading, column.table)) else []
                )
            elif column.part is Part.MEASURE and reading.knowledge.values.holds_number(column, 0):
                options.append(option(Comparison(field(column), "=", (Value(0),))))
            elif reading.knowledge.values.may_be_null(column) or not column.is_numeric:
                options.append(option(Comparison(field(column), "is", (Value(None),))))
            else:
                options.append(option(Comparison(field(column), "=", (Value(0),))))
        if reading.offer(Clause.FILTER, cue, options):
            reading.use(name)
            return True
    return False


def _negate_earlier_turn(reading: Reading, cue: Cue) -> None:
    """ "And which do not?" turns the last condition round."""
    if not reading.base:
        return
    others = [s.name for s in reading.base.sources if s.name != reading.subject]
    last = reading.base.filters[-1:]
    many = [f.source for f in find(Field, last) if reading.is_many(f.source)]
    if many or (others and not last):
        negated = has_no_partner(reading, (many or others)[-1], last)
    else:
        negated = opposite(last[0]) if last else None
    reading.offer(Clause.FILTER, cue, [option(negated)] if negated else [])
