"""The first layer of read-only: one statement, which only reads, at any depth."""

from sqlglot import exp

from rosesql.errors import RefusedError
from rosesql.state.parsing import first_word, parse_statements

_WRITING_NODES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)
_OTHER_STATEMENTS = frozenset(
    "alter analyze attach begin call commit copy create delete detach drop end exec explain "
    "grant insert merge pragma reindex release replace revoke rollback savepoint set truncate "
    "update vacuum".split()
)
_FORBIDDEN_FUNCTIONS = frozenset(
    {"load_extension", "readfile", "writefile", "edit", "fts3_tokenizer"}
)


def check_read_only(sql: str, dialect: str) -> exp.Expr:
    """Return the parsed query, or raise `RefusedError`."""
    if (word := first_word(sql, dialect)) in _OTHER_STATEMENTS:
        raise RefusedError(f"rosesql only reads, so it does not run {word.upper()}. Use a SELECT.")
    statements = parse_statements(sql, dialect)
    if len(statements) > 1:
        raise RefusedError("rosesql runs one query at a time. Remove all statements but one.")
    query = statements[0]
    if not isinstance(query, exp.Query | exp.Values) or query.find(*_WRITING_NODES):
        raise RefusedError("rosesql only reads, and this is not a plain query. Use a SELECT.")
    for call in query.find_all(exp.Anonymous):
        if call.name.lower() in _FORBIDDEN_FUNCTIONS:
            raise RefusedError(f"{call.name}() reaches outside the database. Leave it out.")
    return query
