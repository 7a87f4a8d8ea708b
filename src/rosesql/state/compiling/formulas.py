"""Translates a formula from SQLite's dialect. What has no rule here is refused, never guessed."""

from dataclasses import dataclass

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.compiling.arithmetic import aggregate, cast, operation, rounded
from rosesql.state.compiling.comparisons import comparable, same
from rosesql.state.compiling.conversions import as_condition, as_number, as_text, unified
from rosesql.state.compiling.dates import DATE_FUNCTIONS, date_function
from rosesql.state.compiling.engines import Engine
from rosesql.state.compiling.kinds import Kind, kind_of, typed
from rosesql.state.lift_expressions import FUNCTIONS
from rosesql.state.render import enclosed

_OF_TEXT: dict[type[exp.Expr], Kind] = {
    **dict.fromkeys((exp.Lower, exp.Upper, exp.Replace, exp.Trim), Kind.TEXT),
    **dict.fromkeys((exp.Length, exp.StrPosition), Kind.INTEGER),
}
_KEEPING_KIND = (exp.Neg, exp.Abs, exp.Floor, exp.Ceil)
_OF_FLOATS = (exp.Sqrt, exp.Pow, exp.Exp, exp.Ln)
_RANKS: dict[type[exp.Expr], Kind] = {
    **dict.fromkeys((exp.RowNumber, exp.Rank, exp.DenseRank, exp.Ntile), Kind.INTEGER),
    **dict.fromkeys((exp.PercentRank, exp.CumeDist), Kind.FLOAT),
}
_OF_OTHER_ROWS = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)


