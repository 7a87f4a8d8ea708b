"""A formula's template as a Cypher expression."""

from collections.abc import Sequence

from sqlglot import exp

from rosesql.sources.graph.comparisons import compare
from rosesql.sources.graph.dates import DATE_FUNCTIONS, date_function
from rosesql.sources.graph.functions import GIVE_NULL, TAKE_NULL, cast
from rosesql.sources.graph.syntax import inexpressible
from rosesql.sources.graph.terms import NULL, Kind, Term, choice, constant, truth
from rosesql.state.query import Formula
from rosesql.state.templates import parse_template


def formula_term(formula: Formula, arguments: Sequence[Term]) -> Term:
    return _term(parse_template(formula), arguments)


def _term(node: exp.Expr, arguments: Sequence[Term]) -> Term:
    def term(part: exp.Expr | None) -> Term:
        return _term(part, arguments) if part else NULL

    match node:
        case exp.Column():
            return arguments[int(node.name[1:]) - 1]
        case exp.Paren():
            return term(node.this)
        case exp.Null():
            return NULL
        case exp.Boolean():
            return constant(bool(node.this))
        case exp.Literal(is_string=True):
            return constant(node.name)
        case exp.Literal() | exp.Neg() if node.is_number:
            return constant(int(node.to_py()) if node.is_int else float(node.to_py()))
        case exp.CurrentDate() | exp.CurrentTimestamp():
            function = "date" if isinstance(node, exp.CurrentDate) else "datetime"
            return date_function(function, [constant("now")])
        case exp.Cast():
            value = term(node.this)
            return value if value.kind is Kind.NULL else cast(value, node.to.sql("sqlite"))
        case exp.NullSafeEQ() | exp.NullSafeNEQ():
            operator = "is" if isinstance(node, exp.NullSafeEQ) else "is not"
            return compare(term(node.this), operator, [term(node.expression)])
        case exp.TsOrDsToTimestamp():
            return term(node.this)
        case exp.TimeToStr():
            return date_function("strftime", [term(node.args["format"]), term(node.this)])
        case exp.If():
            values = [term(node.args["true"]), term(node.args.get("false"))]
            return choice([truth(term(node.this)).text], values)
        case exp.Case():
            tests = [term(branch.this) for branch in node.args["ifs"]]
            if node.this:
                tests = [compare(term(node.this), "=", [test]) for test in tests]
            values = [term(branch.args["true"]) for branch in node.args["ifs"]]
            return choice([truth(t).text for t in tests], [*values, term(node.args.get("default"))])
    function, parts = _call(node)
    if function in DATE_FUNCTIONS:
        return date_function(function, [term(part) for part in parts])
    if function in TAKE_NULL:
        return TAKE_NULL[function](*map(term, parts))
    if function not in GIVE_NULL:
        raise inexpressible(_named(node))
    terms = [term(part) for part in parts]
    return NULL if any(t.kind is Kind.NULL for t in terms) else GIVE_NULL[function](*terms)


def _call(node: exp.Expr) -> tuple[str, list[exp.Expr]]:
    if isinstance(node, exp.Anonymous):
        return node.name.lower(), list(node.expressions)
    given = (node.args.get(key) for key in node.arg_types)
    parts = [part for value in given for part in (value if isinstance(value, list) else [value])]
    side = str(node.args.get("position") or "") if isinstance(node, exp.Trim) else ""
    function = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(side, node.key)
    return function, [part for part in parts if isinstance(part, exp.Expr)]


def _named(node: exp.Expr) -> str:
    if isinstance(node, exp.Func) and not isinstance(node, exp.Binary):
        return f"the function {node.sql('sqlite').partition('(')[0]}"
    return node.key.upper()
