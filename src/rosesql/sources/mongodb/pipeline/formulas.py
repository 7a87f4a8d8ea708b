"""Translates a formula from SQLite's dialect. What has no rule here is declined."""

from dataclasses import dataclass, replace

from sqlglot import exp

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline import arithmetic
from rosesql.sources.mongodb.pipeline.comparisons import compare, like, same
from rosesql.sources.mongodb.pipeline.conditions import as_value, truth_of
from rosesql.sources.mongodb.pipeline.conversions import as_number, as_real, evaluated, unified
from rosesql.sources.mongodb.pipeline.dates import date_function
from rosesql.sources.mongodb.pipeline.predicates import Predicate, all_of, is_known
from rosesql.sources.mongodb.pipeline.scope import Scope
from rosesql.sources.mongodb.pipeline.terms import (
    Term,
    computed,
    constant,
    inexpressible,
    let,
    when,
)
from rosesql.sources.mongodb.pipeline.texts import text_function
from rosesql.sources.mongodb.pipeline.windows import Window
from rosesql.state.compiling.dates import DATE_FUNCTIONS
from rosesql.state.lift_expressions import FUNCTIONS
from rosesql.state.query import Aggregate, Expression, Formula, Value
from rosesql.state.templates import parse_template

_VARYING = (exp.Column, exp.AggFunc, exp.Window, exp.Filter, exp.Rand, exp.Collate)


def formula_term(formula: Formula, scope: Scope) -> Term:
    return _Translator(formula, scope).term(parse_template(formula))


