"""Which earlier conditions a follow-up keeps, replaces or undoes."""

from msgspec.structs import replace

from rosesql.rules.dependency import Relation
from rosesql.rules.evidence import Evidence
from rosesql.state.query import (
    Aggregate,
    AnyOf,
    Block,
    Comparison,
    Expression,
    Nested,
    Node,
    Source,
)
from rosesql.state.roles import excludes
from rosesql.state.tree import find, rewrite, sources_used
from rosesql.verifying.contradiction import contradict

_LOWER_BOUNDS, _UPPER_BOUNDS = (">", ">="), ("<", "<=")


def still_holding(block: Block, base: Block) -> Block:
    return replace(base, filters=tuple(c for c in base.filters if not _is_undone(c, block)))


def merge_conditions(block: Block, base: Block, adds: bool, evidence: Evidence) -> Block:
    links, varies = evidence.links, evidence.dependency.relation is Relation.VARIES
    filters = _merge(base.filters, block.filters, varies, adds)
    widens = links.question.folded(0) in ("or", "add", "include", "plus")
    widens = widens or (
        adds and bool({"anyone", "anybody"} & set(links.question.folded(0, 4).split()))
    )
    says_also = links.question.folded(2) == "also" or links.cues("pointer", "pronoun")
    takes_a_path = links.cues("path") and not (varies or adds)
    if takes_a_path or (adds and links.cues("which") and says_also):
        filters = base.filters + block.filters  # "Which of them also..." asks for both.
    elif widens and len(filters) == len(base.filters) + 1 == 2:
        filters = (AnyOf(filters),)
    having = _merge(base.group_filters, block.group_filters, varies, adds=False)
    return replace(block, filters=filters, group_filters=having)


def _merge(
    old: tuple[Expression, ...], new: tuple[Expression, ...], varies: bool, adds: bool
) -> tuple[Expression, ...]:
    kept, fresh = list(old), []
    for condition in new:
        rivals = [c for c in kept if _is_rival(c, condition, varies)]
        if rivals and adds:
            condition = AnyOf((*rivals, condition))
        elif not rivals and varies and (nested := _replace_inside(kept, condition)) != kept:
            kept = nested
            continue
        kept = [c for c in kept if c not in rivals]
        fresh.append(condition)
    return tuple(dict.fromkeys(kept + fresh))


def _is_rival(old: Expression, new: Expression, varies: bool) -> bool:
    """Two conditions on one column replace each other, unless they are the two ends of a range."""
    if _sides(old) != _sides(new) or bool(find(Nested, old)) != bool(find(Nested, new)):
        return False
    if varies or not (isinstance(old, Comparison) and isinstance(new, Comparison)):
        return True
    narrows = old.operator not in ("=", "in") and new.operator not in ("=", "in")
    if contradict(old, new):
        return True
    same_end = any(
        {old.operator, new.operator} <= set(end) for end in (_LOWER_BOUNDS, _UPPER_BOUNDS)
    )
    return same_end or not narrows


def _sides(condition: Expression) -> set[Expression]:
    return {comparison.left for comparison in find(Comparison, condition)}


def _replace_inside(conditions: list[Expression], new: Expression) -> list[Expression]:
    """The same shape for another value, where the old one stands in a nested query."""

    def swap(node: Node) -> Node:
        if not isinstance(node, Block):
            return node
        filters = (new if _is_rival(old, new, varies=True) else old for old in node.filters)
        return replace(node, filters=tuple(dict.fromkeys(filters)))

    return [rewrite(condition, swap) for condition in conditions]


def _is_undone(condition: Expression, block: Block) -> bool:
    """Whether the new roles make no sense under this earlier condition."""
    if any(condition in inner.filters for inner in find(Block, block.filters, nested=True)):
        return True
    if excludes(condition):
        absent = {source.name for source in find(Source, condition, nested=True)[:1]}
        return not absent.isdisjoint(sources_used(block))
    if isinstance(condition, Comparison) and condition.operator == "=":
        # "Bigger than Oslo" leaves Bergen behind.
        others = find(Comparison, [n.query for n in find(Nested, block.filters)], nested=True)
        is_ranked = any(c.operator in ("<", ">") for c in find(Comparison, block.filters))
        if is_ranked and any(other.left == condition.left for other in others):
            return True
    compared = [*block.groups, *(a.argument for a in find(Aggregate, block.shown) if a.distinct)]
    return (
        isinstance(condition, Comparison)
        and condition.operator == "="
        and condition.left in compared
    )
