"""The periods that a reply may hold, as GBNF: those that the words or the last query give."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rosesql.linking.mentions import Number, Period
from rosesql.linking.numbers import YEARS
from rosesql.linking.period_words import read_period, write_period
from rosesql.reading.gbnf import one_of, quoted
from rosesql.turns.context import Context

_BOUNDING = ("above", "below", "at_least", "at_most", "not")


def period_rules(context: Context, earlier: Sequence[str], is_a_form: bool) -> dict[str, str]:
    """`earlier` are the texts in the last query."""
    named, today = list(_named(context)), context.today
    ranges = list(_ranges(named))
    said = [*(text for period in named for text in spellings(period, context)), *ranges]
    said += [quoted(text) for text in earlier if read_period(text, today)]
    known = one_of(said if named and is_a_form else [*said, "'today'"])
    # Any other can only come from a count, as in "over 30 days old", or from the last one.
    counts = any(number.value not in YEARS for number in context.links.all(Number))
    is_open = not is_a_form and (counts or (said and not named))
    in_order = [one_of(spellings(p, context)) for p in sorted(named, key=lambda p: p.first)]
    return {
        "period": f"{known} | any-period" if is_open else known,
        "span": one_of(ranges) if ranges else "period",
        "latest": in_order[-1] if named else "period",
        "against": f'", " {in_order[0]}' if len({p.first for p in named}) > 1 else '""',
    }


def names_a_whole_period(context: Context) -> bool:
    """One that is not only a bound."""
    first = next(_named(context), None)
    return first is not None and not context.links.cue_before(first, *_BOUNDING)


def spellings(period: Period, context: Context) -> list[str]:
    words, span = period.text.lower(), (period.first, period.after)
    is_exact = read_period(words, context.today) == span
    return [quoted(text) for text in (write_period(*span), *[words] * is_exact)]


def _named(context: Context) -> Iterator[Period]:
    for mention in context.links.mentions:
        if isinstance(mention, Period):
            yield mention
        elif isinstance(mention, Number) and (year := read_period(mention.text, context.today)):
            yield Period(mention.start, mention.end, mention.text, *year)


def _ranges(named: Sequence[Period]) -> Iterator[str]:
    """From each period to the next that is named, where that is later."""
    for one, other in pairwise(named):
        first, last = (write_period(end.first, end.after).split("..") for end in (one, other))
        if one.after <= other.first:
            yield quoted(f"{first[0]}..{last[-1]}")