@dataclass(frozen=True)
class _Translator:
    formula: Formula
    scope: Scope

    def term(self, node: exp.Expr) -> Term:
        node = node.unnest()
        if isinstance(node, exp.Column):
            return self.scope.term(self._expression(node))
        if not node.find(*_VARYING) and not any(map(_is_total, node.walk())):
            value = evaluated(node.sql("sqlite"))
            return arithmetic.cast(value, _type(node)) if isinstance(node, exp.Cast) else value
        for family in (self._number, self._choice, self._date, self._rows):
            if term := family(node):
                return term
        if term := text_function(node, self.term):
            return term
        name = node.name if isinstance(node, exp.Anonymous) else _sql_name(node)
        raise inexpressible(f"this use of {name.upper()}")

    def _expression(self, node: exp.Expr) -> Expression:
        if isinstance(node := node.unnest(), exp.Column):
            return self.formula.arguments[int(node.name[1:]) - 1]
        return Formula(node.sql("sqlite"), self.formula.arguments, "sqlite")

    def _holds(self, node: exp.Expr) -> Predicate:
        if isinstance(node.unnest(), exp.Column):
            return self.scope.holds(self._expression(node))
        return truth_of(self.term(node), True)

    def _pair(self, node: exp.Expr) -> tuple[Term, Term]:
        return self.term(node.this), self.term(node.expression)

    def _number(self, node: exp.Expr) -> Term | None:
        if name := arithmetic.OPERATIONS.get(type(node)):
            return arithmetic.operation(name, *self._pair(node))
        if name := arithmetic.OF_ONE.get(type(node)):
            number = self.term(node.this)
            if Kind.TEXT in number.kinds and not isinstance(node, exp.Abs):
                return None
            number = as_real(number) if number.kinds == {Kind.TEXT} else as_number(number)
            return number.giving({name: number.expr}, *number.kinds)
        match node:
            case exp.Neg():
                return arithmetic.operation("$subtract", constant(0), self.term(node.this))
            case exp.Div():
                return arithmetic.quotient(*self._pair(node))
            case exp.Mod():
                return arithmetic.remainder(*self._pair(node))
            case exp.Cast():
                return arithmetic.cast(self.term(node.this), _type(node))
            case exp.Round():
                places = node.args.get("decimals")
                return arithmetic.rounded(
                    self.term(node.this), self.term(places) if places else None
                )
            case exp.Sqrt() if Kind.TEXT not in (number := self.term(node.this)).kinds:
                root = let(lambda v: {"$sqrt": when({"$gte": [v, 0]}, v)}, as_real(number).expr)
                return computed(root, Kind.REAL)
        return None

    def _choice(self, node: exp.Expr) -> Term | None:
        match node:
            case exp.Case() | exp.If():
                return self._case(node)
            case exp.NullSafeEQ() | exp.NullSafeNEQ():
                test = same(*self._pair(node), isinstance(node, exp.NullSafeEQ))
                return computed(when(test.expr, 1, 0), Kind.INTEGER)
            case exp.Escape(this=exp.Like() as test) if node.expression.is_string:
                sides, negated = self._pair(test), bool(test.args.get("negate"))
                truths = (not negated, negated)
                return as_value(*(like(*sides, truth, node.expression.name) for truth in truths))
            case exp.Nullif():
                value, other = (replace(side, affinity=None) for side in self._pair(node))
                equal = compare(value, "=", other)
                return computed(when(equal.expr, None, value.value), *value.kinds)
            case exp.Coalesce():
                terms, model = unified([self.term(part) for part in node.iter_expressions()])
                return replace(model, expr={"$ifNull": [*(t.expr for t in terms), None]})
            case exp.Greatest() | exp.Least() | exp.Max() | exp.Min() if node.expressions:
                terms, model = unified([self.term(part) for part in node.iter_expressions()])
                name = "$max" if isinstance(node, exp.Greatest | exp.Max) else "$min"
                extreme = {name: [term.expr for term in terms]}
                return replace(model, expr=when(all_of(map(is_known, terms)).expr, extreme))
        return None

    def _case(self, node: exp.Case | exp.If) -> Term:
        branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        otherwise = node.args.get("default") or node.args.get("false") or exp.null()
        results = [*(branch.args["true"] for branch in branches), otherwise]
        (*terms, last), model = unified([self.term(result) for result in results])
        if isinstance(node, exp.Case) and node.this:
            tests = [compare(self.term(node.this), "=", self.term(b.this)) for b in branches]
        else:
            tests = [self._holds(branch.this) for branch in branches]
        if len(tests) == 1:
            return replace(model, expr=when(tests[0].expr, terms[0].value, last.value))
        cases = [{"case": c.expr, "then": t.value} for c, t in zip(tests, terms, strict=True)]
        return replace(model, expr={"$switch": {"branches": cases, "default": last.value}})

    def _date(self, node: exp.Expr) -> Term | None:
        match node:
            case exp.TimeToStr():
                name, given = "strftime", [node.args["format"], node.this]
            case exp.TsOrDsToTimestamp():
                return self.term(node.this)
            case exp.Date():
                name, given = "date", list(node.iter_expressions())
            case exp.Anonymous() if node.name.lower() in DATE_FUNCTIONS:
                name, given = node.name.lower(), node.expressions
            case _:
                return None
        if name == "strftime" and len(given) < 2:
            return None
        return date_function(name, [self.term(part) for part in given])

    def _rows(self, node: exp.Expr) -> Term | None:
        if isinstance(node, exp.Window):
            return Window(node, self.scope, self.term).result()
        call = node.this if isinstance(node, exp.Filter) else node
        if not (_is_total(call) or type(call) in FUNCTIONS):
            return None
        given = next(call.iter_expressions(), exp.Star())
        distinct = isinstance(given, exp.Distinct)
        given = given.expressions[0] if distinct else given
        value = Value(1) if isinstance(given, exp.Star) else self._expression(given)
        if isinstance(node, exp.Filter):
            kept = self._expression(node.expression.this)
            value = Formula("CASE WHEN _1 THEN _2 END", (kept, value), "sqlite")
        figure = self.scope.term(Aggregate(FUNCTIONS.get(type(call), "sum"), value, distinct))
        if _is_total(call):
            return computed({"$ifNull": [as_real(figure).expr, 0.0]}, Kind.REAL)
        return figure


def _is_total(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "total"


def _type(node: exp.Cast) -> str:
    return node.to.sql().upper()


def _sql_name(node: exp.Expr) -> str:
    return node.sql("sqlite").partition("(")[0] if isinstance(node, exp.Func) else node.key
