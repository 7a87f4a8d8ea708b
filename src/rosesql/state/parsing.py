"""SQL text to sqlglot trees, with limits and one-line errors."""

import logging
from itertools import accumulate, pairwise

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokens import Token, TokenType

from rosesql.errors import StateError

MAX_SQL_LENGTH = 100_000
MAX_NESTING = 30

# sqlglot warns about statements that it only half understands; those are refused here anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_DEPTH_CHANGE = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_MAY_PRECEDE_EQUALS = (TokenType.GT, TokenType.LT, TokenType.NOT)


def parse_statements(sql: str, dialect: str) -> list[exp.Expr]:
    """Parse one statement or more."""
    tokens = _tokenize(sql, dialect)
    depths = accumulate(_DEPTH_CHANGE.get(token.token_type, 0) for token in tokens)
    if max(depths, default=0) > MAX_NESTING:
        raise StateError(f"The SQL nests more than {MAX_NESTING} levels deep. Flatten it.")
    try:
        trees = Dialect.get_or_raise(dialect).parser().parse(tokens, sql)
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        place = f" near {near!r}" if near else ""
        raise StateError(f"The SQL does not parse{place}. Check its syntax.") from error
    except RecursionError as error:
        raise StateError("The SQL nests too deeply. Flatten it.") from error
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if not statements:
        raise StateError("The SQL is empty. Give a SELECT query.")
    return statements


def first_word(sql: str, dialect: str) -> str:
    tokens = _tokenize(sql, dialect)
    return tokens[0].text.lower() if tokens else ""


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


def _tokenize(sql: str, dialect: str) -> list[Token]:
    if len(sql) > MAX_SQL_LENGTH:
        raise StateError(f"The SQL is longer than {MAX_SQL_LENGTH:,} characters. Shorten it.")
    try:
        return Dialect.get_or_raise(dialect).tokenize(sql)
    except SqlglotError as error:
        raise StateError("The SQL does not parse. Close every quote and comment.") from error
