"""Window functions, through $setWindowFields."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from sqlglot import exp

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline.conversions import is_number, unified
from rosesql.sources.mongodb.pipeline.figures import figure
from rosesql.sources.mongodb.pipeline.scope import Scope
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Stage,
    Term,
    computed,
    constant,
    inexpressible,
    known,
    when,
)
from rosesql.state.lift_expressions import FUNCTIONS

# In a range, MongoDB's "current" leaves out the later rows that tie, and 0 takes them in.
_SO_FAR = ["unbounded", 0]


class Window:
    def __init__(self, node: exp.Window, scope: Scope, term: Callable[[exp.Expr], Term]) -> None:
        self._node = node
        self._scope = scope
        self._term = term
        self._partition = [term(key).value for key in node.args.get("partition_by") or ()]
        ordered = node.args["order"].expressions if node.args.get("order") else ()
        self._order = [(term(o.this), bool(o.args.get("desc")), o) for o in ordered]

    def result(self) -> Term:
        call = self._node.this
        match call:
            case exp.RowNumber():
                return _counted(self._number)
            case exp.Rank():
                return _counted(self._rank)
            case exp.DenseRank():
                return _counted(self._set("rank", {"$denseRank": {}}, {self._rank[1:]: 1}))
            case exp.Lag() | exp.Lead():
                return self._shifted(call)
        if type(call) not in FUNCTIONS:
            name = call.sql("sqlite").partition("(")[0]
            raise inexpressible(f"this use of {name} over a window")
        given = None if isinstance(call.this, exp.Star | None) else self._term(call.this)
        return figure(FUNCTIONS[type(call)], given, False, self._gather)

    @cached_property
    def _sort(self) -> dict[str, int]:
        keys: dict[str, int] = {}
        for term, descending, node in self._order:
            more = self._scope.sort_keys(term, descending, bool(node.args.get("nulls_first")))
            keys |= {path: way for path, way in more.items() if path not in keys}
        return keys or {self._scope.path_of(constant(0), "unsorted"): 1}

    @cached_property
    def _number(self) -> str:
        return self._set("row", {"$sum": 1, "window": {"documents": _SO_FAR}}, self._sort)

    @cached_property
    def _rank(self) -> str:
        """The number of the first row that ties with it. $rank sorts by only one key."""
        peers = [term.value for term, _, _ in self._order]
        return self._set("rank", {"$min": self._number}, None, peers)

    def _shifted(self, call: exp.Expr) -> Term:
        steps = self._term(call.args.get("offset") or exp.Literal.number(1))
        if not (steps.is_constant and isinstance(steps.literal, int) and steps.literal >= 0):
            raise inexpressible("LAG or LEAD by a computed or negative number of rows")
        fallback = self._term(call.args.get("default") or exp.null())
        (value, fallback), model = unified([self._term(call.this), fallback])
        by = -steps.literal if isinstance(call, exp.Lag) else steps.literal
        boxed = self._set("other", {"$shift": {"output": [value.value], "by": by}}, self._sort)
        return replace(model, expr=when(known(boxed), {"$first": boxed}, fallback.value))

    def _gather(self, word: str, operator: str, value: Expr) -> Expr:
        over = partial(self._over, word, {operator: value})
        if not (spec := self._node.args.get("spec")):
            return over("range", _SO_FAR, {self._rank[1:]: 1}) if self._order else over()
        kind, bounds = spec.text("kind").upper(), [self._bound(spec, s) for s in ("start", "end")]
        if spec.args.get("exclude") or kind not in ("ROWS", "RANGE"):
            raise inexpressible("a window with GROUPS or EXCLUDE")
        if kind == "ROWS":
            return over("documents", bounds, {self._number[1:]: 1})
        if set(bounds) <= {"unbounded", 0}:
            return over("range", bounds, {self._rank[1:]: 1})
        key, descending, _ = self._order[0]
        if "unbounded" in bounds or not is_number(key):
            raise inexpressible("this RANGE of a window", "Use ROWS.")
        # A row with no place on the line has all other such rows in its frame, and no more.
        place = {"$multiply": [{"$ifNull": [key.expr, 0]}, -1 if descending else 1]}
        line, apart = self._scope.path_of(computed(place), "place"), [known(key.expr)]
        near = over("range", bounds, {line: 1}, apart)
        return when(known(key.expr), near, over(apart=apart))

    def _bound(self, spec: exp.WindowSpec, end: str) -> str | int:
        written = spec.args.get(end) or "CURRENT ROW"
        if isinstance(written, str):
            return 0 if written.upper() == "CURRENT ROW" else "unbounded"
        if not written.is_int:
            raise inexpressible("a window whose bound is not a whole number")
        is_before = str(spec.args.get(f"{end}_side")).upper() == "PRECEDING"
        return int(written.to_py()) * (-1 if is_before else 1)

    def _over(
        self,
        word: str,
        accumulator: Stage,
        unit: str = "",
        bounds: Expr = None,
        sort: dict[str, int] | None = None,
        apart: list[Expr] | None = None,
    ) -> str:
        frame = {"window": {unit: bounds}} if unit else {}
        return self._set(word, accumulator | frame, sort, apart)

    def _set(
        self, word: str, output: Stage, sort: dict[str, int] | None, apart: list[Expr] | None = None
    ) -> str:
        name, keys = self._scope.fresh(f"window_{word}"), [*self._partition, *(apart or ())]
        parts = {"partitionBy": {f"key{n}": key for n, key in enumerate(keys, 1)}, "sortBy": sort}
        stage = {part: body for part, body in parts.items() if body}
        self._scope.add("$setWindowFields", stage | {"output": {name: output}})
        return f"${name}"


def _counted(field: str) -> Term:
    return Term(field, frozenset({Kind.INTEGER}), nullable=False)
