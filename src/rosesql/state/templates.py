"""Holds a formula's template to one scalar expression, wherever it came from."""

import re
from functools import lru_cache

from sqlglot import Dialect, exp

from rosesql.errors import StateError
from rosesql.state.parsing import holds_query, parse_statements
from rosesql.state.query import Formula

_SLOT = re.compile(r"_[1-9]\d{0,5}")
_STRUCTURE = (exp.Query, exp.Table, exp.Join, exp.DML, exp.DDL, exp.Placeholder, exp.Parameter)


def parse_template(formula: Formula) -> exp.Expr:
    """The tree is shared, so copy it before changing it."""
    return _parse(formula.template, formula.dialect, len(formula.arguments))


@lru_cache(maxsize=512)
def _parse(template: str, dialect: str, arguments: int) -> exp.Expr:
    if not Dialect.get(dialect):
        raise StateError(f"A formula names the unknown dialect {dialect!r}. Write 'sqlite'.")
    refusal = StateError(
        f"The formula {template!r} is not one scalar expression over _1, _2... "
        "Move its columns, conditions and queries into its arguments."
    )
    if holds_query(f"({template})", dialect):
        raise refusal
    # In parentheses, a call to replace() cannot be taken for the REPLACE statement.
    enclosed = parse_statements(f"({template})", dialect)[0]
    if not isinstance(enclosed, exp.Paren | exp.Tuple) or not _is_scalar(enclosed):
        raise refusal
    tree = enclosed.unnest().copy()
    # sqlglot writes some strings without their quotes, so what it writes is checked too.
    if holds_query(f"({tree.sql(dialect, comments=False)})", dialect):
        raise refusal
    if any(int(slot.name[1:]) > arguments for slot in tree.find_all(exp.Column)):
        raise StateError(f"The formula {template!r} lacks an argument. Add it.")
    return tree


def _is_scalar(tree: exp.Expr) -> bool:
    return not (
        isinstance(tree.unnest(), exp.And | exp.Alias | exp.Star)
        or tree.unnest() == exp.Tuple(expressions=[])
        or tree.find(*_STRUCTURE)
        or any(node.args.get("field") for node in tree.find_all(exp.In))
        or any(c.table or not _SLOT.fullmatch(c.name) for c in tree.find_all(exp.Column))
    )
