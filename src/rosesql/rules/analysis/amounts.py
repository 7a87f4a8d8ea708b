"""What words such as "revenue", "units" and "after discounts" stand for in this database."""

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Name, Term
from rosesql.rules.analysis.frame import Frame
from rosesql.rules.analysis.measures import Amount, measures_of
from rosesql.rules.evidence.choices import field
from rosesql.rules.evidence.money import amounts_for
from rosesql.rules.evidence.reading import Reading, has_word
from rosesql.state.query import Aggregate, Expression, Field, Formula, Value
from rosesql.state.tree import find, sources_used

_VERBS_OF_MONEY = ("pay", "paid", "spend", "spent", "money")


def with_amounts(reading: Reading, earlier: Frame | None) -> Links:
    """The links, with a term for each such word."""
    links, terms, spent = reading.links, list[Amount](), list[Cue]()
    words = [
        c
        for c in links.cues("money", "units", "earning", "net", "gross")
        if not isinstance(c, Term)
    ]
    is_named = any(term.means("money") for term in links.all(Term))
    is_named = is_named or any(measures_of(reading, name) for name in links.all(Name))
    for cue in sorted(words, key=_is_vague):
        is_carried = bool(earlier and earlier.figures) and cue.means("earning")
        if links.question.folded(cue.start, cue.end + 1) == "net of" and is_named:
            continue
        is_idle = _is_vague(cue) and (is_named or terms or is_carried)
        amount = (
            None if is_idle or _repeats_a_measure(reading, cue) else _amount(reading, cue, earlier)
        )
        if amount:
            figure = Aggregate(
                "sum", _net(amount, reading.knowledge) if links.cues("net") else amount
            )
            terms.append(
                Amount(cue.start, cue.end, cue.text, frozenset({"money"}), expression=figure)
            )
        if amount or is_idle or _repeats_a_measure(reading, cue) or cue.means("earning"):
            spent.append(cue)
    return links.without(*((cue.start, cue.end) for cue in spent)).with_mentions(terms)


def _amount(reading: Reading, cue: Cue, earlier: Frame | None) -> Expression | None:
    units = _quantities(reading) if cue.means("units") else []
    money = [] if cue.means("units") and not _is_vague(cue) else _money(reading, earlier)
    return next(iter(units or money), None)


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
    if given := _discount_given(figure, knowledge):
        return Aggregate("sum", given)
    splits = any(knowledge.graph.reaches_many(own, table) for table in tables)
    if not splits or figure.argument not in amounts_for([own], knowledge):
        return figure
    finer = amounts_for([own, *tables], knowledge)
    return Aggregate("sum", finer[0]) if finer else figure


def _discount_given(figure: Aggregate, knowledge: Knowledge) -> Expression | None:
    """Fractions off a price do not add up. The money that they take off does."""
    rate = figure.argument
    column = knowledge.catalog[rate.source].column(rate.column) if isinstance(rate, Field) else None
    if not rate or not column or not has_word(column, ["discount"]):
        return None
    own = [a for a in amounts_for([column.table], knowledge) if column.table in sources_used(a)]
    is_a_rate = own and _is_a_fraction(column, knowledge)
    return Formula("_1 * _2", (own[0], rate), "sqlite") if is_a_rate else None


def _is_a_fraction(column: Column, knowledge: Knowledge) -> bool:
    return all(isinstance(v, int | float) and v <= 1 for v in knowledge.values.of(column))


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
        if _is_a_fraction(column, knowledge):
            return Formula("_1 * (1 - _2)", (amount, given), "sqlite")
        if has_word(column, ("percent", "pct", "percentage")):
            return Formula("_1 * (1 - _2 / 100.0)", (amount, given), "sqlite")
        return Formula("_1 - _2", (amount, given), "sqlite")
    return amount
