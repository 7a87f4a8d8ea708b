"""What rows are compared by: the words after "highest" or "sort by"."""

from dataclasses import dataclass
from dataclasses import field as default

from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Part
from rosesql.linking.lexicon import SYNONYMS
from rosesql.linking.mentions import Cue, Loose, Mention, Name
from rosesql.rules.evidence.money import amounts_of, totals
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import count_of, field
from rosesql.state.query import Aggregate, Expression, Field, Function, Ordering
from rosesql.state.tree import find

RANKING = ("high", "low", "superlative", "first", "last")
ORDERED_PARTS = (Part.MEASURE, Part.TIME)
_ENDS_A_KEY = frozenset("in for from among that".split())


@dataclass
class Key:
    function: Cue | None = None
    adjective: Cue | None = None
    common: Cue | None = None
    money: Cue | None = None
    name: Name | None = None
    loose: list[Loose] = default(default_factory=list)

    @property
    def cues(self) -> list[Cue]:
        return [cue for cue in (self.function, self.adjective, self.common, self.money) if cue]


def key_after(reading: Reading, cue: Cue) -> Key:
    key = Key(adjective=cue if cue.scales else None)
    key.common = cue if cue.means("common") else None
    key.money = reading.links.cue_before(cue, "money")
    previous: Mention = cue
    for mention in reading.links.after(cue):
        if _ENDS_A_KEY & set(reading.links.words_between(previous, mention)):
            break
        is_listed = "and" in reading.links.words_between(previous, mention) or (
            "," in reading.links.question.words[mention.start].gap
        )
        previous = mention
        if isinstance(mention, Name):
            key.name = mention
            counted = reading.links.next_of(Cue, mention)
            if counted and counted.start == mention.end and counted.noun == "count":
                key.function = counted
            break
        if isinstance(mention, Loose):
            key.loose.append(mention)
        elif not isinstance(mention, Cue) or is_listed:
            continue
        elif mention.means("count", "sum", "average"):
            key.function = mention if not key.function or mention.means("count") else key.function
        elif mention.means("common"):
            key.common = mention
        elif mention.means("money"):
            key.money = mention
        elif mention.scales and not key.adjective:
            key.adjective = mention
        elif mention.means("each", "by", "which", "who", "not"):
            break
    return key


def targets_of(reading: Reading, key: Key, counts: bool) -> list[Expression]:
    """What the key's words stand for. With `counts`, as after "most", a bare noun is counted."""
    table, columns = reading.focus.table(key.name), reading.focus.columns(key.name)
    ordered = [column for column in columns if column.part in ORDERED_PARTS]
    function = key.function
    kind: Function = "avg" if function and function.means("average") else "sum"
    if key.money and not ordered and (amounts := totals(reading, key.money, kind)):
        return amounts
    if key.common:
        repeating = [column for column in columns if not column.unique]
        return [count_of(repeating[0].table)] if repeating else implied_counts(reading)
    asks_a_count = function is not None and function.means("count")
    if asks_a_count or (counts and not (key.loose and table == reading.subject)):
        if table:
            return [count_of(table)]
        if columns and not any(column.part is Part.MEASURE for column in columns):
            return [Aggregate("count", field(columns[0]), distinct=True)]
        if asks_a_count and not columns:
            return implied_counts(reading)
    if function and function.means("average", "sum") and (amounts_in := amounts_of(reading, table)):
        return [Aggregate(kind, field(column)) for column in amounts_in]
    if function and function.means("average", "sum") and not columns:
        earlier = [a for a in reading.earlier_aggregates() if a.function in (kind, "count")]
        measures = map(field, reading.nearby(Part.MEASURE))
        return [*earlier] or [Aggregate(kind, m) for m in measures]
    if table and table != reading.subject and not key.adjective:
        columns = [c for c in reading.catalog[table].columns if c.part is Part.MEASURE]
        return [field(column) for column in columns] if len(columns) == 1 else []
    if key.adjective and not ordered:
        return []
    return [_summarised(reading, field(c), function, counts) for c in ordered or columns]


def by_adjective(reading: Reading, adjective: Cue | None, more: bool) -> list[Ordering]:
    measured = reading.measured_by(adjective.scales) if adjective else []
    return [Ordering(field(column), high == more) for column, high in measured]


def implied_counts(reading: Reading) -> list[Expression]:
    earlier: list[Expression] = [a for a in reading.earlier_aggregates() if a.function == "count"]
    asked = [a for c in reading.choices for a in find(Aggregate, c.options[0].meant)]
    return earlier[:1] or [*asked[:1]] or reading.implied_counts()


def _summarised(reading: Reading, plain: Field, function: Cue | None, counts: bool) -> Expression:
    summed = Aggregate("sum", plain)
    if function and function.means("average"):
        return Aggregate("avg", plain)
    if function and (function.means("sum") or "total" in function.text.lower()):
        return summed if plain.source != reading.subject else plain
    if reading.base and reading.base.groups:
        return next((a for a in reading.earlier_aggregates() if a.argument == plain), plain)
    column = reading.column_of(plain)
    adds_up = counts or function or (column and has_word(column, SYNONYMS["quantity"]))
    return summed if adds_up and reading.is_many(plain.source) else plain
