"""By what a question divides its figures, and what it ranks."""

from dataclasses import replace
from typing import cast

from rosesql.catalog.schema import Holds, Part
from rosesql.reasoning.analysis.frame import By, Dimension, Frame, by_column, entity
from rosesql.reasoning.analysis.measures import figure_of, measures_of
from rosesql.reasoning.analysis.phrases import Phrase
from rosesql.reasoning.analysis.wishes import Wishes
from rosesql.reasoning.evidence.choices import Clause, count_of, field, option
from rosesql.reasoning.evidence.clocks import clock_for
from rosesql.reasoning.evidence.keys import RANKING
from rosesql.reasoning.evidence.reading import Reading
from rosesql.reasoning.evidence.shown import coordinated
from rosesql.reasoning.lexicon import ORDINALS
from rosesql.reasoning.linking.mentions import Cue, Mention, Name
from rosesql.reasoning.linking.names import STRONG
from rosesql.state.query import Aggregate, Bucket, Field, Grain, Ratio
from rosesql.state.tree import find

_BEFORE_A_GROUP = frozenset("across within among".split())
_SORTING = ("sort", "ascending", "descending", "alphabetical")
_COUNTING = frozenset("most least fewest".split())


def dimension_of(reading: Reading, mention: Mention, fact: str) -> Dimension | None:
    if isinstance(mention, Phrase):
        clock = clock_for(reading, fact, mention) if mention.means("series") else None
        if not clock or (clock.holds is not Holds.DATE and mention.unit != "year"):
            return None
        reading.use(mention)
        key = (
            Bucket(field(clock), cast(Grain, mention.unit))
            if clock.holds is Holds.DATE
            else field(clock)
        )
        return Dimension((key,), (key,), is_time=True)
    following = reading.links.next_of(Name, mention)
    if following and reading.focus.owner(following) is mention and following.start == mention.end:
        if following not in reading.used and _names_a_kind(reading, following):
            reading.use(mention)
            return dimension_of(reading, following, fact)
    if (table := reading.focus.table(mention)) and entity(table, reading.catalog).keys:
        reading.use(mention)
        return entity(table, reading.catalog)
    found = [by_column(column, reading.catalog) for column in reading.focus.columns(mention)]
    if not found:
        return None
    reading.offer(Clause.SHOW, mention, (option(each.shown[0]) for each in found))
    column = reading.focus.columns(mention)[0]
    if column.holds is Holds.DATE:
        day = Bucket(field(column), "day")
        return Dimension((day,), (day,), is_time=True)
    return found[0]


def read_counted(reading: Reading, wishes: Wishes, has_figure: bool) -> None:
    """Rows that are counted though no word says so: "orders per month", "the most visits"."""
    links = reading.links
    if wishes.figures:
        return
    for name in reading.free_names():
        table, before = reading.focus.table(name), links.word_before(name)
        is_key = before in _COUNTING or (
            before == "by" and name.is_plural and links.cues(*RANKING, "sort")
        )
        is_first = (
            not _heads_a_group(reading, name) and not _is_ranked(reading, name) and not name.is_verb
        )
        if has_figure and not is_key:
            filters = any(choice.clause is Clause.FILTER for choice in reading.choices)
            asks = before in ("of", "all") or (
                (links.cues("again") or name is links.mentions[0]) and not filters
            )
            is_first = is_first and bool(asks) and name.is_plural and not _has_value(reading, name)
        if table and (is_key or is_first):
            wishes.figures.append(count_of(table))
            reading.offer(Clause.SHOW, name, [option(count_of(table))])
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
        is_divisor = bool(averages or measures_of(reading, unit))
        is_divisor = is_divisor or bool(table and not reading.catalog[table].labels)
        is_divisor = is_divisor or bool(table and links.word_before(unit) != "per")
        is_divisor = is_divisor or bool(
            table
            and len(links.cues("each", "by")) > 1
            and links.cues("each", "by")[0].end == unit.start
            and not links.cues(*RANKING)
        )
        if not is_divisor:
            continue
        period = dimension_of(reading, unit, fact) if isinstance(unit, Phrase) else None
        divisor = Aggregate("count", period.keys[0], True) if period else figure_of(reading, unit)
        if divisor:
            wishes.figures[-1:] = [Ratio(figure, divisor)]
            reading.use(unit, links.cue_before(unit, "each"), *averages, *links.cues("ratio"))
            return
    if links.cues("ratio") and len(wishes.figures) == 2:
        wishes.figures.append(Ratio(*wishes.figures))
        reading.use(*links.cues("ratio"))