@dataclass(frozen=True)
class Translator:
    arguments: list[exp.Expr]
    """Compiled already."""
    engine: Engine

    def translate(self, node: exp.Expr) -> exp.Expr:
        match node:
            case exp.Column():
                return self.arguments[int(node.name[1:]) - 1].copy()
            case exp.Paren():
                return self.translate(node.this)
            case exp.Literal() | exp.Boolean() | exp.Null() | exp.Neg(this=exp.Literal()):
                return node.copy()
        for family in (self._number, self._text, self._choice, self._date, self._rows):
            if (translated := family(node)) is not None:
                return translated
        name = node.name if isinstance(node, exp.Anonymous) else node.key
        raise StateError(
            f"This use of SQLite's {name.upper()} has no exact form in {self.engine.dialect}. "
            "Leave it out, or run your own query with: rosesql sql."
        )

    def _number(self, node: exp.Expr) -> exp.Expr | None:
        engine = self.engine
        if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Mod):
            return operation(type(node), *self._pair(node), engine)
        if isinstance(node, exp.Cast):
            return cast(self.translate(node.this), node.to.sql().upper(), engine)
        if isinstance(node, exp.Round):
            places = _whole(node.args.get("decimals") or exp.Literal.number(0))
            if places is not None:
                return rounded(self.translate(node.this), max(places, 0), engine)
        if isinstance(node, _KEEPING_KIND):
            number = as_number(self.translate(node.this), engine)
            return typed(type(node)(this=enclosed(number)), kind_of(number))
        if isinstance(node, _OF_FLOATS):
            parts = self._parts(node).items()
            floats = {key: engine.idiom("float", as_number(part, engine)) for key, part in parts}
            return typed(type(node)(**floats), Kind.FLOAT)
        return typed(exp.Rand(), Kind.FLOAT) if isinstance(node, exp.Rand) else None

    def _text(self, node: exp.Expr) -> exp.Expr | None:
        if isinstance(node, exp.DPipe):
            left, right = (enclosed(as_text(side, self.engine)) for side in self._pair(node))
            return typed(exp.DPipe(this=left, expression=right), Kind.TEXT)
        if isinstance(node, exp.Substring):
            return self._substring(node)
        # MySQL trims a string where SQLite trims a set of characters.
        trims_a_set = isinstance(node, exp.Trim) and len(node.text("expression")) > 1
        if type(node) not in _OF_TEXT or trims_a_set:
            return None
        texts = {key: enclosed(as_text(p, self.engine)) for key, p in self._parts(node).items()}
        ends = {"position": node.args.get("position")} if isinstance(node, exp.Trim) else {}
        return typed(type(node)(**texts, **ends), _OF_TEXT[type(node)])

    def _substring(self, node: exp.Substring) -> exp.Expr | None:
        """Engines disagree about a start of 0, and about counting from the end."""
        parts = self._parts(node)
        text, start = as_text(parts["this"], self.engine), _whole(node.args.get("start"))
        if start == 0 or (_whole(length := parts.get("length")) or 0) < 0 or "start" not in parts:
            return None
        if start and start < 0:
            from_end = self.engine.idiom("last characters", text, exp.Literal.number(-start))
            return None if length and (_whole(length) or 0) < -start else from_end
        if length and not length.is_int:
            # As in SUBSTR(x, 1, INSTR(x, ' ') - 1), which SQLite lets be -1.
            length = exp.Greatest(
                this=length, expressions=[exp.Literal.number(0)], ignore_nulls=True
            )
        return typed(exp.Substring(this=text, start=parts["start"], length=length), Kind.TEXT)

    def _choice(self, node: exp.Expr) -> exp.Expr | None:
        engine = self.engine
        if isinstance(node, exp.Case | exp.If):
            return self._case(node)
        if isinstance(node, exp.NullSafeEQ | exp.NullSafeNEQ):
            equal = same(*self._pair(node), engine)
            return equal if isinstance(node, exp.NullSafeEQ) else exp.Not(this=enclosed(equal))
        if isinstance(node, exp.Nullif):
            value, other = self._pair(node)
            left, right = comparable([value, other], engine)
            if left is value:
                return typed(exp.Nullif(this=left, expression=right), kind_of(value))
            return typed(exp.case().when(left.eq(right), exp.null()).else_(value), kind_of(value))
        if not isinstance(node, exp.Coalesce | exp.Greatest | exp.Least):
            return None
        values, kind = unified([self.translate(v) for v in (node.this, *node.expressions)], engine)
        if isinstance(node, exp.Coalesce):
            return typed(exp.Coalesce(this=values[0], expressions=values[1:]), kind)
        known = exp.and_(*(value.is_(exp.null()).not_() for value in values))
        extreme = type(node)(this=values[0], expressions=values[1:], ignore_nulls=True)
        return typed(exp.case().when(known, extreme), kind)

    def _case(self, node: exp.Case | exp.If) -> exp.Expr:
        branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        otherwise = node.args.get("default") or node.args.get("false")
        results = [branch.args["true"] for branch in branches] + ([otherwise] if otherwise else [])
        values, kind = unified([self.translate(result) for result in results], self.engine)
        case = exp.Case(ifs=[], default=values.pop() if otherwise else None)
        for branch, value in zip(branches, values, strict=True):
            test = self.translate(branch.this)
            if isinstance(node, exp.Case) and node.this:
                left, right = comparable([self.translate(node.this), test], self.engine)
                test = exp.EQ(this=enclosed(left), expression=enclosed(right))
            case.append("ifs", exp.If(this=as_condition(test, self.engine), true=value))
        return typed(case, kind)

    def _date(self, node: exp.Expr) -> exp.Expr | None:
        match node:
            case exp.TimeToStr():
                name, given = "strftime", [node.args["format"], node.this]
            case exp.TsOrDsToTimestamp():
                return self.translate(node.this)
            case exp.Date() | exp.CurrentDate():
                name, given = "date", list(node.iter_expressions())
            case exp.CurrentTimestamp():
                name, given = "datetime", []
            case exp.Anonymous() if node.name.lower() in DATE_FUNCTIONS:
                name, given = node.name.lower(), node.expressions
            case _:
                return None
        return date_function(name, [self.translate(part) for part in given], self.engine)

    def _rows(self, node: exp.Expr) -> exp.Expr | None:
        """Aggregates and windows."""
        if isinstance(node, exp.Window):
            return self._window(node)
        if type(node) in _RANKS:
            return typed(type(node)(**self._parts(node)), _RANKS[type(node)])
        if isinstance(node, _OF_OTHER_ROWS):
            parts = self._parts(node)
            return typed(type(node)(**parts), kind_of(parts["this"]))
        call = node.this if isinstance(node, exp.Filter) else node
        is_total = isinstance(call, exp.Anonymous) and call.name.lower() == "total"
        if not (is_total or type(call) in FUNCTIONS or isinstance(call, exp.GroupConcat)):
            return None
        given = next(call.iter_expressions(), exp.Star())
        distinct = isinstance(given, exp.Distinct)
        given = given.expressions[0] if distinct else given
        value = exp.Literal.number(1) if isinstance(given, exp.Star) else self.translate(given)
        if isinstance(node, exp.Filter):
            kept = as_condition(self.translate(node.expression.this), self.engine)
            value = typed(exp.case().when(kept, value), kind_of(value))
        if isinstance(call, exp.GroupConcat):
            text = as_text(value, self.engine)
            separator = self.translate(call.args.get("separator") or exp.Literal.string(","))
            return None if distinct else self.engine.idiom("joined", text, separator)
        figure = aggregate(FUNCTIONS.get(type(call), "sum"), value, distinct, self.engine)
        return self.engine.idiom("float", exp.func("COALESCE", figure, 0)) if is_total else figure

    def _window(self, node: exp.Window) -> exp.Expr | None:
        if default := node.this.args.get("default"):
            # MariaDB's LAG takes no default, so a second LAG finds where there is no such row.
            value = node.copy()
            value.this.set("default", None)
            probe = value.copy()
            probe.this.set("this", exp.Literal.number(1))
            return self._case(exp.If(this=probe, true=value, false=default.copy()))
        call, window = self.translate(node.this), node.copy()
        if not isinstance(call, (exp.AggFunc, *_RANKS)):
            return None
        window.set("this", call)
        keys = node.args.get("partition_by") or []
        window.set("partition_by", [self.translate(key) for key in keys])
        for ordered in window.args["order"].expressions if window.args.get("order") else ():
            ordered.set("this", self.translate(ordered.this))
        return typed(window, kind_of(call))

    def _pair(self, node: exp.Expr) -> tuple[exp.Expr, exp.Expr]:
        return self.translate(node.this), self.translate(node.expression)

    def _parts(self, node: exp.Expr) -> dict[str, exp.Expr]:
        return {k: self.translate(v) for k, v in node.args.items() if isinstance(v, exp.Expr)}


def _whole(node: exp.Expr | None) -> int | None:
    return int(node.to_py()) if node is not None and node.is_int else None
