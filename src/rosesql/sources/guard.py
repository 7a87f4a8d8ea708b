"""The first layer of read-only: one statement, which only reads, at any depth."""

import re
from itertools import pairwise

from sqlglot import Dialect, Token, TokenType, exp

from rosesql.errors import RefusedError
from rosesql.sources.guard_rules import OTHER_ENGINES, RULES, Rules
from rosesql.state.parsing import first_word, parse_statements

_WRITING_NODES = (
    *(exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command),
    *(exp.Into, exp.Lock, exp.NextValueFor, exp.QueryTransform),
)
_OTHER_STATEMENTS = frozenset(
    "abort alter analyze attach backup begin call checkpoint cluster comment commit copy create "
    "deallocate declare delete deny detach discard do drop end exec execute explain export flush "
    "force grant handler import insert install kill listen load lock merge notify optimize pragma "
    "prepare purge reassign refresh reindex release rename repair replace reset revoke rollback "
    "savepoint set shutdown start truncate uninstall unlock update use vacuum xa".split()
)
_NOT_PLAIN = "rosesql only reads, and this is not a plain query. Use a SELECT."
_MYSQL_EFFECTS = (TokenType.INTO, TokenType.COLON_EQ, TokenType.LOCK)
_DIRECTIVE = re.compile(r"/\*(M?!|\+)", re.IGNORECASE)
_FILE_NAME = re.compile(
    r"://|^\.{0,2}/|\.([ct]sv|parquet|(nd)?jsonl?|xlsx|(duck)?db|sqlite)(\.gz|\.zst)?$", re.I
)


def check_read_only(sql: str, dialect: str) -> exp.Expr:
    """Return the parsed query, or raise `RefusedError`."""
    if (word := first_word(sql, dialect)) in _OTHER_STATEMENTS:
        raise RefusedError(f"rosesql only reads, so it does not run {word.upper()}. Use a SELECT.")
    rules = RULES.get(dialect, OTHER_ENGINES)
    tokens = _tokens(sql, dialect)
    if dialect == "mysql" or rules is OTHER_ENGINES:
        _check_directives(sql, tokens)
    statements = parse_statements(sql, dialect)
    if len(statements) > 1:
        raise RefusedError("rosesql runs one query at a time. Remove all statements but one.")
    query = statements[0]
    is_query = isinstance(query, exp.Query | exp.Values | exp.Pivot)
    if not is_query or query.find(*_WRITING_NODES):
        raise RefusedError(_NOT_PLAIN)
    _check_functions(query, rules)
    if dialect == "duckdb" or rules is OTHER_ENGINES:
        _check_tables(query, rules)
    return query


def called_names(sql: str, query: exp.Expr, dialect: str) -> set[str]:
    """All that may be a call, as written: sqlglot renames the functions that it knows."""
    pairs = pairwise(_tokens(sql, dialect))
    written = {name.text for name, after in pairs if after.token_type is TokenType.L_PAREN}
    return {name.lower() for name in written | {f.name for f in query.find_all(exp.Anonymous)}}


def as_checked(sql: str, dialect: str) -> str:
    """The tokens alone, so that no server can read as code what the guard took for a comment."""
    pieces, end = [], 0
    for token in _tokens(sql, dialect):
        if token.token_type is not TokenType.SEMICOLON:
            pieces.append(" " * (token.start > end) + sql[max(token.start, end) : token.end + 1])
            end = max(end, token.end + 1)
    return "".join(pieces).strip()


def _tokens(sql: str, dialect: str) -> list[Token]:
    return Dialect.get_or_raise(dialect).tokenize(sql)


def _check_directives(sql: str, tokens: list[Token]) -> None:
    """Before parsing, because sqlglot drops some of these and cannot parse others."""
    ends, starts = [-1, *(t.end for t in tokens)], [*(t.start for t in tokens), len(sql)]
    between = (sql[end + 1 : start] for end, start in zip(ends, starts, strict=True))
    if any(map(_DIRECTIVE.search, between)) or any(t.token_type is TokenType.HINT for t in tokens):
        raise RefusedError("A server acts on /*! */ and /*+ */ comments. Leave them out.")
    if any(token.token_type in _MYSQL_EFFECTS for token in tokens):
        raise RefusedError(_NOT_PLAIN)


def _check_functions(query: exp.Expr, rules: Rules) -> None:
    for call in query.find_all(exp.Func):
        name = _name(call)
        if rules.forbidden.fullmatch(name):
            raise RefusedError(f"{name}() does more than read tables. Leave it out.")
        if rules.only_known_functions and isinstance(call, exp.Anonymous):
            raise RefusedError(f"rosesql cannot tell whether {name}() only reads. Leave it out.")


def _check_tables(query: exp.Expr, rules: Rules) -> None:
    for table in query.find_all(exp.Table, exp.Lateral):
        source = table.this.expression if isinstance(table.this, exp.Dot) else table.this
        if isinstance(source, exp.Func):
            if rules.table_functions and not rules.table_functions.fullmatch(_name(source)):
                raise RefusedError(f"{_name(source)}() is not a table of this database. Name one.")
        elif isinstance(table, exp.Table):
            path = ".".join(part.name for part in table.parts)
            if _FILE_NAME.search(path):
                raise RefusedError("A query cannot name a file. Open it with --db instead.")


def _name(call: exp.Func) -> str:
    return (call.name if isinstance(call, exp.Anonymous) else call.sql_name()).lower()
