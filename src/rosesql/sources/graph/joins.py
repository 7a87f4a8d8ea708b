"""A block's sources and filters."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from rosesql.sources.graph.patterns import Pattern
from rosesql.sources.graph.scope import Scope, free_fields, listed
from rosesql.sources.graph.syntax import inexpressible
from rosesql.sources.graph.terms import Term
from rosesql.state.outputs import output_names
from rosesql.state.query import AllOf, Block, Expression, Field, Shown, Source, Value
from rosesql.state.tree import find


def join_sources(block: Block, scope: Scope) -> None:
    sources = _without_right_join(block.sources)
    inner = (condition for source in sources if source.join == "inner" for condition in source.on)
    waiting = _conjuncts([*inner, *block.filters])
    to_come = {source.name for source in sources}
    for is_pattern, run in groupby(sources, lambda s: s.join == "inner" and not s.query):
        for step in [list(run)] if is_pattern else [[source] for source in run]:
            to_come -= {source.name for source in step}
            ready = [c for c in waiting if to_come.isdisjoint(f.source for f in free_fields(c))]
            waiting = [condition for condition in waiting if condition not in ready]
            if is_pattern:
                pattern = Pattern(scope, step, ready, left=False)
                matched, ready = pattern.match(), pattern.left_over
                scope.require([matched] if scope.keeps_row else [])
            elif step[0].join == "left":
                _left_join(step[0], block, scope)
            elif query := step[0].query:
                _bind(step[0], _columns(step[0]), scope.unwound(listed(query, scope.work)), scope)
            filter_rows(ready, scope)
    filter_rows(waiting, scope)


def filter_rows(conditions: Sequence[Expression], scope: Scope) -> None:
    scope.require([scope.term(condition, needs_null=False) for condition in conditions])


def _conjuncts(conditions: Sequence[Expression]) -> list[Expression]:
    parts = (_conjuncts(c.conditions) if isinstance(c, AllOf) else [c] for c in conditions)
    return list(dict.fromkeys(c for part in parts for c in part if c != Value(True)))


def _without_right_join(sources: Sequence[Source]) -> Sequence[Source]:
    if len(sources) > 1 and sources[1].join == "right":
        first, second, *rest = sources
        turned = replace(first, join="left", on=second.on)
        sources = (replace(second, join="inner", on=()), turned, *rest)
    for source in sources:
        if source.join in ("right", "full"):
            raise inexpressible(f"this {source.join.upper()} JOIN")
    return sources


def _left_join(source: Source, block: Block, scope: Scope) -> None:
    if not source.query:
        pattern = Pattern(scope, [source], _conjuncts(source.on), left=True)
        if not pattern.left_over:
            pattern.match()
            return
    # Otherwise the partners of each row are listed, and the list is unwound again.
    used = (f.column for f in find(Field, block, nested=True) if f.source == source.name)
    known = _columns(source) or scope.work.graph.layouts[(source.table or "").lower()].columns
    columns = [column for column in dict.fromkeys(used) if column in known]
    shown = tuple(Shown(Field(source.name, column)) for column in columns) or (Shown(Value(1)),)
    partners = Block(shown, (replace(source, join="inner", on=()),), source.on)
    inside = scope.inside(free_fields(partners))
    rows = inside.listed(scope.work.rows(partners, inside))
    scope.identity.remove(rows.variable)
    _bind(source, columns, scope.unwound(rows, optional=True), scope)


def _columns(source: Source) -> list[str]:
    names = output_names(source.query, lambda _: []) if source.query else []
    return [column.lower() for column in names]


def _bind(source: Source, columns: Sequence[str], cells: Sequence[Term], scope: Scope) -> None:
    scope.sources.add(source.name)
    for column, cell in zip(columns, cells, strict=False):
        scope.terms[Field(source.name, column)] = cell
