"""By what a question divides its figures, and what it ranks."""

from dataclasses import replace
from typing import cast

from rosesql.catalog.schema import Holds, Part
from rosesql.linking.mentions import Cue, Mention, Name, Text
from rosesql.linking.names import STRONG
from rosesql.rules.analysis.frame import Dimension, Frame, by_column, entity
from rosesql.rules.analysis.measures import measures_of
from rosesql.rules.analysis.phrases import Phrase
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.dependency import lacks_an_object
from rosesql.rules.evidence.choices import Clause, field, option
from rosesql.rules.evidence.clocks import clock_for
from rosesql.rules.evidence.keys import RANKING
from rosesql.rules.evidence.reading import Reading, names_people
from rosesql.rules.evidence.shown import coordinated
from rosesql.state.query import Bucket, Field, Grain
from rosesql.state.tree import find, sources_used

_BEFORE_A_GROUP = frozenset("across within among".split())
_OF_THE_ROWS = ("of them", "of these", "of those")
COUNTING = frozenset("most least fewest".split())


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
    is_owned = (
        following and reading.focus.owner(following) is mention and following.start == mention.end
    )
    if (
        following
        and is_owned
        and following not in reading.used
        and _names_a_kind(reading, following)
    ):
        reading.use(mention)
        return dimension_of(reading, following, fact)
    if (table := reading.focus.table(mention)) and entity(table, reading.catalog).keys:
        reading.use(mention)
        return entity(table, reading.catalog)
    found = [by_column(column, reading.catalog) for column in reading.focus.columns(mention)]
    if mention.noun == "id":
        found = [replace(each, shown=each.shown[:1]) for each in found]
    if not found:
        return None
    reading.offer(Clause.SHOW, mention, (option(each.shown[0]) for each in found))
    column = reading.focus.columns(mention)[0]
    if column.holds is Holds.DATE:
        day = Bucket(field(column), "day")
        return Dimension((day,), (day,), is_time=True)
    return found[0]


def _people(reading: Reading, earlier: Frame, fact: str) -> str | None:
    """Whom "who" asks for: the people of the last answer, or else the nearest."""
    graph = reading.knowledge.graph
    paths = {
        t: graph.path([fact], t)
        for t in (
            *sources_used(earlier.keys),
            *sorted(graph.within(fact, 3), key=lambda t: graph.distance(fact, t) or 0),
        )
    }
    above = [
        t for t, path in paths.items() if path is not None and not any(map(graph.multiplies, path))
    ]
    return next((table for table in above if names_people(reading.catalog[table])), None)


def read_dimensions(reading: Reading, wishes: Wishes, earlier: Frame, fact: str) -> None:
    links = reading.links
    ranks = bool(ranking_cues(reading))
    for cue in links.cues("each"):
        # "In each of the countries A and B" names the column that it also filters.
        if (
            (name := links.next_of(Name, cue))
            and cue not in reading.used
            and has_value(reading, name)
        ):
            reading.used.discard(name)
    for mention in links.mentions:
        is_period = isinstance(mention, Phrase) and mention.means("series")
        if mention in reading.used or not (is_period or isinstance(mention, Name)):
            continue
        ranked = ranks and not wishes.ranked and is_ranked(reading, mention)
        if isinstance(mention, Name) and not (ranked or heads_a_group(reading, mention)):
            continue
        if _only_says_which_date(reading, mention):
            continue
        listed = coordinated(reading, mention) if isinstance(mention, Name) else [mention]
        for each in (m for m in listed if m not in reading.used):
            if found := dimension_of(reading, each, fact):
                reading.use(each, links.cue_before(each, "each", "by", reach=2))
                if ranked and each is mention:
                    wishes.ranked = found
                else:
                    wishes.dimensions.append(found)
    for cue in reading.free_cues("each") if reading.base_subject and not earlier.figures else ():
        if links.question.folded(cue.end, cue.end + 2) in _OF_THE_ROWS or lacks_an_object(
            cue, links
        ):
            wishes.dimensions.append(entity(reading.base_subject or fact, reading.catalog))
            reading.use(cue)
    for cue in reading.free_cues("who") if ranks and not wishes.ranked else ():
        if named := [each for each in earlier.dimensions if each.keys != each.shown]:
            wishes.ranked = named[-1]
            reading.use(cue)
        elif person := _people(reading, earlier, fact):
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
        is_compared = bool(links.cue_before(name, "versus")) and name.is_plural
        is_subject = (
            is_new
            and wishes.lists_groups
            and not wishes.dimensions
            and not wishes.ranked
            and (links.is_requested(name) or name is links.all(Name)[0])
        )
        if is_subject:
            name = reading.focus.owner(name) or name
        is_listed = is_listed or is_compared or is_subject
        is_listed = is_listed or (
            bool(wishes.replaced) and not wishes.dimensions and not name.is_verb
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


def _names_a_kind(reading: Reading, name: Name) -> bool:
    return bool(reading.focus.columns(name)) and not name.is_verb and not measures_of(reading, name)


def heads_a_group(reading: Reading, name: Name) -> bool:
    links = reading.links
    cue = links.cue_before(name, "each", "by") or links.cue_before(name, "distinct", "possessive")
    if cue and cue.means("distinct", "possessive"):
        cue = links.cue_before(cue, "each", "by")
    is_passive = cue is not None and cue.noun == "by" and has_value(reading, name)
    if cue and links.word_before(cue).endswith(("ed", "en")) and not links.cue_before(cue, "sort"):
        is_passive = is_passive or any(isinstance(m, Text) for m in links.after(name, 2))
    follows = cue is not None and name.start - cue.end <= 2 and not is_passive
    is_repeated = links.question.folded(name.end, name.end + 2) == f"by {name.text.lower()}"
    is_after_a_period = links.word_before(name) == "and" and any(
        isinstance(m, Phrase)
        and m.means("series")
        and m.end + 1 == name.start
        and links.cue_before(m, "each", "by")
        for m in links.before(name, 1)
    )
    return (
        follows
        or (is_after_a_period and not measures_of(reading, name))
        or is_repeated
        or (links.word_before(name) in _BEFORE_A_GROUP and not has_value(reading, name))
    )


def has_value(reading: Reading, name: Name) -> bool:
    filtered = [choice.mention for choice in reading.choices if choice.clause is Clause.FILTER]
    beside = (*reading.links.after(name, 1), *reading.links.before(name, 1))
    return any(
        m in filtered and reading.links.touch(name, m) and not m.text[0].isdigit() for m in beside
    )


def is_ranked(reading: Reading, mention: Mention) -> bool:
    links = reading.links
    is_of_a_date = isinstance(mention, Phrase) and any(
        m.end == mention.start for m in links.before(mention, 1)
    )
    if not links.cues(*RANKING, "fall") or links.cue_before(
        mention, "each", "by", reach=1 + is_of_a_date
    ):
        return False
    if links.word_before(mention) in COUNTING or mention.text.lower().endswith("ly"):
        return False
    if isinstance(mention, Name) and (mention.is_verb or measures_of(reading, mention)):
        return False
    rivals = [
        m for m in links.before(mention) if isinstance(m, Name | Phrase) and is_ranked(reading, m)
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
    if links.question.folded(mention.end) == "date" and links.cues("series"):
        reading.use(mention, *links.after(mention, 1))
        return True
    return is_date and bool(links.cues("series"))
