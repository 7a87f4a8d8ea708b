"""Rewrites a state for its reading alone, so that it is said in the team's words, and briefly."""

from collections.abc import Callable
from typing import cast

from msgspec.structs import replace

from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Expression,
    Formula,
    Node,
    Subtotal,
    Term,
    Value,
)
from rosesql.state.tree import N, aggregates, find, rewrite_children

_ONLY_WHEN = {
    f"CASE WHEN _1 THEN {then}{otherwise} END": (then, otherwise)
    for then in ("_2", "1")
    for otherwise in ("", " ELSE 0")
}


def terms_in(node: Node) -> list[Term]:
    return [term for block in find(Block, node, nested=True) for term in block.terms or ()]


def with_meanings(node: Node, change: Callable[[Expression], Node]) -> Node:
    """A block's terms go through the same change as the parts that they name."""
    if not isinstance(node, Block) or not node.terms:
        return node
    return replace(node, terms=tuple(replace(t, meaning=change(t.meaning)) for t in node.terms))


def in_plain_words(tree: N, terms: list[Term]) -> N:
    """A term becomes a formula that is just its phrase. The outermost wins."""
    phrases: dict[Node, Expression] = {term.meaning: _said(term) for term in reversed(terms)}

    def visit(node: Node) -> Node:
        if node in phrases:
            return phrases[node]
        if isinstance(node, Block):
            node = replace(node, filters=_gathered(node.filters, terms))
        return _without_case(rewrite_children(node, visit))

    return cast(N, visit(tree))


def _said(term: Term) -> Formula:
    is_a_figure = aggregates(term.meaning)
    phrase = term.phrase.replace("_", " ")
    return Formula(phrase if term.is_value else f'"{phrase}" applies', (), "", is_a_figure)


def _gathered(filters: tuple[Expression, ...], terms: list[Term]) -> tuple[Expression, ...]:
    """A filter of several conditions stands in a block as each of them."""
    for whole in (term.meaning for term in terms):
        if isinstance(whole, AllOf) and set(whole.conditions) <= set(filters):
            filters = tuple(dict.fromkeys(whole if c in whole.conditions else c for c in filters))
    return filters


def _without_case(node: Node) -> Node:
    match node:
        case Aggregate(function, Formula(template, (condition, *value))) if template in _ONLY_WHEN:
            otherwise, measured = _ONLY_WHEN[template][1], next(iter(value), Value(1))
            if measured == Value(1) and function == ("sum" if otherwise else "count"):
                return Subtotal(replace(node, function="count", argument=None), condition)
            if value and (not otherwise or function == "sum"):
                return Subtotal(replace(node, argument=measured), condition)
    return node
