"""SQL text to sqlglot trees, with limits and one-line errors."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

from sqlglot import Dialect, Token, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from rosesql.errors import StateError
from rosesql.state.as_written import note_spellings, restore_cast_types

MAX_SQL_LENGTH = 100_000
MAX_NESTING = 30

# sqlglot warns about statements that it only half understands; those are refused here anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_DEPTH_CHANGE = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_MAY_PRECEDE_EQUALS = (TokenType.GT, TokenType.LT, TokenType.NOT)


def parse_statements(sql: str, dialect: str) -> list[exp.Expr]:
    """Parse one statement or more."""
    tokens = _tokenize(sql, dialect)
    depths = accumulate(_DEPTH_CHANGE.get(token.token_type, 0) for token in tokens)
    if max(depths, default=0) > MAX_NESTING:
        raise StateError(f"The SQL nests more than {MAX_NESTING} levels deep. Flatten it.")
    if dialect == "sqlite":
        note_spellings(tokens, sql)
    try:
        trees = Dialect.get_or_raise(dialect).parser().parse(tokens, sql)
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        place = f" near {near!r}" if near else ""
        raise StateError(f"The SQL does not parse{place}. Check its syntax.") from error
    except RecursionError as error:
        raise StateError("The SQL nests too deeply. Flatten it.") from error
    except (SqlglotError, ArithmeticError, AttributeError, LookupError, ValueError) as error:
        # sqlglot builds some calls and numbers before it checks them.
        raise StateError("The SQL does not parse. Check its calls and numbers.") from error
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if not statements:
        raise StateError("The SQL is empty. Give a SELECT query.")
    if dialect == "sqlite":
        for statement in statements:
            restore_cast_types(statement)
    return statements


def split_statements(script: str, dialect: str) -> Iterator[tuple[int, str]]:
    """Each with the line on which it starts."""
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(script)
    except SqlglotError as error:
        raise StateError("The SQL does not parse. Close every quote and comment.") from error
    for is_an_end, group in groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON):
        if not is_an_end and (own := list(group)):
            yield own[0].line, script[own[0].start : own[-1].end + 1]


def parse_query(sql: str, dialect: str) -> exp.Expr:
    """One query with no parameter. Whether it only reads is for the source's guard to say."""
    if not Dialect.get(dialect):
        raise StateError(f"The SQL names the unknown dialect {dialect!r}. Write 'sqlite'.")
    tree, *others = parse_statements(sql, dialect)
    if others or not isinstance(tree, exp.Query | exp.Values | exp.Pivot):
        raise StateError("A role state holds one query. Give one SELECT.")
    if tree.find(exp.Placeholder, exp.Parameter):
        raise StateError("The query has a parameter. Write its value in its place.")
    return tree


def trimmed(sql: str, dialect: str) -> str:
    """With no comment or semicolon at either end, so that it can stand in parentheses."""
    tokens = [t for t in _tokenize(sql, dialect) if t.token_type is not TokenType.SEMICOLON]
    return sql[tokens[0].start : tokens[-1].end + 1]


def first_word(sql: str, dialect: str) -> str:
    tokens = _tokenize(sql, dialect)
    return next((t.text.lower() for t in tokens if t.token_type is not TokenType.SEMICOLON), "")


def holds_query(sql: str, dialect: str) -> bool:
    starts = (TokenType.SELECT, TokenType.VALUES, TokenType.SEMICOLON)
    return any(token.token_type in starts for token in _tokenize(sql, dialect))


def close_operator_gaps(sql: str, dialect: str) -> str:
    """Write `> =` as `>=`, leaving strings alone."""
    for first, second in reversed(list(pairwise(_tokenize(sql, dialect)))):
        spaced = first.token_type in _MAY_PRECEDE_EQUALS and second.token_type is TokenType.EQ
        if spaced:
            sql = sql[: first.end + 1] + sql[second.start :]
    return sql


def may_be_quoted_text(column: exp.Column) -> bool:
    """Whether SQLite's habit of reading an unknown "name" as text can be what the writer meant.

    That is so where a value belongs. Anywhere else it turns a typo into a wrong answer.
    """
    if column.table or not column.this.args.get("quoted"):
        return False
    parent = column.parent
    if isinstance(parent, exp.DPipe):
        return True
    if isinstance(parent, exp.Predicate | exp.If | exp.Case):
        return column.arg_key != "this"
    return isinstance(parent, exp.Func) and column.arg_key != "this"


def is_cte(node: exp.Table) -> bool:
    inner: exp.Expr = node
    while (outer := inner.parent) is not None and not node.db:
        if isinstance(outer, exp.With):
            in_reach = outer.expressions if outer.recursive else outer.expressions[: inner.index]
        else:
            is_body = isinstance(outer, exp.Query) and not isinstance(inner, exp.With)
            in_reach = outer.ctes if isinstance(outer, exp.Query) and is_body else []
        if any(cte.alias.lower() == node.name.lower() for cte in in_reach):
            return True
        inner = outer
    return False


def named_tables(query: exp.Expr) -> Iterator[exp.Table]:
    return (node for node in query.find_all(exp.Table) if isinstance(node.this, exp.Identifier))


def _tokenize(sql: str, dialect: str) -> list[Token]:
    if len(sql) > MAX_SQL_LENGTH:
        raise StateError(f"The SQL is longer than {MAX_SQL_LENGTH:,} characters. Shorten it.")
    if _NOT_TEXT.search(sql):
        raise StateError("The SQL holds a byte that is not text. Type it again.")
    try:
        return Dialect.get_or_raise(dialect).tokenize(sql)
    except SqlglotError as error:
        raise StateError("The SQL does not parse. Close every quote and comment.") from error
