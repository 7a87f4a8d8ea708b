"""Makes a test of a flag, a code or a text match the rows that it is meant to."""

from itertools import pairwise
from typing import cast

from msgspec.structs import replace

from rosesql.catalog.names import fold
from rosesql.catalog.profile import FALSE_WORDS, TRUE_WORDS, Form, Plain, Profile
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.state.multiplicity import is_tree, join_pairs, path, with_parents
from rosesql.state.operations.scalars import formula, is_missing
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Comparison,
    Converted,
    Expression,
    Field,
    Formula,
    Negation,
    Node,
    Operator,
    Query,
    Rate,
    Subtotal,
    Value,
)
from rosesql.state.tree import find, is_apart, rewrite_children, sources_used, unconverted
from rosesql.turns.context import Context
from rosesql.verifying.stored_forms.scope import Scope, rewrite_in_scope

_NEGATIVE = ("!=", "not in", "is not", "not like")
_EQUALITIES = ("=", "!=", "in", "not in")


def among(value: Expression, stored: tuple[Plain, ...], negated: bool = False) -> Comparison:
    operators: tuple[Operator, Operator] = ("!=", "not in") if negated else ("=", "in")
    return Comparison(value, operators[len(stored) > 1], tuple(map(Value, stored)))


def use_stored_codes(query: Query, context: Context) -> Query:
    def change(node: Node, scope: Scope) -> Node:
        def is_set(part: Node) -> Node:
            """A flag may stand alone as a condition, where only 1 and 0 would work."""
            flag = _lettered(part, scope)
            return among(part, flag.true) if flag and isinstance(part, Field) else part

        match node:
            case Comparison(left, _, _) if column := scope.column(left):
                literals = _literals(node)
                if literals and column.profile.form is Form.FLAG:
                    return _flag_test(node, literals, column)
                if literals and column.profile.codes:
                    return _code_test(node, literals, column, context)
            case AllOf() | AnyOf() | Negation() | Rate() | Subtotal():
                return rewrite_children(node, is_set)
            case Block(filters=filters):
                return replace(node, filters=tuple(map(is_set, filters)))
            case Formula(template, arguments):
                tests = (f"WHEN _{number} " in template for number in range(1, len(arguments) + 1))
                pairs = zip(arguments, tests, strict=True)
                return replace(
                    node, arguments=tuple(is_set(a) if is_test else a for a, is_test in pairs)
                )
            case Aggregate("sum" | "avg", Field() as argument) if flag := _lettered(
                argument, scope
            ):
                test: Expression = among(argument, flag.true)
                if not flag.false:
                    test = AllOf((test, Negation(is_missing(argument))))
                return replace(node, argument=formula("CAST(_1 AS INTEGER)", test))
        return node

    return rewrite_in_scope(query, context, change)


def keep_rows_with_no_value(query: Query, context: Context) -> Query:
    """An expense with no department is not Legal's, though SQL will not say so."""
    tests = find(Comparison, query, nested=True)
    settled = {unconverted(test.left) for test in tests if Value(None) in test.right}

    values, catalog = context.knowledge.values, context.knowledge.catalog

    def with_orphans(block: Block, scope: Scope) -> Block:
        """Nor is an expense whose department_id is NULL, though the join would lose it."""
        if block.every or is_apart(block) or not (block.sources[1:] and is_tree(block, catalog)):
            return block
        first, loose, filters = block.sources[0].name, set[str](), list(block.filters)
        parents = with_parents(first, block, catalog)
        for at, condition in enumerate(filters):
            test = condition.conditions[0] if isinstance(condition, AnyOf) else condition
            widened, ends = change(test, scope, may_lack=True), sources_used(test)
            if widened != test and condition in (test, widened):
                way = path(block, first, ends[0]) if ends[0] in parents else []
                keys = (
                    own for own, to in join_pairs(block) if (own.source, to.source) in pairwise(way)
                )
                if any(
                    (column := scope.column(key)) and values.may_be_null(column) for key in keys
                ):
                    filters[at], loose = cast(Expression, widened), loose | set(way[1:])
        sources = (replace(s, join="left") if s.name in loose else s for s in block.sources)
        return replace(block, sources=tuple(sources), filters=tuple(filters))

    def change(node: Node, scope: Scope, may_lack: bool = False) -> Node:
        if isinstance(node, Block):
            return with_orphans(node, scope)
        test = node.condition if isinstance(node, Negation) else node
        wanted = ("=", "in", "like") if test is not node else ("!=", "not in", "not like")
        if not (isinstance(test, Comparison) and test.operator in wanted):
            return node
        column, literals = scope.column(test.left), _literals(test)
        if not column or not literals or test.left in settled or not isinstance(node, Expression):
            return node
        profile = column.profile
        # "Not 0", "not ''" and "not false" ask for the rows that have something.
        is_nothing = any(literal in ("", *profile.missing, *profile.false) for literal in literals)
        is_named = column.holds is Holds.TEXT or column.part is Part.KEY or profile.codes
        if is_nothing or profile.is_date or not (is_named or profile.true):
            return node
        may_lack = may_lack or values.may_be_null(column)
        return AnyOf((node, is_missing(test.left))) if may_lack else node

    return rewrite_in_scope(query, context, change)


