"""Which side of a comparison is the greater. A small model often has it the wrong way round."""

from msgspec.structs import replace

from rosesql.linking.mentions import Name
from rosesql.state.query import Aggregate, Block, Comparison, Field, Nested, Node, Query, Shown
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context

_UNEQUAL = ("<", "<=", ">", ">=")


def with_named_direction(plan: Query, context: Context) -> Query:
    """In "paid after the due date", the column that the cue points at is the bound."""
    links, words = context.links, context.links.question.words
    cues = links.cues("above", "below", "at_least", "at_most")
    bound = links.next_of(Name, cues[0], "pointer", "possessive") if len(cues) == 1 else None
    # In "higher costs than prices", it points at the other side.
    if not bound or links.cues("not") or "than" in (w.folded for w in words[bound.end :]):
        return plan
    is_above = cues[0].means("above", "at_least")
    named = {Field(c.table, c.name) for c, score in bound.columns.items() if score == bound.score}

    def turned(node: Node) -> Node:
        match node:
            case Comparison(Field() as left, sign, (Field() as right,)) if sign in _UNEQUAL:
                lesser, greater = (left, right) if sign.startswith("<") else (right, left)
                wrong, other = (greater, lesser) if is_above else (lesser, greater)
                if wrong in named and other not in named and node not in kept:
                    return replace(node, left=right, right=(left,))
        return node

    kept = find(Comparison, context.base.plan.query) if context.base else []
    return rewrite(plan, turned, nested=False)


def at_the_extreme(plan: Query, context: Context) -> Query:
    """Nothing is below the lowest of all, so the lowest itself was meant."""

    def reached(node: Node) -> Node:
        match node:
            case Comparison(left, sign, (Nested(Block((Shown(Aggregate() as end),)) as inner),)):
                is_of_all = inner == Block(inner.shown, inner.sources[:1]) and end.argument == left
                if is_of_all and (sign, end.function) in (("<", "min"), (">", "max")):
                    return replace(node, operator="=")
        return node

    return plan if context.links.cues("above", "below") else rewrite(plan, reached, nested=False)
