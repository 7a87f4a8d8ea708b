"""Rankings, extremes and sort orders."""

from dataclasses import dataclass
from dataclasses import field as default

from rosesql.catalog.names import singular
from rosesql.catalog.schema import Column, Part
from rosesql.reasoning.evidence.choices import Clause, count_of, field, option
from rosesql.reasoning.evidence.reading import Reading
from rosesql.reasoning.evidence.shown import could_name_a_column
from rosesql.reasoning.lexicon import ORDINALS
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number
from rosesql.state.query import Aggregate, Expression, Field, Ordering
from rosesql.state.tree import aggregates, find

_RANKING = ("high", "low", "superlative", "first", "last")
_SORTING = ("sort", "ascending", "descending", "alphabetical")
_COUNTING_WORDS = ("most", "least", "fewest")
_ORDERED_PARTS = (Part.MEASURE, Part.TIME)


@dataclass
class _Key:
    """The words after "highest" or "sort by" that say what is compared."""

    function: Cue | None = None
    adjective: Cue | None = None
    common: Cue | None = None
    name: Name | None = None
    loose: list[Loose] = default(default_factory=list)


def read_limit(reading: Reading) -> None:
    """ "Top 3", "the 5 cheapest", "the ten customers with the most orders"."""
    links = reading.links
    for number in links.all(Number):
        if not isinstance(number.value, int) or not 0 < number.value < 1500 or number.counts_times:
            continue
        if links.cue_before(
            number, "above", "below", "at_least", "at_most", "between", "comparative"
        ):
            continue
        ranks_before = (cue := links.cue_before(number, *_RANKING)) and cue.end == number.start
        following = next(iter(links.after(number)), None)
        adjacent = following is not None and following.start == number.end
        ranks_after = adjacent and isinstance(following, Cue) and following.means(*_RANKING)
        introduced = links.word_before(number) in (
            "the",
            "which",
            "what",
            "show",
            "list",
            "me",
            "any",
        )
        if ranks_before or ranks_after or (adjacent and introduced and isinstance(following, Name)):
            if not (introduced and links.cue_before(number, "pointer")):
                reading.limit = number.value
            reading.use(number)
        elif links.word_before(number) in ("those", "these"):
            reading.use(number)


def read_sorting(reading: Reading) -> None:
    cues = reading.free_cues(*_SORTING)
    if not cues:
        return
    links = reading.links
    by = next((cue for cue in reading.free_cues("by") if cue.start > cues[0].start - 3), None)
    keys = [_key_after(reading, cue) for cue in ([by] if by else []) + cues[::-1]]
    key = next(
        (k for k in keys if k.function or k.adjective or reading.focus.columns(k.name)), _Key()
    )
    if reading.free_cues(*_RANKING) and reading.limit:
        reading.use(*cues)
        return
    descending = bool(links.cues("descending"))
    if reading.base and reading.base.order and cues[0].text.lower().startswith("revers"):
        descending = not reading.base.order[0].descending
    from_the_top = [c for c in reading.free_cues(*_RANKING) if c.start > cues[0].start]
    if from_the_top and not key.name:
        key.adjective = key.adjective or (from_the_top[0] if from_the_top[0].scales else None)
    descending = descending or any(cue.means("high") for cue in from_the_top[:1])
    orderings = _by_adjective(reading, key.adjective, True) if not key.name else []
    targets = _targets(reading, key, counts=False) or _shown_or_earlier(reading, cues)
    orderings = orderings or [Ordering(target, descending) for target in targets]
    if reading.offer(Clause.ORDER, cues[0], map(option, orderings)):
        reading.use(*cues, *from_the_top, by, key.function, key.adjective)
        is_only_name = links.all(Name) == [key.name] and not reading.base
        reading.use(None if is_only_name else key.name)


def read_ranking(reading: Reading) -> None:
    cues = [cue for cue in reading.free_cues(*_RANKING) if not _is_part_of_a_name(reading, cue)]
    for cue in cues:
        _show_extreme(reading, cue)
    cues = [cue for cue in cues if cue not in reading.used]
    if not cues:
        return
    cue = cues[-1]
    key = _key_after(reading, cue)
    by = next((c for c in reading.free_cues("by") if c.start > cue.start), None)
    if by and (reading.focus.columns((stated := _key_after(reading, by)).name) or stated.function):
        key = stated
        reading.use(by)
    orderings, assumed = _orderings(reading, cue, key)
    positional = cue.means("first") and reading.limit is not None
    if (positional and assumed) or reading.offer(
        Clause.ORDER, cue, map(option, orderings), assumed=assumed
    ):
        reading.use(*cues, key.function, key.adjective, key.common)
        noun = key.name.text.lower() if key.name and key.name not in reading.used else ""
        several = cue.text.lower() in ("top", "best") and singular(noun) != noun
        reading.limit = reading.limit or (None if several else 1)
        if ordinal := reading.links.cue_before(cue, "ordinal"):
            reading.offset = ORDINALS[ordinal.text.lower()] - 1
            reading.use(ordinal)


