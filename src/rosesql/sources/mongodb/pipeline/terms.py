"""An aggregation expression, with what is known of its value."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal

from rosesql.errors import InexpressibleError
from rosesql.sources.mongodb.kinds import Kind, Kinds, kind_of, stored_kinds

Expr = Any
Stage = dict[str, Any]
Affinity = Literal["numeric", "text"]

_DECLINED = "rosesql declines: "
_MOST_PARTS = 200_000
_depth: ContextVar[int] = ContextVar("depth", default=0)


@dataclass(frozen=True)
class Term:
    expr: Expr
    kinds: Kinds
    """One kind, or several plain ones. Empty if it is not known to be anything but null."""
    affinity: Affinity | None = None
    """What SQLite turns the other side of a comparison into."""
    nullable: bool = True
    may_be_missing: bool = False
    is_constant: bool = False

    @property
    def value(self) -> Expr:
        """Null where it is missing."""
        return {"$ifNull": [self.expr, None]} if self.may_be_missing else self.expr

    @property
    def literal(self) -> Any:
        return self.expr["$literal"] if isinstance(self.expr, dict) else self.expr

    @property
    def projection(self) -> Expr:
        """$project takes a bare number for a switch."""
        return self.expr if isinstance(self.expr, dict | str) else {"$literal": self.expr}

    @property
    def is_null(self) -> bool:
        return self.expr is None

    @property
    def path(self) -> str | None:
        is_path = isinstance(self.expr, str) and re.match(r"\$[^$]", self.expr)
        return self.expr[1:] if is_path else None

    def at(self, path: str) -> "Term":
        """The same value, once a stage has put it there."""
        return replace(self, expr=f"${path}", is_constant=False)

    def giving(self, expr: Expr, *kinds: Kind) -> "Term":
        """Something computed from it, that is null only where it is."""
        return Term(expr, frozenset(kinds), nullable=self.nullable)


def computed(expr: Expr, *kinds: Kind) -> Term:
    return Term(expr, frozenset(kinds))


def constant(value: Any) -> Term:
    if value is None:
        return Term(None, frozenset(), is_constant=True)
    expr = {"$literal": value} if isinstance(value, str) and value.startswith("$") else value
    return Term(expr, stored_kinds(frozenset({kind_of(value)})), nullable=False, is_constant=True)


def is_plain_name(name: str) -> bool:
    return bool(name) and "." not in name and not name.startswith("$")


def field_at(path: tuple[str, ...]) -> Expr:
    if all(map(is_plain_name, path)):
        return "$" + ".".join(path) if path else "$$ROOT"
    return {"$getField": {"field": {"$literal": path[-1]}, "input": field_at(path[:-1])}}


def known(expr: Expr) -> Expr:
    """Neither null nor missing, which sort below every value."""
    return {"$gt": [expr, None]}


def when(condition: Expr, then: Expr, otherwise: Expr = None) -> Expr:
    return {"$cond": [condition, then, otherwise]}


def let(body: Callable[..., Expr], *values: Expr) -> Expr:
    """For a body that uses its values more than once."""
    depth = _depth.get()
    names = {n: f"v{depth + n}" for n, value in enumerate(values) if isinstance(value, dict | list)}
    token = _depth.set(depth + len(values))
    try:
        inner = body(*(f"$${names[n]}" if n in names else v for n, v in enumerate(values)))
    finally:
        _depth.reset(token)
    bound = {name: values[n] for n, name in names.items()}
    return {"$let": {"vars": bound, "in": inner}} if bound else inner


def inexpressible(construct: str, advice: str = "Ask without it.") -> InexpressibleError:
    return InexpressibleError(f"MongoDB cannot give an exact answer for {construct}. {advice}")


def check_size(expr: Expr) -> None:
    """A value that is used twice is written twice, so each level of nesting may double it."""
    waiting = [expr]
    for _ in range(_MOST_PARTS):
        if not waiting:
            return
        if isinstance(part := waiting.pop(), dict | list):
            waiting += part.values() if isinstance(part, dict) else part
    raise inexpressible("an expression that nests this deeply", "Flatten it.")


def declining(construct: str, advice: str = "Ask without it.") -> Expr:
    """Fails the query if a row gets here. The field keeps it from being worked out beforehand."""
    message = f"{_DECLINED}{inexpressible(construct, advice)}|"
    return {"$toInt": {"$concat": [message, {"$type": "$_id"}]}}


def declined_in(server_message: str) -> InexpressibleError | None:
    found = re.search(f"{_DECLINED}([^|]*)\\|", server_message)
    return InexpressibleError(found[1]) if found else None