def read_dimensions(reading: Reading, wishes: Wishes, fact: str) -> None:
    links = reading.links
    ranks = bool(ranking_cues(reading))
    for mention in links.mentions:
        is_period = isinstance(mention, Phrase) and mention.means("series")
        if mention in reading.used or not (is_period or isinstance(mention, Name)):
            continue
        is_ranked = ranks and not wishes.ranked and _is_ranked(reading, mention)
        if isinstance(mention, Name) and not (is_ranked or _heads_a_group(reading, mention)):
            continue
        if _only_says_which_date(reading, mention):
            continue
        listed = coordinated(reading, mention) if isinstance(mention, Name) else [mention]
        for each in (m for m in listed if m not in reading.used):
            if found := dimension_of(reading, each, fact):
                reading.use(each, links.cue_before(each, "each", "by", reach=2))
                if is_ranked and each is mention:
                    wishes.ranked = found
                else:
                    wishes.dimensions.append(found)
    for cue in reading.free_cues("who") if ranks and not wishes.ranked else ():
        if person := reading.who():
            wishes.ranked = entity(person, reading.catalog)
            reading.use(cue)


def read_leftover_dimensions(reading: Reading, wishes: Wishes, fact: str, is_new: bool) -> None:
    """ "Country and total sales" lists its group, and "category share" has it in front."""
    links = reading.links
    for name in reading.free_names():
        columns = [c for c in reading.focus.columns(name) if c.part is not Part.MEASURE]
        following = next(iter(links.after(name, 1)), None)
        is_listed = (
            links.question.folded(name.end) in ("and", "with") or links.word_before(name) == "and"
        )
        is_listed = is_listed and is_new and links.is_requested(name)
        has_shares = (
            bool(links.cues("share")) and name.is_plural and not wishes.dimensions and bool(columns)
        )
        leads = (
            isinstance(following, Cue) and following.means("share") and following.start == name.end
        )
        if (
            (is_listed or has_shares or leads)
            and not name.is_verb
            and reading.focus.table(name) != fact
        ):
            wishes.dimensions += filter(None, [dimension_of(reading, name, fact)])


def read_descriptions(reading: Reading, frame: Frame) -> Frame:
    """ "With their cities": other columns of rows that are groups already."""
    dimensions = list(frame.dimensions)
    for name in reading.free_names():
        for at, each in enumerate(dimensions):
            owners = {f.source for f in find(Field, each.shown)}
            rows = [
                reading.catalog[t]
                for t in owners
                if entity(t, reading.catalog).keys == each.keys or each.shown[1:]
            ]
            own = [
                field(c)
                for c, s in name.columns.items()
                if s >= STRONG and any(c in r.columns for r in rows)
            ]
            if own and name not in reading.used:
                dimensions[at] = replace(each, shown=tuple(dict.fromkeys((*each.shown, own[0]))))
                reading.use(name)
    return replace(frame, dimensions=tuple(dimensions))


def ranking_cues(reading: Reading) -> list[Cue]:
    falls = [cue for cue in reading.links.cues("fall") if cue.text.lower().endswith("drop")]
    return [cue for cue in reading.free_cues(*RANKING) if not cue.means("first", "last")] + falls