def _is_part_of_a_name(reading: Reading, cue: Cue) -> bool:
    """ "First and last name"."""
    following = reading.links.next_of(Name, cue, "first", "last")
    named = following is not None and following.text.lower().removesuffix("s").endswith("name")
    return named and cue.means("first", "last")


def _key_after(reading: Reading, cue: Cue) -> _Key:
    key = _Key(adjective=cue if cue.scales else None)
    previous: Mention = cue
    for mention in reading.links.after(cue):
        if set(reading.links.words_between(previous, mention)) & {
            "in",
            "for",
            "from",
            "among",
            "that",
        }:
            break
        previous = mention
        if isinstance(mention, Name):
            key.name = mention
            break
        if isinstance(mention, Loose):
            key.loose.append(mention)
        elif isinstance(mention, Cue) and mention.means("count", "sum", "average"):
            key.function = mention if not key.function or mention.means("count") else key.function
        elif isinstance(mention, Cue) and mention.means("common"):
            key.common = mention
        elif isinstance(mention, Cue) and mention.scales and not key.adjective:
            key.adjective = mention
        elif isinstance(mention, Cue) and mention.means("each", "by", "which", "who", "not"):
            break
    return key


def _show_extreme(reading: Reading, cue: Cue) -> None:
    """ "The highest price" wants the price itself, unless something else was asked for first."""
    links, key = reading.links, _key_after(reading, cue)
    if reading.limit or key.function or key.common or links.cue_before(cue, "ordinal"):
        return
    grouped = [links.next_of(Name, each, "distinct") for each in links.cues("each")]
    for earlier in links.before(cue):
        asked = isinstance(earlier, Name) and earlier not in reading.used and earlier not in grouped
        aggregated = asked and links.cue_before(earlier, "count", "sum", "average")
        if asked and not aggregated and not grouped and not links.cue_before(earlier, "narrow"):
            return
        if isinstance(earlier, Cue) and earlier.means("who", "which", "where", "everything"):
            return
        if isinstance(earlier, Loose) and could_name_a_column(reading, earlier):
            return
    if {"with", "has", "have", "had", "one"} & set(
        links.question.folded(cue.start - 2, cue.start).split()
    ):
        return
    columns = [c for c in reading.focus.columns(key.name) if c.is_numeric or c.part is Part.TIME]
    if not key.name and reading.base and not key.adjective:
        shown = [item.expression for item in reading.base.shown]
        measured = find(
            Field, [e for e in shown if aggregates(e)] or ([] if reading.base.limit else shown)
        )
        columns = [c for f in measured if (c := reading.column_of(f)) and c.part in _ORDERED_PARTS]
        columns = (
            columns if len(shown) == 1 or (not reading.base.groups and aggregates(shown)) else []
        )
    options = [
        option(Aggregate("max" if high else "min", field(column)))
        for column in columns
        for high in _directions(reading, cue, key, column)
    ]
    if reading.offer(Clause.SHOW, cue, options):
        reading.use(key.adjective)
        if not links.next_of(Cue, cue):
            reading.use(key.name)


def _directions(reading: Reading, cue: Cue, key: _Key, column: Column | None) -> list[bool]:
    """True for the high end. An unknown adjective leaves both to the model."""
    if key.adjective:
        measured = [high for c, high in reading.measured_by(key.adjective.scales) if c == column]
        high = (measured or [key.adjective.scales[0].high])[0]
        return [high != cue.means("low")]
    return (
        [True]
        if cue.means("high", "last")
        else [False]
        if cue.means("low", "first")
        else [True, False]
    )


