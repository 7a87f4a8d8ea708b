"""The time between two dates of a row: "days from order date to shipped date"."""

from rosesql.catalog.schema import Column, Holds
from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name, Term
from rosesql.rules.evidence.choices import field
from rosesql.state.query import Aggregate, Formula, Function, Value

_IN_A_DAY = {"days": 1, "hours": 24, "minutes": 1440}
_JOINING = {"between": "and", "from": "to"}
_LENGTHS = ("time", "duration", "delay", *_IN_A_DAY)
_BEFORE_A_LENGTH = frozenset("number of total average avg mean".split())
_FUNCTIONS: dict[str, Function] = {"average": "avg", "sum": "sum"}


def with_durations(links: Links, knowledge: Knowledge) -> Links:
    """With a term for the length of time, where its two ends and its summary are named."""
    said = [word.folded for word in links.question.words]
    opening = next((i for i, w in enumerate(said) if w in _JOINING and said[i - 1] in _LENGTHS), 0)
    names = [name for name in links.all(Name) if name.start > opening][:2]
    if not opening or len(names) < 2 or _JOINING[said[opening]] not in links.words_between(*names):
        return links
    if len(links.words_between(*names)) > 2:
        return links
    starts, ends = (_dates(name, knowledge) for name in names)
    pairs = [(a, b) for a in starts for b in ends if a != b and a.table == b.table]
    start = opening - 1
    while start and said[start - 1] in _BEFORE_A_LENGTH:
        start -= 1
    cues = [c for c in links.cues(*_FUNCTIONS) if start <= c.start < opening]
    if not pairs or not cues:
        return links
    function = next(f for meaning, f in _FUNCTIONS.items() if cues[0].means(meaning))
    unit = next((word for word in said if word in _IN_A_DAY), "days")
    length = Formula("JULIANDAY(_2) - JULIANDAY(_1)", tuple(map(field, pairs[0])), "sqlite")
    if unit != "days":
        length = Formula("_1 * _2", (length, Value(_IN_A_DAY[unit])), "sqlite")
    end = names[1].end + 2 * (said[names[1].end : names[1].end + 2] == ["in", unit])
    text = links.question.written(start, end)
    figure = Aggregate(function, length)
    return links.with_mentions([Term(start, end, text, frozenset({"money"}), expression=figure)])


def _dates(name: Name, knowledge: Knowledge) -> list[Column]:
    """Those that it names, or else the first date of the table that it names."""
    own = [c for table in name.tables for c in knowledge.catalog[table].columns]
    named = sorted(name.columns, key=lambda column: -name.columns[column])
    return [c for c in named if c.holds is Holds.DATE] or [c for c in own if c.holds is Holds.DATE][
        :1
    ]
