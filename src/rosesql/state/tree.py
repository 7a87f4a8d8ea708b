"""Walks and rewrites states."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from msgspec.structs import astuple

from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Comparison,
    Converted,
    Expression,
    Field,
    Formula,
    Node,
    Query,
    Source,
    Star,
)

N = TypeVar("N", bound=Node)
_QUERIES = (Block, Combination)


def children(node: Node) -> list[Node]:
    found = []
    for value in astuple(node):
        if not value:
            continue
        if isinstance(value, tuple):
            found += [item for item in value if isinstance(item, Node)]
        elif isinstance(value, Node):
            found.append(value)
    return found


def find(kind: type[N], nodes: Node | Iterable[Node], nested: bool = False) -> list[N]:
    """Every node of a kind. Queries inside `nodes` are entered only if `nested`."""
    found: list[N] = []
    # A turn makes hundreds of these walks, so this one keeps a stack and does not recurse.
    waiting = [nodes] if isinstance(nodes, Node) else [*nodes][::-1]
    while waiting:
        if isinstance(node := waiting.pop(), kind):
            found.append(node)
        inner = children(node)[::-1]
        waiting += inner if nested else [c for c in inner if not isinstance(c, _QUERIES)]
    return found


def unconverted(node: Expression) -> Expression:
    """What a conversion reads. A JSON field has no other way to be named."""
    is_plain = not isinstance(node, Converted) or node.form == "json"
    return node if is_plain else unconverted(cast(Converted, node).value)


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in children(parent)]
    return levels


def rewrite_children(node: N, change: Callable[[Node], Node]) -> N:
    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return change(value) if isinstance(value, Node) else value

    return type(node)(*[value and visit(value) for value in astuple(node)])


def rewrite(node: N, change: Callable[[Node], Node], nested: bool = True) -> N:
    """Apply `change` to every node, children first."""

    def visit(child: Node) -> Node:
        skipped = not nested and isinstance(child, _QUERIES)
        return child if skipped else rewrite(child, change, nested)

    return cast(N, change(rewrite_children(node, visit)))


def substituted(node: N, changes: Mapping[Any, Node]) -> N:
    """The largest parts first. Neither what is put in nor a nested query is entered."""

    def visit(child: Node) -> Node:
        if child in changes or isinstance(child, Block | Combination):
            return changes.get(child, child)
        return rewrite_children(child, visit)

    return rewrite_children(node, visit)


def rewrite_blocks(query: Query, change: Callable[[Block], Query]) -> Query:
    return rewrite(query, lambda node: change(node) if isinstance(node, Block) else node)


def first_block(query: Query) -> Block:
    """The block that names the result's columns."""
    return query if isinstance(query, Block) else first_block(query.left)


def aggregates(nodes: Node | Iterable[Node]) -> bool:
    nodes = [nodes] if isinstance(nodes, Node) else list(nodes)
    return bool(find(Aggregate, nodes)) or any(f.aggregates for f in find(Formula, nodes))


def is_apart(node: Node, nested: bool = False) -> bool:
    """Whether its figures are each over their own rows, and not over those of the whole join."""
    return any(figure.rows or figure.dated_by for figure in find(Aggregate, node, nested))


def joined_fields(condition: Expression) -> tuple[Field, Field] | None:
    """The two sides of a condition that equates columns of different sources."""
    match condition:
        case Comparison(Field() as left, "=", (Field() as right,)) if left.source != right.source:
            return left, right
    return None


def free_sources(*nodes: Node) -> set[str]:
    """The sources that these nodes use and that no query among them brings in."""
    free = set()
    for node in nodes:
        own = {source.name for source in node.sources} if isinstance(node, Block) else set()
        named = {node.source} if isinstance(node, Field | Star) and node.source else set()
        free |= named | (free_sources(*children(node)) - own)
    return free


def with_tables(sources: Iterable[Source], tables: Iterable[str]) -> tuple[Source, ...]:
    """The sources, then each of the tables that is not yet among them."""
    sources = tuple(sources)
    present = {source.name for source in sources}
    return (
        *sources,
        *(Source(name, name) for name in dict.fromkeys(tables) if name not in present),
    )


def sources_used(nodes: Node | Iterable[Node], nested: bool = False) -> list[str]:
    """The sources whose columns or whole rows these nodes use, in order and without repeats."""
    nodes = [nodes] if isinstance(nodes, Node) else list(nodes)
    named = [field.source for field in find(Field, nodes, nested)]
    return list(dict.fromkeys([*named, *(s.source for s in find(Star, nodes, nested) if s.source)]))
