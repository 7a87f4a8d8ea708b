"""Which columns of a table can stand together in an analysis, going by the data."""

from collections.abc import Sequence
from itertools import groupby, permutations

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing.values import ValueIndex
from rosesql.linking.mentions import Name, Term, Text
from rosesql.short_sql.periods import is_date
from rosesql.state.tree import sources_used
from rosesql.turns.context import Context

_FEWEST_MILESTONES = 3


def in_question(columns: Sequence[Column], context: Context) -> Sequence[Column]:
    """Those of the tables that the words or the last query touch, if one of these has events."""
    links, names = context.links, context.links.all(Name)
    tables = {table for name in names for table in name.tables}
    # A name that several tables have is the named one's.
    homes = [{c.table for c, score in n.columns.items() if score == n.score} for n in names]
    homes += [{column.table for column in text.places} for text in links.all(Text)]
    homes += [set(sources_used(term.expression)) for term in links.all(Term)]
    tables = tables.union(*(home for home in homes if home.isdisjoint(tables)))
    tables |= context.base.tables if context.base else set()
    own = [column for column in columns if column.table in tables]
    return own if events(own) else columns


def owners(columns: Sequence[Column]) -> list[Column]:
    """Those that say whose a row is. In a table without keys, any text that repeats may."""
    found: list[Column] = []
    for own in _by_table(columns):
        keys = [c for c in own if c.part is Part.KEY and not c.unique]
        found += keys or [c for c in own if c.holds is Holds.TEXT and c.repeats and not is_date(c)]
    return found


def events(columns: Sequence[Column]) -> list[tuple[Column, Column]]:
    """Who, and when."""
    dates = list(filter(is_date, columns))
    return [(who, when) for who in owners(columns) for when in dates if who.table == when.table]


def lifetimes(columns: Sequence[Column], values: ValueIndex) -> list[tuple[Column, Column]]:
    """A start and an end. Of two dates, the end is the one that may be missing, or the second."""

    def rank(column: Column) -> tuple[bool, int]:
        return bool(column.profile.missing) or values.may_be_null(column), columns.index(column)

    pairs = (pair for own in _by_table(columns) for pair in permutations(filter(is_date, own), 2))
    return [(start, end) for start, end in pairs if rank(start) < rank(end)]


def milestones(columns: Sequence[Column]) -> list[list[Column]]:
    """The dates of each table that has enough for a funnel."""
    dates = (list(filter(is_date, own)) for own in _by_table(columns))
    return [own for own in dates if len(own) >= _FEWEST_MILESTONES]


def _by_table(columns: Sequence[Column]) -> list[list[Column]]:
    return [list(own) for _, own in groupby(columns, lambda column: column.table)]