def _orderings(reading: Reading, cue: Cue, key: _Key) -> tuple[list[Ordering], bool]:
    counts = cue.text.lower() in _COUNTING_WORDS and not key.adjective
    targets = _targets(reading, key, counts)
    if targets and not key.common:
        reading.use(key.name)
    if not targets and (
        by_adjective := _by_adjective(reading, key.adjective, not cue.means("low"))
    ):
        if not (
            reading.earlier_aggregates() and reading.base and reading.base.groups and not key.name
        ):
            return by_adjective, False
    assumed = not targets
    if not targets and reading.base and not key.loose:
        earlier = [o.expression for o in reading.base.order] or _figures_shown(reading)
        targets, assumed = earlier, not earlier
    if not targets:
        parts = (Part.TIME,) if cue.means("first", "last") else _ORDERED_PARTS
        beside = [
            n
            for n in reading.links.before(cue, 1)
            if n not in reading.used and n.end >= cue.start - 1
        ]
        named = [c for n in beside for c in reading.focus.columns(n) if c.part in _ORDERED_PARTS]
        reading.use(*(beside if named else ()))
        targets = [field(column) for column in named or reading.columns(*parts)]
        if counts and not named:
            targets.insert(len(targets) if key.loose else 0, _implied_count(reading))
    orderings = [
        Ordering(target, high)
        for target in targets
        for high in _directions(reading, cue, key, reading.column_of(target))
    ]
    return orderings, assumed


def _targets(reading: Reading, key: _Key, counts: bool) -> list[Expression]:
    table, columns = reading.focus.table(key.name), reading.focus.columns(key.name)
    ordered = [column for column in columns if column.part in _ORDERED_PARTS]
    function = key.function
    if key.common:
        return [count_of(columns[0].table) if columns else _implied_count(reading)]
    if (
        (function
        and function.means("count"))
        or (counts and not (key.loose and table == reading.subject))
    ):
        if table:
            return [count_of(table)]
        if columns and not any(column.part is Part.MEASURE for column in columns):
            return [Aggregate("count", field(columns[0]), distinct=True)]
        if function and function.means("count") and not columns:
            return [_implied_count(reading)]
    if function and function.means("average", "sum") and not columns:
        wanted = "avg" if function.means("average") else "sum"
        earlier = [a for a in reading.earlier_aggregates() if a.function in (wanted, "count")]
        return [*earlier] or [Aggregate(wanted, field(c)) for c in reading.nearby(Part.MEASURE)]
    if key.adjective and not ordered:
        return []
    targets: list[Expression] = []
    for plain in map(field, ordered or columns):
        summed = Aggregate("sum", plain)
        if function and function.means("average"):
            targets.append(Aggregate("avg", plain))
        elif function and function.means("sum"):
            targets += (
                [summed] if plain.source != reading.subject or _by_category(reading) else [plain]
            )
        elif reading.base and reading.base.groups:
            targets += [a for a in reading.earlier_aggregates() if a.argument == plain][:1] or [
                plain
            ]
        else:
            adds_up = (counts or function) and reading.is_many(plain.source)
            targets += [summed] if adds_up else [plain]
    return targets


def _by_category(reading: Reading) -> bool:
    """Whether the rows are groups, as in "the country with the highest total"."""
    first = reading.links.all(Name)[0]
    is_category = any(not column.unique for column in reading.focus.columns(first))
    return is_category or bool(reading.base and reading.base.groups)


def _by_adjective(reading: Reading, adjective: Cue | None, more: bool) -> list[Ordering]:
    measured = reading.measured_by(adjective.scales) if adjective else []
    return [Ordering(field(column), high == more) for column, high in measured]


def _implied_count(reading: Reading) -> Expression:
    earlier = [a for a in reading.earlier_aggregates() if a.function == "count"]
    return earlier[0] if earlier else reading.implied_count()


def _figures_shown(reading: Reading) -> list[Expression]:
    shown = [item.expression for item in reading.base.shown] if reading.base else []
    measures = [e for e in shown if (c := reading.column_of(e)) and c.part in _ORDERED_PARTS]
    grouped = reading.base is not None and bool(reading.base.groups)
    return [*reading.earlier_aggregates()] if grouped else measures


def _shown_or_earlier(reading: Reading, cues: list[Cue]) -> list[Expression]:
    """What a sort with no stated key may be about."""
    named: list[Expression] = [
        field(c) for n in reading.free_names() for c in reading.focus.columns(n)
    ]
    base = reading.base
    earlier = (
        [o.expression for o in base.order] + [s.expression for s in base.shown] if base else []
    )
    labels = [field(column) for column in reading.catalog[reading.subject].labels]
    candidates = named or [e for e in earlier if isinstance(e, Field | Aggregate)] or [*labels]
    if any(cue.means("alphabetical") for cue in cues):
        texts = [e for e in candidates if (c := reading.column_of(e)) and not c.is_numeric]
        return texts[:1] or [*labels[:1]]
    return candidates
