"""Which of two compared columns is the greater. A small model often has it the wrong way round."""

from msgspec.structs import replace

from rosesql.linking.mentions import Name
from rosesql.state.query import Comparison, Field, Node, Query
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context

_UNEQUAL = ("<", "<=", ">", ">=")


def with_named_direction(plan: Query, context: Context) -> Query:
    """In "paid after the due date", the column that the cue points at is the bound."""
    links = context.links
    cues = links.cues("above", "below")
    bound = links.next_of(Name, cues[0], "pointer", "possessive") if len(cues) == 1 else None
    if not bound or links.cues("not"):
        return plan
    named = {Field(c.table, c.name) for c, score in bound.columns.items() if score == bound.score}

    def turned(node: Node) -> Node:
        match node:
            case Comparison(Field() as left, sign, (Field() as right,)) if sign in _UNEQUAL:
                lesser, greater = (left, right) if sign.startswith("<") else (right, left)
                wrong, other = (greater, lesser) if cues[0].means("above") else (lesser, greater)
                if wrong in named and other not in named and node not in kept:
                    return replace(node, left=right, right=(left,))
        return node

    kept = find(Comparison, context.base.plan.query) if context.base else []
    return rewrite(plan, turned, nested=False)
