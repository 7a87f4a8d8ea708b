"""Two conditions that no single row can meet: the question means either, or both in turn."""

from itertools import combinations

from msgspec.structs import replace

from rosesql.linking.mentions import Text
from rosesql.state.columns import field, table_of
from rosesql.state.query import (
    AnyOf,
    Block,
    Combination,
    Comparison,
    Expression,
    Field,
    Nested,
    Query,
    Shown,
)
from rosesql.state.tree import find, sources_used
from rosesql.turns.context import Context
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.contradiction import contradict


def impossible_conjunction(block: Block, context: Context) -> Problem | None:
    for one, other in combinations(block.filters, 2):
        if isinstance(one, Comparison) and isinstance(other, Comparison) and contradict(one, other):
            column = find(Field, one.left)[0].column
            message = f"No row can meet both conditions on {column}."
            return Problem(message, _mended(block, one, other, context), is_a_guess=True)
    return None


def _mended(block: Block, one: Comparison, other: Comparison, context: Context) -> Query:
    rest = tuple(c for c in block.filters if c not in (one, other))
    key = _shared_by(block, one, context)
    if key is None:
        return replace(block, filters=(*rest, _either(one, other)))
    sides = [Block((Shown(key),), block.sources, (*rest, c)) for c in (one, other)]
    if replace(block, filters=(), distinct=False) == Block((Shown(key),), block.sources):
        return Combination("intersect", sides[0], sides[1])
    first, second = (Comparison(key, "in", (Nested(side),)) for side in sides)
    if (
        sources_used(replace(block, sources=(), filters=()))
        == [key.source]
        == [block.sources[0].name]
    ):
        return replace(block, sources=block.sources[:1], filters=(first, second))
    return replace(block, filters=(*rest, one, second))


def _shared_by(block: Block, condition: Comparison, context: Context) -> Field | None:
    """What must occur with both values, unless the question only lists alternatives."""
    catalog, graph = context.knowledge.catalog, context.knowledge.graph
    subject = table_of(block.sources[0].name, block, catalog)
    tested = table_of(find(Field, condition.left)[0].source, block, catalog)
    if not subject or not tested or context.links.cues("each"):
        return None
    links = context.links
    values = links.all(Text)
    is_owner = (
        bool(values) and "of" in links.question.folded(values[0].start - 3, values[0].start).split()
    )
    if is_owner and not links.cues("both"):
        return None
    if graph.reaches_many(subject.name, tested.name) and subject.identity:
        return replace(field(subject.identity[0]), source=block.sources[0].name)
    shown = find(Field, block.shown)
    narrows = links.cues("also") and links.cues("pointer", "pronoun")
    return shown[0] if shown and (links.cues("both") or narrows) else None


def _either(one: Comparison, other: Comparison) -> Expression:
    if one.operator in ("=", "in"):
        return Comparison(one.left, "in", one.right + other.right)
    return AnyOf((one, other))
