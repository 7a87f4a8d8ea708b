"""Sort orders."""

from rosesql.linking.mentions import Cue, Name
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.keys import Key, by_adjective, key_after, targets_of
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.shown import coordinated
from rosesql.state.columns import field
from rosesql.state.query import Aggregate, Expression, Field, Ordering

_SORTING = ("sort", "ascending", "descending", "alphabetical")


def read_sorting(reading: Reading) -> None:
    cues = reading.free_cues(*_SORTING)
    if reading.varies and reading.base and reading.base.order and not cues:
        cues = [cue for cue in reading.free_cues("by") if not reading.links.before(cue)]
    if not cues:
        return
    links = reading.links
    if reading.limit and reading.free_cues("high", "low", "superlative"):
        reading.use(*cues)
        return
    by = next((cue for cue in reading.free_cues("by") if cue.start > cues[0].start - 7), None)
    keys = (key_after(reading, cue) for cue in ([by] if by else []) + cues[::-1])
    key = next((k for k in keys if k.cues or reading.focus.columns(k.name)), Key())
    if " to " in cues[-1].text and not key.name:
        key = key_after(reading, cues[-1])
    from_the_top = [
        c
        for c in reading.free_cues("high", "low", "superlative", "adjective")
        if c.start >= cues[0].start
    ]
    descending = bool(links.cues("descending")) or any(c.means("high") for c in from_the_top[:1])
    if reading.base and reading.base.order:
        if cues[0].text.lower().startswith(("revers", "other")):
            descending = not reading.base.order[0].descending
        elif cues[0].means("by"):
            descending = reading.base.order[0].descending
    adjective = key.adjective or next((cue for cue in from_the_top if cue.scales), None)
    targets = targets_of(reading, key, counts=" to " in cues[-1].text)
    orderings = by_adjective(reading, adjective, True)
    if adjective and adjective.scales and not orderings:
        descending = adjective.scales[0].high
    if targets or not orderings:
        implied = {ordering.expression: ordering.descending for ordering in orderings}
        targets = targets or _shown_or_earlier(reading, cues)
        orderings = [Ordering(target, implied.get(target, descending)) for target in targets]
    others = [n for n in coordinated(reading, key.name)[1:] if reading.focus.columns(n)]
    then = [Ordering(field(reading.focus.columns(name)[0]), descending) for name in others]
    if reading.offer(Clause.ORDER, cues[0], (option(first, *then) for first in orderings)):
        reading.use(*cues, *from_the_top, by, *key.cues, *others)
        is_only_name = links.all(Name) == [key.name] and not reading.base
        reading.use(None if is_only_name else key.name)


def _shown_or_earlier(reading: Reading, cues: list[Cue]) -> list[Expression]:
    """What a sort with no stated key may be about."""
    named: list[Expression] = [
        field(column) for name in reading.free_names() for column in reading.focus.columns(name)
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
    figures = [e for e in candidates if not (c := reading.column_of(e)) or c.is_numeric]
    return candidates if base and base.order else figures + candidates
