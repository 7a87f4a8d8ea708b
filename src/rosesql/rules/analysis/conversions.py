"""One figure in terms of another: in other units, net of it, or as a percentage of it."""

from rosesql.catalog.schema import Part
from rosesql.linking.lexicon import UNITS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention
from rosesql.rules.analysis.frame import Frame
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.evidence.choices import Clause, field
from rosesql.rules.evidence.money import amounts_for
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.units import in_units, stored_units_in
from rosesql.state.query import Aggregate, Expression, Field, Formula, Ratio, Value
from rosesql.state.tree import find, sources_used


def wanted_unit(links: Links, after: tuple[str, ...] = ("in", "per")) -> Mention | None:
    units = (m for m in links.mentions if m.noun in UNITS and m.length == 1)
    return next((unit for unit in units if links.word_before(unit) in after), None)


def read_conversions(reading: Reading, wishes: Wishes, earlier: Frame) -> None:
    """Each may replace the figures that were asked for with one that is made of them."""
    figures = [*dict.fromkeys((*earlier.figures[-1:], *wishes.figures))][-2:]
    for convert in (_as_a_percentage, _with_or_net_of, _per_unit, _in_other_units):
        if figures and (made := convert(reading, figures)):
            wishes.figures[:] = made
            return


def _last_named(reading: Reading) -> Mention | None:
    shown = [choice.mention for choice in reading.choices if choice.clause is Clause.SHOW]
    return max(shown, key=lambda mention: mention.start, default=None)


def _as_a_percentage(reading: Reading, figures: list[Expression]) -> list[Expression]:
    """ "Fees as a percentage of sales"."""
    links, whole = reading.links, _last_named(reading)
    for cue in reading.free_cues("share") if figures[1:] and whole else ():
        opens = "as" in links.question.folded(cue.start - 2, cue.start).split()
        is_of = "of" in links.question.folded(cue.start, cue.end + 1).split()
        if whole and opens and is_of and whole.start > cue.start:
            reading.use(cue, *links.cues("rate"), *links.within(cue.end, whole.start))
            return [*figures, Ratio(_times_100(figures[0]), figures[1])]
    return []


def _times_100(figure: Expression) -> Expression:
    return Formula("_1 * _2", (figure, Value(100)), "sqlite")


def _with_or_net_of(reading: Reading, figures: list[Expression]) -> list[Expression]:
    """ "Sales net of fees", and "add the fees into that"."""
    said, other = reading.links.question.folded, _last_named(reading)
    if not other or not isinstance(figures[-1], Aggregate) or figures[-1].function != "sum":
        return []
    is_net = "net of" in said(other.start - 3, other.start)
    is_added = said(0) in ("add", "fold", "include") and said(other.end) == "into"
    own = amounts_for(sources_used(figures[-1]), reading.knowledge)[:1] if is_net else []
    wholes = figures[:-1] or [Aggregate("sum", amount) for amount in own]
    if not (is_net or is_added) or not wholes or wholes[0] == figures[-1]:
        return []
    reading.use(*reading.links.cues("net"))
    return [Formula("_1 - _2" if is_net else "_1 + _2", (wholes[0], figures[-1]), "sqlite")]


def _per_unit(reading: Reading, figures: list[Expression]) -> list[Expression]:
    """ "Billed per hour", where minutes are stored."""
    unit, total = wanted_unit(reading.links, ("per",)), figures[-1]
    if not unit or not isinstance(total, Aggregate) or total.function != "sum":
        return []
    for column in reading.catalog[sources_used(total)[0]].columns:
        if (
            total.argument != field(column)
            and column.part is Part.MEASURE
            and (size := stored_units_in(unit.noun, column))
        ):
            reading.use(unit, reading.links.cue_before(unit, "each"))
            if reading.links.question.folded(unit.end) == "of":
                reading.use(*reading.links.within(unit.end, reading.links.clause_end(unit.end)))
            return [Ratio(total, in_units(Aggregate("sum", field(column)), size))]
    return []


def _in_other_units(reading: Reading, figures: list[Expression]) -> list[Expression]:
    unit, fields = wanted_unit(reading.links, ("in",)), find(Field, figures[-1])
    if not unit or len(fields) != 1:
        return []
    if not (size := stored_units_in(unit.noun, reading.column_of(fields[0]))):
        return []
    reading.use(unit)
    return [in_units(figures[-1], size)]
