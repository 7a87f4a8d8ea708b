"""Which figures a question asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rosesql.catalog.schema import Column, Part
from rosesql.linking.lexicon import PER_UNIT, SUMS_OF_MONEY
from rosesql.linking.mentions import Cue, Mention, Name, Term
from rosesql.linking.names import STRONG
from rosesql.rules.analysis.frame import Frame
from rosesql.rules.evidence.choices import Clause, count_of, field, option
from rosesql.rules.evidence.money import amounts_for, amounts_of
from rosesql.rules.evidence.reading import Reading, has_word
from rosesql.state.query import Aggregate, Expression, Function, Ratio

_FUNCTIONS: dict[str, Function] = {
    "count": "count",
    "average": "avg",
    "sum": "sum",
    "how_much": "sum",
}
_LISTING = ("and", "with", "the", "to", "of")
WORTH = frozenset("value size amount total".split())
_FARTHEST_TARGET = 4


@dataclass(frozen=True, eq=False)
class Amount(Term):
    """A word for money or units, read as the nearest thing that the database has."""


def read_measures(reading: Reading, earlier: Frame | None) -> list[Expression]:
    figures: list[Expression] = []
    for mention in reading.links.mentions:
        if mention in reading.used:
            continue
        options = _of_cue(reading, mention, earlier) if isinstance(mention, Cue) else []
        is_a_deed = mention.is_verb or (
            figures
            and reading.links.word_before(mention) not in _LISTING
            and not mention.is_plural
            and isinstance(mention, Name)
            and mention.score < STRONG
        )
        if isinstance(mention, Name) and not is_a_deed and not _is_a_heading(reading, mention):
            options = [_usual(column) for column in measures_of(reading, mention)]
        if options:
            figures.append(options[0])
            is_guess = isinstance(mention, Amount)
            reading.offer(Clause.SHOW, mention, map(option, options), assumed=is_guess)
    return list(dict.fromkeys(figures))


def measures_of(reading: Reading, name: Mention | None) -> list[Column]:
    if not isinstance(name, Name) or (name.is_verb and len(reading.links.all(Name)) > 1):
        return []
    return [column for column in reading.focus.columns(name) if column.part is Part.MEASURE]


def figure_of(reading: Reading, mention: Mention | None) -> Expression | None:
    """What a bare word stands for: its total, or how many there are."""
    if isinstance(mention, Term):
        return mention.expression
    if table := reading.focus.table(mention):
        return count_of(table)
    if columns := measures_of(reading, mention):
        return Aggregate("sum", field(columns[0]))
    columns = reading.focus.columns(mention)
    return Aggregate("count", field(columns[0]), distinct=True) if columns else None


def _usual(column: Column) -> Aggregate:
    return Aggregate("avg" if has_word(column, PER_UNIT) else "sum", field(column))


def _is_a_heading(reading: Reading, name: Name) -> bool:
    """A measure after "per" divides, and one after "each" groups."""
    return reading.links.cue_before(name, "each") is not None and reading.links.word_before(
        name
    ) in ("per", "each", "every")


def _of_cue(reading: Reading, cue: Cue, earlier: Frame | None) -> list[Expression]:
    if isinstance(cue, Term):
        return [cue.expression] if cue.means("money") else []
    function = next((f for meaning, f in _FUNCTIONS.items() if cue.means(meaning)), None)
    if not function:
        return []
    target = _target(reading, cue)
    options = list(_applied(reading, cue, function, target)) if target else []
    if options:
        reading.use(target)
    elif (
        function == "avg"
        and earlier
        and not reading.links.cues("each")
        and not reading.links.all(Term)
    ):
        options = [
            Aggregate("avg", f.argument)
            for f in earlier.figures[-1:]
            if isinstance(f, Aggregate) and f.function == "sum"
        ]
    if not options and function == "sum" and cue.means("sum") and not target:
        # "Payments that add up to more than 100".
        owners = (t for m in reading.links.before(cue, 2) if (t := reading.focus.table(m)))
        options = [
            Aggregate("sum", field(c)) for t in islice(owners, 1) for c in amounts_of(reading, t)
        ]
        reading.use(*(reading.links.before(cue, 1) if options else ()))
    if not options and function != "avg":
        reading.use(cue)
    return options


def _target(reading: Reading, cue: Cue) -> Mention | None:
    links, end = reading.links, reading.links.clause_end(cue.start)
    found: Mention | None = None
    for later in (m for m in links.after(cue, _FARTHEST_TARGET) if m.start < end):
        if found and later.start != found.end:
            break
        if isinstance(later, Term) or (isinstance(later, Name) and later not in reading.used):
            if not (found and later.is_verb):
                found = later
            if isinstance(later, Term) or measures_of(reading, later):
                break
        elif isinstance(later, Cue) and not later.means(
            "distinct", "series", "change", "sum", "count", "all"
        ):
            break
    before = next(iter(links.before(cue, 1)), None)
    is_suffix = isinstance(before, Name) and before.end == cue.start and before not in reading.used
    if is_suffix and cue.length == 1 and not (found and found.start == cue.end):
        return before
    return found


def _applied(
    reading: Reading, cue: Cue, function: Function, target: Mention
) -> Iterator[Expression]:
    links, table = reading.links, reading.focus.table(target)
    divides = any(c.text.lower() == "per" or c.means("series") for c in links.all(Cue))
    if isinstance(target, Term):
        figure = target.expression
        if function == "avg" and isinstance(figure, Aggregate) and not divides:
            owner = next(
                (t for m in links.before(target, 1) if (t := reading.focus.table(m))), None
            )
            reading.use(cue, *links.before(target, 1))
            yield Ratio(figure, count_of(owner)) if owner else Aggregate("avg", figure.argument)
    elif columns := measures_of(reading, target):
        yield from (
            Aggregate("sum" if function == "count" else function, field(c)) for c in columns
        )
    elif table:
        is_worth = links.question.folded(target.end).rstrip("s") in WORTH
        amounts = [field(column) for column in amounts_of(reading, table)]
        is_paid = target.noun in SUMS_OF_MONEY or any(
            f.column.lower().endswith("amount") and "total" not in f.column.lower() for f in amounts
        )
        is_money = is_worth or (function != "count" and is_paid) or cue.means("how_much")
        reading.use(*(m for m in links.after(target, 1) if is_worth))
        if function == "avg" and not is_money and (divides or links.cues("count")):
            return
        if function != "count" and (is_money or function == "avg") and amounts:
            yield Aggregate(function, amounts[0])
        elif function != "count" and (is_money or function == "avg"):
            for amount in amounts_for([table], reading.knowledge)[:1]:
                total = Aggregate("sum", amount)
                yield Ratio(total, count_of(table)) if function == "avg" else total
        else:
            yield count_of(table)
    elif function == "count":
        yield from (Aggregate("count", field(c), True) for c in reading.focus.columns(target))
