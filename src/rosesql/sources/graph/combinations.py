"""Set operations. Cypher has only UNION, and only at the top, so the sides are merged as lists."""

from dataclasses import replace

from rosesql.sources.graph.pipeline import With
from rosesql.sources.graph.scope import Listed, Scope, listed
from rosesql.sources.graph.terms import Kind, Term, choice
from rosesql.state.query import Block, Combination, Query, Value


def combine(combination: Combination, scope: Scope) -> list[Term]:
    parts = [_constant_row(side, scope) or listed(side, scope.work) for side in _sides(combination)]
    sizes, ends = [], []
    for at, part in enumerate(parts, 1):
        sizes += [f"size({part.variable})"] if isinstance(part, Listed) else []
        ends.append(" + ".join([*sizes, *([str(at - len(sizes))] if at > len(sizes) else [])]))
    position = scope.count_to(ends[-1], scope.keeps_row)
    scope.require([Term(f"{position} > 0", Kind.BOOLEAN)] if scope.keeps_row else [])
    rows = []
    for part, start, end in zip(parts, ["0", *ends], ends, strict=False):
        if isinstance(part, Listed):
            inside = f"{position} > {start} AND {position} <= {end}"
            index = f"CASE WHEN {inside} THEN {position} - ({start}) END"
            part = part.cells(scope.pipeline.project("row", f"{part.variable}[{index}]"))
        rows.append(part)
    tests = [f"{position} <= {end}" for end in ends[:-1]]
    columns = [
        replace(choice(tests, cells), is_column=cells[0].is_column)
        for cells in zip(*rows, strict=True)
    ]
    if combination.operator == "union all":
        return columns
    items = {scope.pipeline.variable("value"): column.typed for column in columns}
    columns = [column.named(variable) for column, variable in zip(columns, items, strict=True)]
    if combination.operator == "union":
        scope.pipeline.add(With(items, scope.marks, distinct=True))
        return columns
    left, right = scope.pipeline.variable("in_left"), scope.pipeline.variable("in_right")
    items[left] = f"count(CASE WHEN {tests[0]} THEN 1 END)"
    items[right] = f"count(CASE WHEN NOT {tests[0]} THEN 1 END)"
    scope.pipeline.add(With(items, scope.marks))
    wanted = "> 0" if combination.operator == "intersect" else "= 0"
    scope.require([Term(f"{left} > 0 AND {right} {wanted}", Kind.BOOLEAN)])
    return columns


def _sides(combination: Combination) -> list[Query]:
    sides, left = [combination.right], combination.left
    while (
        isinstance(left, Combination)
        and left.operator == combination.operator == "union all"
        and (left.limit, left.offset) == (None, None)
    ):
        sides.insert(0, left.right)
        left = left.left
    return [left, *sides]


def _constant_row(query: Query, scope: Scope) -> list[Term]:
    """Empty unless the query is one row of values, as an empty period is."""
    if not isinstance(query, Block) or query != Block(query.shown):
        return []
    values = [item.expression for item in query.shown]
    return [scope.term(v) for v in values] if all(isinstance(v, Value) for v in values) else []
