"""Functions of text. MongoDB's own take a null for empty text, or fail on it."""

from collections.abc import Callable

from sqlglot import exp

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline.conversions import as_integer, as_text
from rosesql.sources.mongodb.pipeline.terms import Expr, Term, computed, constant, known, let, when

_TRIMS = {"LEADING": "$ltrim", "TRAILING": "$rtrim"}
_TO_THE_END = 2**30


def text_function(node: exp.Expr, term: Callable[[exp.Expr], Term]) -> Term | None:
    def text(key: str) -> Term:
        return as_text(term(node.args[key]))

    match node:
        case exp.DPipe():
            return computed({"$concat": [text("this").expr, text("expression").expr]}, Kind.TEXT)
        case exp.Lower() | exp.Upper():
            name = "$toLower" if isinstance(node, exp.Lower) else "$toUpper"
            return _strict(lambda value: {name: value}, Kind.TEXT, text("this"))
        case exp.Length():
            return _strict(_length, Kind.INTEGER, text("this"))
        case exp.Trim():
            letters = text("expression") if node.args.get("expression") else constant(" ")
            name = _TRIMS.get(node.text("position") or node.args.get("position") or "", "$trim")
            return computed({name: {"input": text("this").expr, "chars": letters.expr}}, Kind.TEXT)
        case exp.Replace():
            return _strict(_replaced, Kind.TEXT, *map(text, ("this", "expression", "replacement")))
        case exp.StrPosition():
            return _strict(_position, Kind.INTEGER, text("this"), text("substr"))
        case exp.Substring() if node.args.get("start"):
            length = node.args.get("length")
            count = as_integer(term(length)) if length else constant(_TO_THE_END)
            return _substring(text("this"), as_integer(term(node.args["start"])), count)
    return None


def _strict(body: Callable[..., Expr], kind: Kind, *terms: Term) -> Term:
    """NULL if any argument is."""

    def guarded(*values: Expr) -> Expr:
        tests = [known(value) for value, term in zip(values, terms, strict=True) if term.nullable]
        test = {"$and": tests} if tests[1:] else next(iter(tests), None)
        return when(test, body(*values)) if test else body(*values)

    return computed(let(guarded, *(term.expr for term in terms)), kind)


def _length(text: Expr) -> Expr:
    return {"$strLenCP": {"$ifNull": [text, ""]}}


def _replaced(text: Expr, old: Expr, new: Expr) -> Expr:
    replaced = {"$replaceAll": {"input": text, "find": old, "replacement": new}}
    return when({"$eq": [old, ""]}, text, replaced)


def _position(text: Expr, part: Expr) -> Expr:
    index = {"$indexOfCP": [text, {"$ifNull": [part, ""]}]}
    return when({"$eq": [part, ""]}, 1, {"$add": [index, 1]})


def _substring(text: Term, start: Term, count: Term) -> Term:
    written = [term.literal for term in (start, count) if term.is_constant and not term.is_null]
    if len(written) == 2 and 0 < min(written) <= max(written) <= _TO_THE_END:
        return _strict(lambda t: {"$substrCP": [t, written[0] - 1, written[1]]}, Kind.TEXT, text)

    def cut(value: Expr, first: Expr, length: Expr) -> Expr:
        """A negative start counts from the end, and a negative length goes backwards."""
        offset = {"$add": [first, when({"$lt": [first, 0]}, _length(value), -1)]}
        ends = [offset, {"$add": [offset, length]}]
        low, high = ({"$min": [{"$max": [{e: ends}, 0]}, _TO_THE_END]} for e in ("$min", "$max"))
        return let(lambda a, b: {"$substrCP": [value, a, {"$subtract": [b, a]}]}, low, high)

    return _strict(cut, Kind.TEXT, text, start, count)