def match_any_case(query: Query, context: Context) -> Query:
    """Where the index cannot list every spelling, the engine must ignore case."""

    def change(node: Node, scope: Scope) -> Node:
        if not isinstance(node, Comparison) or not (column := scope.column(node.left)):
            return node
        texts = [literal for literal in _literals(node) if isinstance(literal, str)]
        letters = {c for text in texts for c in text if c.lower() != c.upper()}
        if "like" in node.operator:
            is_needed = not all(map(str.isascii, letters))
        else:
            is_listed = column.part is Part.KEY or not context.knowledge.values.lacks_text_of(
                column
            )
            is_needed = node.operator in _EQUALITIES and bool(letters) and not is_listed
        is_needed = is_needed and column.profile.form is Form.PLAIN
        return replace(node, left=Converted(node.left, Form.ANY_CASE)) if is_needed else node

    return rewrite_in_scope(query, context, change)


def _lettered(node: Node, scope: Scope) -> Profile | None:
    column = scope.column(node)
    return column.profile if column and column.profile.true not in ((), (1,)) else None


def _literals(test: Comparison) -> list[Plain]:
    """Empty unless there is nothing else on the right."""
    values = [v.value for v in test.right if isinstance(v, Value) and v.value is not None]
    return values if len(values) == len(test.right) else []


def _flag_test(test: Comparison, literals: list[Plain], column: Column) -> Expression:
    said, profile = {str(literal).lower() for literal in literals}, column.profile
    if test.operator not in (*_EQUALITIES, "is", "is not"):
        return test
    if not (said <= TRUE_WORDS or said <= FALSE_WORDS):
        return test
    is_negated, is_true = test.operator in _NEGATIVE, said <= TRUE_WORDS
    if is_true or profile.false:
        return among(test.left, profile.true if is_true else profile.false, is_negated)
    return among(test.left, profile.true, not is_negated)


def _code_test(test: Comparison, literals: list[Plain], column: Column, context: Context) -> Node:
    is_pattern = "like" in test.operator
    if not (is_pattern or test.operator in _EQUALITIES):
        return test
    stored = [fold(str(value)) for value in context.knowledge.values.of(column)]
    found: list[Plain] = []
    for literal in literals:
        said = fold(str(literal)).strip("%" if is_pattern else " ")

        def fits(text: str, said: str = said) -> bool:
            return said in text if is_pattern else said == text

        codes = [code for code, meaning in column.profile.codes.items() if fits(fold(meaning))]
        is_number = column.holds is Holds.NUMBER
        meant = [int(c) if is_number and c.lstrip("-").isdigit() else c for c in codes]
        found += [literal] if not meant or any(map(fits, stored)) else meant
    if found == literals:
        return test
    return among(test.left, tuple(dict.fromkeys(found)), test.operator in _NEGATIVE)
