"""Whether rows are a right result of a query, where SQL allows several.

It allows several for ties in an order or at a LIMIT, for a LIMIT with no order, and for a bare
column. A result is accepted only with a proof, so a right one may be missed, but never the reverse.
"""

import math
import random
import sqlite3
from bisect import bisect_left
from collections import Counter, defaultdict
from contextlib import closing
from decimal import Decimal
from itertools import groupby

from msgspec.structs import replace

from rosesql.errors import RoseSQLError
from rosesql.evaluation.match import same_rows
from rosesql.sources import open_source
from rosesql.state.lift import lift
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Field,
    Formula,
    Ordering,
    Output,
    Shown,
    Source,
)
from rosesql.state.render import render
from rosesql.state.stars import without_stars
from rosesql.state.tree import aggregates, find, rewrite, rewrite_blocks

ALL_ROWS = 10_000_000
_TOLERANCE = 1e-9
_SHUFFLES = 100


class Referee:
    def __init__(self, database):
        self.database = database
        self.source = open_source(database, 60)

    def close(self):
        self.source.close()

    def is_same(self, sql, expected, actual):
        return same_rows(*_snapped(expected, actual), ordered="order by" in sql.lower())

    def is_allowed(self, sql, actual):
        catalog = self.source.catalog()
        query = without_stars(lift(sql, catalog), catalog)
        return self._can_be_picked(query, actual) or self._comes_of_a_shuffle(query, actual)

    def _can_be_picked(self, query, actual):
        """For what the outermost query leaves open."""
        try:
            options = self._options(query)
        except RoseSQLError:
            return False
        rows, actual = _snapped([row for _, _, row in options], actual)
        groups = defaultdict(set)
        for (group, rank, _), row in zip(options, rows, strict=True):
            groups[group].add((rank, row))
        # If a bare column is sorted by, the group may take either end of its range.
        return any(
            _fills(actual, [_of_rank(each, end) for each in groups.values()], query)
            for end in (min, max)
        )

    def _options(self, query):
        """Each row that may be shown: the row or group that it stands for, its rank, its cells."""
        whole = replace(query, limit=None, offset=None)
        if isinstance(query, Block):
            whole = _with_keys(whole)
        rows = self.source.run(render(whole, "sqlite"), ALL_ROWS).rows
        if isinstance(query, Block):
            width, end = len(query.shown), len(query.shown) + len(query.order)
            keys = range(width, end)
        else:
            width = end = None
            keys = [ordering.expression.position - 1 for ordering in query.order]
        options = []
        for rank, (_, tied) in enumerate(groupby(*_snapped(rows), lambda r: [r[k] for k in keys])):
            for row in tied:
                group = len(options)
                if isinstance(query, Block) and _is_grouped(query):
                    group = row[end:]
                elif isinstance(query, Block) and query.distinct:
                    group = row[:width]
                options.append((group, rank, row[:width]))
        is_beyond = isinstance(query, Block) and query.distinct and _is_grouped(query)
        return [] if is_beyond else options

    def _comes_of_a_shuffle(self, query, actual):
        """For the rest: SQLite itself gives these rows, for some order of rows and of ties."""
        sql, chance = render(rewrite_blocks(query, _ties_broken), "sqlite"), random.Random(0)
        tables = {s.table for s in find(Source, query, nested=True)}
        tables &= {table.name for table in self.source.catalog().tables}
        for _ in range(_SHUFFLES):
            with closing(sqlite3.connect(":memory:", uri=True)) as copy:
                copy.text_factory = lambda text: text.decode(errors="replace")
                copy.create_function("random", 0, chance.random)
                copy.execute("ATTACH ? AS kept", (f"{self.database.resolve().as_uri()}?mode=ro",))
                for table in sorted(tables):
                    copy.execute(
                        f"CREATE TABLE `{table}` AS SELECT * FROM kept.`{table}` ORDER BY random()"
                    )
                rows, found = _snapped(copy.execute(sql).fetchall(), actual)
            if rows == found if query.order else Counter(rows) == Counter(found):
                return True
        return False


def _is_grouped(block):
    return bool(block.groups) or aggregates(block.shown)


def _with_keys(block):
    """Shows the sort keys and the groups too. Each row of a group comes with its figures."""

    def meant(node):
        return block.shown[node.position - 1].expression if isinstance(node, Output) else node

    block = rewrite(block, meant, nested=False)
    extra = (*(ordering.expression for ordering in block.order), *block.groups)
    wide = replace(block, shown=(*block.shown, *map(Shown, extra)), distinct=False)
    if not _is_grouped(block) or any(formula.aggregates for formula in find(Formula, block)):
        return wide
    figures = list(dict.fromkeys(find(Aggregate, block)))
    columns = {part: Field("totals", f"c{n}") for n, part in enumerate((*block.groups, *figures))}
    shown = tuple(Shown(part, field.column) for part, field in columns.items())
    totals = Source("totals", query=Block(shown, block.sources, block.filters, block.groups))
    same = [Comparison(group, "is", (columns[group],)) for group in block.groups]
    # Beside a lone MIN or MAX, SQLite promises the row that holds it.
    if len(extremes := [f for f in figures if f.function in ("min", "max")]) == 1:
        same.append(Comparison(extremes[0].argument, "is", (columns[extremes[0]],)))
    wide = rewrite(wide, lambda n: columns[n] if isinstance(n, Aggregate) else n, nested=False)
    filters = (*block.filters, *same, *wide.group_filters)
    return replace(
        wide, sources=(*block.sources, totals), filters=filters, groups=(), group_filters=()
    )


def _of_rank(options, end):
    rank = end(rank for rank, _ in options)
    return rank, {option for option in options if option[0] == rank}


def _fills(actual, groups, query):
    """Whether each row can be given a group of its own, of the rank that its place calls for."""
    ranks = sorted(rank for rank, _ in groups)[query.offset or 0 :][: query.limit]
    if not actual or len(ranks) != len(actual):
        return False
    wanted = Counter(zip(ranks, actual, strict=True))
    wanted -= Counter(next(iter(options)) for _, options in groups if len(options) == 1)
    offering, taken = defaultdict(list), {}
    for group, (_, options) in enumerate(groups):
        for option in options if len(options) > 1 else ():
            offering[option].append(group)

    def place(option, tried):
        for group in sorted(offering[option], key=taken.__contains__):
            if group not in tried:
                tried.add(group)
                if group not in taken or place(taken[group], tried):
                    taken[group] = option
                    return True
        return False

    return all(place(option, set()) for option in wanted.elements())


def _ties_broken(block):
    if block.limit is None:
        return block
    return replace(block, order=(*block.order, Ordering(Formula("RANDOM()", (), "sqlite"))))


def _snapped(*tables):
    """Rows as tuples, in which fractions within the tolerance of each other are one number."""
    cells = (cell for rows in tables for row in rows for cell in row)
    firsts = []
    for number in sorted({float(cell) for cell in cells if isinstance(cell, float | Decimal)}):
        if not firsts or not math.isclose(firsts[-1], number, rel_tol=_TOLERANCE):
            firsts.append(number)

    def snap(cell):
        if not isinstance(cell, int | float | Decimal):
            return cell
        at = bisect_left(firsts, cell)
        near = firsts[max(at - 1, 0) : at + 1]
        return next((n for n in near if math.isclose(n, cell, rel_tol=_TOLERANCE)), cell)

    return [[tuple(map(snap, row)) for row in rows] for rows in tables]
