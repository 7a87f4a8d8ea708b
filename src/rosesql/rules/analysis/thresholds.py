"""Bounds on a group's figure, as against those on single rows."""

from dataclasses import replace
from typing import cast

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Term
from rosesql.rules.analysis.frame import By, Frame, sort_key
from rosesql.rules.analysis.measures import measures_of
from rosesql.rules.evidence.choices import Clause, count_of, field, option
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.money import amounts_of
from rosesql.rules.evidence.negations import opposite
from rosesql.rules.evidence.quantities import comparing_cue, operators
from rosesql.rules.evidence.reading import Reading
from rosesql.state.query import Comparison, Field, Operator, Value
from rosesql.state.tree import aggregates, find, sources_used

_ADDING_UP = ("overall", "in total", "altogether", "in all")

Threshold = tuple[Number, Cue | None]


def find_thresholds(reading: Reading, earlier: Frame) -> list[Threshold]:
    links, found = reading.links, []
    is_grouped = bool(earlier.dimensions and earlier.figures)
    adds_up = bool(links.cues("sum", "average")) or any(
        p in links.question.text.lower() for p in _ADDING_UP
    )
    for number in (n for n in links.all(Number) if n not in reading.used):
        cue = comparing_cue(reading, number)
        if cue and links.word_before(number) == "to" and not cue.means("at_most"):
            reading.use(cue)
            cue = None  # "Lower it to 5" sets the bound, and keeps its side.
        beside = [
            *links.after(number, 1),
            *(m for m in links.before(number, 3) if isinstance(m, Name | Term)),
        ][:2]
        columns = {field(c) for mention in beside for c in measures_of(reading, mention)}
        counted = [
            table
            for m in links.after(number, 1)
            if m.start == number.end and (table := reading.focus.table(m))
        ]
        if counted and is_grouped and cue and count_of(counted[0]) != earlier.headline:
            bound = Comparison(
                count_of(counted[0]),
                operators(reading, cue, earlier.headline)[0],
                (Value(number.value),),
            )
            # "With over 3 flats" bounds their number, whatever is shown.
            reading.offer(Clause.FILTER, number, [option(bound)])
            reading.use(cue, *links.after(number, 1))
            continue
        if cue and (amount := _amount_of_the_rows(reading, number, earlier)):
            bound = Comparison(amount, operators(reading, cue, amount)[0], (Value(number.value),))
            reading.offer(Clause.FILTER, number, [option(bound)], assumed=True)
            reading.use(cue)
            continue
        is_of_rows = bool(columns) and not columns & set(find(Field, earlier.figures))
        facts = sources_used(earlier.figures)
        is_of_rows = is_of_rows or (
            bool(columns)
            and not adds_up
            and any(
                reading.focus.table(m) in facts
                and links.question.folded(m.end) in ("with", "whose")
                for m in links.before(number, 4)
            )
        )
        is_of_a_sum = any(isinstance(m, Term) for m in beside) or (
            adds_up and not links.cues("by", "each", "series", "share")
        )
        is_new_bound = not cue and not beside and any(map(aggregates, earlier.filters))
        is_of_rows = is_of_rows or _moves_a_bound_on_rows(reading, cue, beside, earlier)
        is_of_the_figure = (
            is_grouped and not is_of_rows and not (earlier.part and not links.cues("share"))
        )
        if is_new_bound or (
            cue
            and not cue.means("between")
            and not cue.scales
            and (is_of_a_sum or is_of_the_figure)
        ):
            found.append((number, cue))
            reading.use(number, cue)
    return found


def _moves_a_bound_on_rows(
    reading: Reading, cue: Cue | None, beside: list[Mention], earlier: Frame
) -> bool:
    """ "Make that at least 50", just after a bound of that kind on the rows."""
    last = earlier.filters[-1] if earlier.filters else None
    if not cue or beside or not isinstance(last, Comparison) or aggregates(last):
        return False
    column = reading.column_of(last.left)
    is_alike = last.operator == operators(reading, cue, last.left)[0]
    return bool(
        column
        and column.part is Part.MEASURE
        and is_alike
        and reading.links.cues("again", "pointer")
    )


def _amount_of_the_rows(reading: Reading, number: Number, earlier: Frame) -> Field | None:
    """ "Only payments over 5" names the rows that are added up, and not the groups."""
    facts, links = sources_used(earlier.figures)[:1], reading.links
    nouns = [m for m in links.before(number, 2) if isinstance(m, Name | Loose)][:1]
    if not facts or not nouns or links.cues("sum", "average") or times_in(links):
        return None
    are_the_rows = reading.focus.table(nouns[0]) == facts[0] or isinstance(nouns[0], Loose)
    is_bare = not any(isinstance(m, Name) for m in links.after(number, 1))
    amounts = amounts_of(reading, facts[0])
    if not (amounts and are_the_rows and is_bare and nouns[0].is_plural):
        return None
    reading.use(nouns[0])
    return field(amounts[0])


def with_thresholds(frame: Frame, thresholds: list[Threshold], reading: Reading) -> Frame:
    links = reading.links
    by = By.FIGURE
    if links.cues("change", "fall", "earlier"):
        by = By.PERCENT_CHANGE if links.cues("share") or "%" in links.question.text else By.CHANGE
    for number, cue in thresholds:
        if not frame.dimensions:
            reading.used.discard(number)
            continue
        old = [c for c in frame.filters if isinstance(c, Comparison) and aggregates(c)]
        target = sort_key(by, frame) if cue or not old else old[-1].left
        operator: Operator = (
            operators(reading, cue, target)[0] if cue or not old else old[-1].operator
        )
        bound = Comparison(target, operator, (Value(number.value),))
        if negation := links.cue_before(number, "not", "remove", reach=4):
            bound = cast(Comparison, opposite(bound))
            reading.use(negation)
        reading.offer(Clause.FILTER, number, [option(bound)])
        rivals = [c for c in old if c.left == target and c.operator[0] == bound.operator[0]]
        frame = replace(frame, filters=(*(c for c in frame.filters if c not in rivals), bound))
    return frame