def read_order(reading: Reading, wishes: Wishes) -> None:
    links, cues = reading.links, ranking_cues(reading)
    sorts = reading.free_cues(*_SORTING)
    firsts = [
        c
        for c in cues
        if links.question.folded(c.end) == "first" or links.question.folded(c.end + 1) == "first"
    ]
    wishes.limit = reading.limit
    if not (cues or sorts):
        return
    cue = (firsts or cues or sorts)[0]
    wishes.ranks = len(cues) > len(firsts)
    is_low = cue.means("low", "ascending") or any(not scale.high for scale in cue.scales[:1])
    wishes.descending = bool(links.cues("descending")) or not (
        is_low or links.cues("ascending", "alphabetical")
    )
    if links.cues("change", "fall", "earlier"):
        is_relative = links.cues("share") or "rate" in links.question.text or cue.noun == "fastest"
        wishes.sort_by = By.PERCENT_CHANGE if is_relative else By.CHANGE
        wishes.descending = (wishes.descending or cue.noun == "fastest") != bool(links.cues("fall"))
    elif sorts and not cues and wishes.dimensions and not wishes.figures:
        wishes.sort_by, wishes.descending = (
            wishes.dimensions[0].shown[0],
            bool(links.cues("descending")),
        )
    if wishes.ranks:
        names = [
            m for m in links.mentions if isinstance(m, Name | Phrase) and _is_ranked(reading, m)
        ]
        is_several = any(m.is_plural for m in names[:1]) and cue.noun in (
            "top",
            "best",
            "worst",
            "bottom",
        )
        wishes.limit = wishes.limit or (None if is_several else 1)
        wishes.within_earlier = bool(reading.free_cues("each"))
    if ordinal := links.cue_before(cue, "ordinal"):
        wishes.offset = ORDINALS[ordinal.text.lower()] - 1
    reading.use(*cues, *sorts, ordinal, *links.cues("first"))


def read_degree(reading: Reading, wishes: Wishes) -> None:
    """ "The longest film in each category" ranks by a column that no word names."""
    for cue in (c for c in ranking_cues(reading) if c.scales and not wishes.figures):
        for column, high in reading.measured_by(cue.scales)[:1]:
            wishes.figures.append(Aggregate("max" if high else "min", field(column)))


def _names_a_kind(reading: Reading, name: Name) -> bool:
    return bool(reading.focus.columns(name)) and not name.is_verb and not measures_of(reading, name)


def _heads_a_group(reading: Reading, name: Name) -> bool:
    links = reading.links
    cue = links.cue_before(name, "each", "by") or links.cue_before(name, "distinct", "possessive")
    if cue and cue.means("distinct", "possessive"):
        cue = links.cue_before(cue, "each", "by")
    is_passive = cue is not None and cue.noun == "by" and _has_value(reading, name)
    follows = cue is not None and name.start - cue.end <= 2 and not is_passive
    is_repeated = links.question.folded(name.end, name.end + 2) == f"by {name.text.lower()}"
    return (
        follows
        or is_repeated
        or (links.word_before(name) in _BEFORE_A_GROUP and not _has_value(reading, name))
    )


def _has_value(reading: Reading, name: Name) -> bool:
    filtered = [choice.mention for choice in reading.choices if choice.clause is Clause.FILTER]
    beside = (*reading.links.after(name, 1), *reading.links.before(name, 1))
    return any(
        m in filtered and (m.start == name.end or m.end == name.start) and not m.text[0].isdigit()
        for m in beside
    )


def _is_ranked(reading: Reading, mention: Mention) -> bool:
    links = reading.links
    is_of_a_date = isinstance(mention, Phrase) and any(
        m.end == mention.start for m in links.before(mention, 1)
    )
    if not links.cues(*RANKING, "fall") or links.cue_before(
        mention, "each", "by", reach=1 + is_of_a_date
    ):
        return False
    if links.word_before(mention) in _COUNTING or mention.text.lower().endswith("ly"):
        return False
    if isinstance(mention, Name) and (mention.is_verb or measures_of(reading, mention)):
        return False
    rivals = [
        m for m in links.before(mention) if isinstance(m, Name | Phrase) and _is_ranked(reading, m)
    ]
    return (
        isinstance(mention, Name) or (isinstance(mention, Phrase) and mention.means("series"))
    ) and not rivals


def _only_says_which_date(reading: Reading, mention: Mention) -> bool:
    """ "Monthly sales, by order date"."""
    links = reading.links
    following = links.next_of(Phrase, mention)
    if following and following.means("series") and following.start == mention.end:
        reading.use(mention)
        return True
    is_date = any(column.holds is Holds.DATE for column in reading.focus.columns(mention))
    return is_date and bool(links.cues("series"))
