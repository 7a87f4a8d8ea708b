"""Lays SQL out for a reader: nested queries as named steps, and a long query over several lines."""

import re
from collections.abc import Iterator
from itertools import chain, count

from sqlglot import exp
from sqlglot.generator import Generator

from rosesql.state.identifiers import identifier

_LINE = 80
_SHORT_BRACKETS = re.compile(r"\(\n *(.{1,60})\n *\)")
_SHORT_CLAUSE = re.compile(r"(?m)^( *)(SELECT|WHERE|GROUP BY|HAVING|ORDER BY)\n *(.+)$(?!\n\1  )")


def formatted(tree: exp.Query, dialect: str) -> str:
    line = tree.sql(dialect, comments=False)
    # Indenting would alter a text that has line breaks, or that holds sqlglot's mark for one.
    if len(line) <= _LINE or "\n" in line or Generator.SENTINEL_LINE_BREAK in line:
        return line
    for item in tree.selects:
        # SQLite heads a column with its text, which must then stay on one line.
        if not isinstance(item, exp.Alias | exp.Column | exp.Star):
            item.replace(exp.Var(this=item.sql(dialect, comments=False)))
    text = tree.sql(dialect, copy=False, comments=False, pretty=True, max_text_width=_LINE)
    return _SHORT_CLAUSE.sub(r"\1\2 \3", _SHORT_BRACKETS.sub(r"(\1)", text))


def with_named_steps(tree: exp.Query, dialect: str) -> exp.Query:
    """Each query after FROM or JOIN moves into WITH, in the order in which they are worked out."""
    if tree.find(exp.With):
        return tree
    taken, steps = {table.name.lower() for table in tree.find_all(exp.Table)}, []
    for nested in list(_derived_tables(tree)):
        alias, adds = nested.alias, nested.this.selects[-1].output_name
        names = chain([alias, f"with_{adds[:40]}"], (f"{alias[:40]}_{n}" for n in count(2)))
        name = next(name for name in names if name.isidentifier() and name.lower() not in taken)
        taken.add(name.lower())
        assert nested.parent_select
        is_named = any(
            column.table == alias for column in nested.parent_select.find_all(exp.Column)
        )
        old = nested.args["alias"] if is_named and name != alias else None
        nested.replace(exp.Table(this=identifier(name, dialect), alias=old))
        step = exp.TableAlias(this=identifier(name, dialect))
        steps.append(exp.CTE(this=nested.this, alias=step))
    tree.set("with_", exp.With(expressions=steps) if steps else None)
    return tree


def _derived_tables(query: exp.Expr) -> Iterator[exp.Subquery]:
    """Innermost first. Those inside a condition stay, since they may refer to its row."""
    if isinstance(query, exp.SetOperation):
        yield from chain(_derived_tables(query.this), _derived_tables(query.expression))
    for clause in filter(None, [query.args.get("from_"), *(query.args.get("joins") or ())]):
        if isinstance(nested := clause.this, exp.Subquery) and isinstance(nested.this, exp.Query):
            yield from _derived_tables(nested.this)
            yield nested
