""" "Only this" and "not this", said of a cell of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog, Holds, Part
from rosesql.cells import as_json, as_text, without_noise
from rosesql.editing.pointing import Gesture
from rosesql.editing.pointing.blocks import expressions_shown, is_settled, plain
from rosesql.editing.pointing.narrowing import Pair, only, without
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.sources.base import Source
from rosesql.state import query as nodes
from rosesql.state.columns import column_of, table_of
from rosesql.state.describe import describe_part
from rosesql.state.query import Block, Comparison, Expression, Field, Formula, Query, Shown, Value
from rosesql.state.tree import aggregates, find, first_block, sources_used

Rows = Sequence[Sequence[Any]]
_MOST_NEW_ROWS = 10_000
_LONGEST_NAME = 60
_OPAQUE_TYPES = ("blob", "bytea", "binary", "json", "[]", "array", "struct", "map(", "interval")


@dataclass(frozen=True)
class Seen:
    """One row of a result as the user saw it, which may have been long ago."""

    rows: Rows
    row: int

    def __post_init__(self) -> None:
        if not 0 <= self.row < len(self.rows):
            raise InputError(f"The answer has {len(self.rows):,} rows. Choose one of them.")

    @property
    def cells(self) -> Sequence[Any]:
        return self.rows[self.row]

    def among(self, rows: Rows, query: Query) -> int:
        """Where it stands now. Its figures may have changed, if its name tells it apart."""
        width, shown = len(self.cells), first_block(query).shown
        now = [[as_json(without_noise(cell)) for cell in row[:width]] for row in rows]
        cells = [as_json(without_noise(cell)) for cell in self.cells]
        if same := [at for at, row in enumerate(now) if row == cells]:
            return same[min(self.rows[: self.row].count(self.cells), len(same) - 1)]
        names = [at for at in range(width) if len(shown) != width or not aggregates(shown[at])]
        alike = [at for at, row in enumerate(now) if all(row[n] == cells[n] for n in names)]
        if len(alike) != 1:
            raise InputError("The data has changed, and that row is not there now. Ask again.")
        return alike[0]


def pointable(query: Query, width: int, catalog: Catalog) -> list[int]:
    """`width` is that of the result, which a star may have outgrown since."""
    block = plain(query)
    if not isinstance(block, Block) or not block.sources:
        return []
    if len(shown := expressions_shown(block, catalog)) != width:
        return []
    return [at for at, expression in enumerate(shown) if _keys(expression, block, catalog)]


def point_at(
    query: Query, seen: Seen, column: int, keep: bool, source: Source, knowledge: Knowledge
) -> Gesture:
    block, catalog = plain(query), knowledge.catalog
    if column not in pointable(query, len(seen.cells), catalog) or not isinstance(block, Block):
        raise InputError("That column cannot narrow the answer. Choose a name or a category.")
    if block.total and seen.row == len(seen.rows) - 1:
        raise InputError("That is the total. Choose one of the rows above it.")
    shown = expressions_shown(block, catalog)
    keys = _keys(shown[column], block, catalog)
    cells = dict(zip(shown, seen.cells, strict=True))
    named = [e for e in shown if not aggregates(e) and is_settled(e, keys, block, catalog)]
    named = [e for e in named if e not in keys or not _is_id(e, block, catalog)] or named
    named = named if block.groups else [shown[column]]
    # A computed number is shown without its noise, and the database compares the whole of it.
    if not all(
        key in cells and (isinstance(key, Field) or not isinstance(cells[key], float))
        for key in keys
    ):
        keyed = replace(block, shown=(*block.shown, *map(Shown, keys)))
        rows = source.run(source.compile(keyed, catalog), len(seen.rows) + _MOST_NEW_ROWS).rows
        found = rows[seen.among(rows, block)][-len(keys) :]
        cells |= zip(keys, map(as_json, found), strict=True)
    pairs = [(key, _value(cells[key], key, block, source, knowledge)) for key in keys]
    if block.groups:
        labels = [(e, Value(cells[e])) for e in named if isinstance(cells[e], str)]
        pairs = [each for pair in pairs for each in _by_name(pair, labels, block, source, catalog)]
    name = " ".join(_name(cells[e], e, block) for e in dict.fromkeys(named)) or "this row"
    name = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
    if keep:
        return Gesture(only(block, pairs), f"Only {name}")
    return Gesture(without(block, pairs, knowledge), f"Not {name}")


def _keys(shown: Expression, block: Block, catalog: Catalog) -> tuple[Expression, ...]:
    """What a cell of this column stands for. A figure stands for its whole group."""
    if any(" OVER " in formula.template.upper() for formula in find(Formula, shown)):
        return block.groups
    if not block.groups:
        column = column_of(shown, block, catalog)
        is_opaque = column and any(word in column.type.lower() for word in _OPAQUE_TYPES)
        is_plain = find(Field, shown) and not find(nodes.Nested, shown)
        return (shown,) if is_plain and not is_opaque and not aggregates(block.shown) else ()
    if any(isinstance(key, nodes.Output | nodes.Funnel) for key in block.groups):
        return ()
    if shown in block.groups:
        return (shown,)
    own = (key for key in block.groups if is_settled(shown, [key], block, catalog))
    return block.groups if aggregates(shown) else tuple(own)[:1] or block.groups


def _is_id(expression: Expression, block: Block, catalog: Catalog) -> bool:
    column = column_of(expression, block, catalog)
    return bool(column and column.part is Part.KEY)


def _value(cell: Any, key: Expression, block: Block, source: Source, knowledge: Knowledge) -> Value:
    if isinstance(cell, list | dict):
        raise InputError("That cell holds several values. Choose a name or a category.")
    column = column_of(key, block, knowledge.catalog)
    # JSON has a T between a date and its time. Only SQLite compares the two as text.
    if column and column.holds is Holds.DATE and source.dialect != "sqlite" and cell:
        return Value(str(cell).replace("T", " "))
    return Value(cell)


def _by_name(
    pair: Pair, labels: list[Pair], block: Block, source: Source, catalog: Catalog
) -> list[Pair]:
    """A name reads better than an id, and may stand for it where no other row has that name."""
    key = pair[0]
    own = [(e, text) for e, text in labels if is_settled(e, [key], block, catalog)]
    owners = sources_used(label for label, _ in own)
    table = table_of(owners[0], block, catalog) if len(owners) == 1 else None
    if not table or not _is_id(key, block, catalog) or key in dict(labels):
        return [pair]
    if not is_settled(key, [Field(owners[0], c.name) for c in table.identity], block, catalog):
        return [pair]
    tests = tuple(Comparison(label, "=", (text,)) for label, text in own)
    namesakes = Block((Shown(Value(1)),), (nodes.Source(owners[0], table.name),), tests)
    return own if len(source.run(source.compile(namesakes, catalog), 2).rows) == 1 else [pair]


def _name(cell: Any, shown: Expression, block: Block) -> str:
    if isinstance(cell, str) and cell.strip():
        return cell
    subject = describe_part(shown, block)
    return f"missing {subject}" if cell is None else f"{subject} {as_text(cell).strip() or 'blank'}"
