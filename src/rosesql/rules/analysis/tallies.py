"""Figures that no word for counting or dividing announces."""

from rosesql.linking.lexicon import PER_UNIT, SUMS_OF_MONEY
from rosesql.rules.analysis.frame import Frame
from rosesql.rules.analysis.groups import (
    COUNTING,
    dimension_of,
    has_value,
    heads_a_group,
    is_ranked,
)
from rosesql.rules.analysis.measures import figure_of, measures_of
from rosesql.rules.analysis.phrases import Phrase
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.evidence.choices import Clause, count_of, field, option
from rosesql.rules.evidence.keys import RANKING
from rosesql.rules.evidence.money import amounts_of
from rosesql.rules.evidence.reading import Reading, has_word
from rosesql.state.query import Aggregate, Ratio


def read_counted(reading: Reading, wishes: Wishes, has_figure: bool) -> None:
    """Rows that are counted though no word says so: "orders per month", "the most visits"."""
    links = reading.links
    if wishes.figures:
        return
    for name in reading.free_names():
        table, before = reading.focus.table(name), links.word_before(name)
        is_key = before in COUNTING or (
            before == "by" and name.is_plural and links.cues(*RANKING, "sort")
        )
        is_first = (
            not heads_a_group(reading, name) and not is_ranked(reading, name) and not name.is_verb
        )
        if has_figure and not is_key:
            filters = any(choice.clause is Clause.FILTER for choice in reading.choices)
            filters = filters or before == "for"
            asks = before in ("of", "all") or (
                (links.cues("again") or name is links.mentions[0]) and not filters
            )
            is_first = is_first and bool(asks) and name.is_plural and not has_value(reading, name)
        if table and (is_key or is_first):
            amounts = (
                amounts_of(reading, table)
                if name.noun in SUMS_OF_MONEY and before not in COUNTING
                else []
            )
            figure = Aggregate("sum", field(amounts[0])) if amounts else count_of(table)
            wishes.figures.append(figure)
            reading.offer(Clause.SHOW, name, [option(figure)], assumed=bool(amounts))
            return


def read_divisor(reading: Reading, wishes: Wishes, earlier: Frame | None, fact: str) -> None:
    """ "Per order" divides, and "per country" groups."""
    links, averages = reading.links, reading.free_cues("average")
    carried = earlier.figures[-1] if earlier and earlier.figures else None
    figure = wishes.figures[-1] if wishes.figures else carried
    figure = figure.numerator if figure is carried and isinstance(figure, Ratio) else figure
    if not isinstance(figure, Aggregate) or figure.function not in ("sum", "count"):
        return
    pers = [links.after(c, 1) for c in reading.free_cues("each") if c.text.lower() == "per"]
    adverbs = [
        [c] for c in reading.free_cues("series") if averages and c.text.lower().endswith("ly")
    ]
    for [unit] in filter(None, pers + adverbs):
        table = reading.focus.table(unit)
        if any(cue.start == unit.end for cue in links.cues("series")):
            continue
        # "Cost per mile" divides. "Pupils per grade" and "sales per rating" group.
        amounts = [c for c in measures_of(reading, unit) if not has_word(c, PER_UNIT)]
        is_divisor = bool(averages or (amounts and figure.function == "sum"))
        is_divisor = is_divisor or bool(table and not reading.catalog[table].labels)
        is_divisor = is_divisor or bool(table and links.word_before(unit) != "per")
        is_divisor = is_divisor or bool(
            table
            and len(links.cues("each", "by")) > 1
            and links.cues("each", "by")[0].end == unit.start
            and not links.cues(*RANKING, "series")
        )
        if not is_divisor:
            continue
        period = dimension_of(reading, unit, fact) if isinstance(unit, Phrase) else None
        divisor = Aggregate("count", period.keys[0], True) if period else figure_of(reading, unit)
        if divisor:
            wishes.figures[-1:] = [Ratio(figure, divisor)]
            reading.use(unit, links.cue_before(unit, "each"), *averages, *links.cues("ratio"))
            return
    divides = [*links.cues("ratio"), *(c for c in links.cues("compute") if c.noun == "divided")]
    if links.question.folded(0) == "divide" and carried and len(wishes.figures) == 1:
        wishes.figures[:] = [Ratio(carried, wishes.figures[0])]
        reading.use(*links.within(0, 1), *links.cues("by", "each"))
    elif divides and len(wishes.figures) == 2:
        wishes.figures.append(Ratio(*wishes.figures))
        reading.use(*divides, *links.cues("by"))
