"""Which figures a question asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing import Knowledge
from rosesql.reasoning.analysis.frame import Frame
from rosesql.reasoning.evidence.choices import Clause, count_of, field, option
from rosesql.reasoning.evidence.money import amounts_for, amounts_of
from rosesql.reasoning.evidence.reading import Reading, has_word
from rosesql.reasoning.lexicon import PER_UNIT, SUMS_OF_MONEY
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Mention, Name, Term
from rosesql.state.query import Aggregate, Expression, Field, Formula, Function, Ratio, Value
from rosesql.state.tree import find, sources_used

_FUNCTIONS: dict[str, Function] = {
    "count": "count",
    "average": "avg",
    "sum": "sum",
    "how_much": "sum",
}
_VERBS_OF_MONEY = ("pay", "paid", "spend", "spent", "money")
_WORTH = frozenset("value size amount total".split())
_FARTHEST_TARGET = 4


@dataclass(frozen=True, eq=False)
class Amount(Term):
    """A word for money or units, read as the nearest thing that the database has."""


def with_amounts(reading: Reading, earlier: Frame | None) -> Links:
    """The links, with a term for each such word."""
    links, terms = reading.links, list[Amount]()
    cues = links.cues("money", "units", "earning", "net", "gross")
    words = [cue for cue in cues if not isinstance(cue, Term)]
    has_measure = len(words) < len(cues) or any(measures_of(reading, n) for n in links.all(Name))
    has_noun = has_measure or any(not _is_vague(cue) for cue in words)
    for cue in sorted(words, key=_is_vague):
        is_adjustment = cue.means("net", "gross")
        is_said_otherwise = (
            has_noun
            or terms
            or (earlier and earlier.figures and not is_adjustment and cue.means("earning"))
        )
        if (_is_vague(cue) and is_said_otherwise) or _repeats_a_measure(reading, cue):
            continue
        amounts = _quantities(reading) if cue.means("units") else []
        amounts = amounts or (
            _money(reading, earlier) if _is_vague(cue) or not cue.means("units") else []
        )
        if not amounts and cue.means("money", "units"):
            words.remove(cue)
        for amount in amounts[:1]:
            figure = Aggregate(
                "sum", _net(amount, reading.knowledge) if links.cues("net") else amount
            )
            terms.append(
                Amount(cue.start, cue.end, cue.text, frozenset({"money"}), expression=figure)
            )
    spent = [cue for cue in words if terms or not cue.means("net")]
    return links.without(*((cue.start, cue.end) for cue in spent)).with_mentions(terms)


def _is_vague(cue: Cue) -> bool:
    """ "Spent", "best selling" and "net" speak of a figure only where no noun does."""
    is_a_verb = cue.noun in _VERBS_OF_MONEY or cue.noun.startswith("sell")
    return is_a_verb or cue.means("earning", "net", "gross")


def _repeats_a_measure(reading: Reading, cue: Cue) -> bool:
    """As in "sales amount"."""
    beside = (*reading.links.before(cue, 1), *reading.links.after(cue, 1))
    return any(measures_of(reading, m) and cue.end == m.start for m in beside)


def refitted(figure: Expression, tables: list[str], knowledge: Knowledge) -> Expression:
    """An invoice's total gives way to its lines, once the question is about their products."""
    if not isinstance(figure, Aggregate) or figure.function != "sum" or not find(Field, figure):
        return figure
    own = sources_used(figure)[0]
    splits = any(knowledge.graph.reaches_many(own, table) for table in tables)
    if not splits or figure.argument not in amounts_for([own], knowledge):
        return figure
    finer = amounts_for([own, *tables], knowledge)
    return Aggregate("sum", finer[0]) if finer else figure


def read_measures(reading: Reading, earlier: Frame | None) -> list[Expression]:
    figures: list[Expression] = []
    for mention in reading.links.mentions:
        if mention in reading.used:
            continue
        options = _of_cue(reading, mention, earlier) if isinstance(mention, Cue) else []
        if isinstance(mention, Name) and not _is_a_heading(reading, mention):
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


def _money(reading: Reading, earlier: Frame | None) -> list[Expression]:
    knowledge, tables = reading.knowledge, reading.tables if reading.is_linked else []
    carried = [
        a.argument for a in find(Aggregate, earlier.figures if earlier else ()) if a.argument
    ]
    kept = [e for e in carried if e in amounts_for(sources_used(e)[:1], knowledge)]
    kept = kept or [
        part
        for e in carried
        if isinstance(e, Formula)
        for part in e.arguments[:1]
        if part in amounts_for(sources_used(e)[:1], knowledge)
    ]
    named = [t for name in reading.links.all(Name) if (t := reading.focus.table(name))]
    return kept or amounts_for(tables, knowledge) or amounts_for(named, knowledge)


def _quantities(reading: Reading) -> list[Expression]:
    graph = reading.knowledge.graph
    near = [*reading.columns(Part.MEASURE), *reading.beyond()]
    for amount in amounts_for(reading.tables if reading.is_linked else (), reading.knowledge):
        lines = [step.end for step in graph.steps_from(sources_used(amount)[0]) if not step.upward]
        near += [
            c for table in (*sources_used(amount), *lines) for c in reading.catalog[table].columns
        ]
    counted = [c for c in near if c.part is Part.MEASURE and has_word(c, ("quantity", "qty"))]
    hinted = [c for c in counted if any(c in name.columns for name in reading.links.all(Name))]
    return [field(column) for column in hinted or counted]


def _net(amount: Expression, knowledge: Knowledge) -> Expression:
    columns = knowledge.catalog[sources_used(amount)[0]].columns
    for column in (c for c in columns if c.holds is Holds.NUMBER and has_word(c, ["discount"])):
        given: Expression = field(column)
        if knowledge.values.may_be_null(column):
            given = Formula("COALESCE(_1, _2)", (given, Value(0)), "sqlite")
        if max(knowledge.values.of(column), default=0) <= 1:
            return Formula("_1 * (1 - _2)", (amount, given), "sqlite")
        if has_word(column, ("percent", "pct", "percentage")):
            return Formula("_1 * (1 - _2 / 100.0)", (amount, given), "sqlite")
        return Formula("_1 - _2", (amount, given), "sqlite")
    return amount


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
        is_worth = links.question.folded(target.end).rstrip("s") in _WORTH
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
