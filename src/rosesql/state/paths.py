"""Paths of any length as a recursive named query, and that query as a path again."""

from collections.abc import Collection

from rosesql.state.query import (
    Block,
    Combination,
    Comparison,
    Definition,
    Expression,
    Field,
    Negation,
    Nested,
    Node,
    Query,
    Reachable,
    Shown,
    Source,
    Value,
)
from rosesql.state.tree import N, children, find, rewrite

_NODE = "node"


def one_step(path: Reachable, edges: str) -> Block:
    """The values that are a single step from the origins. `edges` is what to call that table."""
    leaves = Comparison(Field(edges, path.start), "in", (Nested(path.origins),))
    return Block((Shown(Field(edges, path.end)),), (Source(edges, path.edges),), (leaves,))


def without_paths(node: N) -> N:
    def expand(part: Node) -> Node:
        return as_recursion(part) if isinstance(part, Reachable) else part

    return rewrite(node, expand) if find(Reachable, node, nested=True) else node


def as_recursion(path: Reachable) -> Comparison:
    sources = find(Source, without_paths(path.origins), nested=True)
    tables = {path.edges.lower(), *((source.table or "").lower() for source in sources)}
    reached = _free("reached", tables)
    step = _free("step", {name.lower() for name in _outer_sources(path.origins)})
    return _recursion(path, reached, step)


def with_paths(query: Query) -> Query:
    """Only the form that `as_recursion` writes is a path. Any other recursion stays as it is."""
    definitions = find(Definition, query, nested=True)
    if not any(definition.recursive for definition in definitions):
        return query
    defined = {definition.name for definition in definitions}

    def fold(node: Node) -> Node:
        match node:
            case Comparison(left, "in" | "not in" as operator, (Nested(Block() as rows),)):
                path = _path(left, rows)
                if path and path.edges not in defined:
                    return path if operator == "in" else Negation(path)
        return node

    return rewrite(query, fold)


def _recursion(path: Reachable, reached: str, step: str) -> Comparison:
    """UNION drops what was reached before, which is what ends a cycle."""
    first, node = one_step(path, step), Field(reached, _NODE)
    onward = Source(reached, reached, on=(Comparison(Field(step, path.start), "=", (node,)),))
    further = Block(first.shown, (*first.sources, onward))
    rows = Block(
        (Shown(node),),
        (Source(reached, reached),),
        (Comparison(node, "is not", (Value(None),)),),
        definitions=(Definition(reached, Combination("union", first, further), (_NODE,), True),),
    )
    return Comparison(path.node, "in", (Nested(rows),))


def _path(node: Expression, rows: Block) -> Reachable | None:
    match rows.definitions:
        case (
            Definition(
                reached,
                Combination(
                    left=Block(
                        (Shown(Field(_, end)),),
                        (Source(step, str(edges)),),
                        (Comparison(Field(_, start), "in", (Nested(origins),)),),
                    )
                ),
            ),
        ) if not _outer_sources(origins):
            path = Reachable(node, edges, start, end, origins)
            return path if _recursion(path, reached, step).right == (Nested(rows),) else None
    return None


def _outer_sources(node: Node) -> set[str]:
    if isinstance(node, Field):
        return {node.source}
    own = {source.name for source in node.sources} if isinstance(node, Block) else set()
    return {name for child in children(node) for name in _outer_sources(child)} - own


def _free(name: str, taken: Collection[str]) -> str:
    return _free(f"{name}_", taken) if name in taken else name
