"""Keeps hidden columns from being read, on engines that have no authorizer to ask.

It goes by names, so where a name could mean a hidden column, it is taken to.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from rosesql.catalog.declarations import mentions
from rosesql.catalog.schema import Catalog, Table
from rosesql.errors import QueryError, StateError
from rosesql.state.parsing import is_cte, named_tables, parse_statements

READS_HIDDEN = (
    "The query reads a column that the glossary hides. "
    "Leave it out, and name the columns in place of * or NATURAL."
)
_RUNS_TEXT = ("execute", "query", "query_table", "query_to_xml", "dblink")
_CLAUSES_THAT_REUSE_OUTPUTS = ("distinct", "group", "order")


class HiddenColumns:
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, Table]] = {}
        """By their own name, then by their name in the catalog."""
        self._hidden: dict[str, set[str]] = {}
        self._functions: set[str] = set()
        """Those that may read something hidden."""

    def add(
        self,
        columns: Collection[tuple[str, str]],
        catalog: Catalog,
        view_definitions: Mapping[str, str],
        functions: Collection[Sequence[str]] = (),
    ) -> None:
        """Definitions are a SELECT or a CREATE VIEW, in `catalog.dialect`, by the catalog's name.

        A view whose definition is missing or does not parse is hidden whole. `functions` are
        the names and bodies of stored ones, which are refused if they may read such a table.
        """
        for table in catalog.tables:
            own_name = (table.address or (table.name,))[-1].lower()
            self._tables.setdefault(own_name, {}).setdefault(table.name, table)
        for table_name, column in columns:
            self._hidden.setdefault(table_name.lower(), set()).add(column.lower())
        if not self._hidden:
            return
        views = [
            (view, parse_view(view_definitions.get(view.name, ""), catalog.dialect))
            for namesakes in self._tables.values()
            for view in namesakes.values()
            if view.is_view
        ]
        spreading = True
        while spreading:
            guarded = [
                own for own, each in self._tables.items() if any(map(self._of, each.values()))
            ]
            signs = (*guarded, *self._functions, *_RUNS_TEXT)
            reading = {
                name.lower()
                for name, body in functions
                if not body or any(mentions(body, sign) for sign in signs)
            }
            spreading = not reading <= self._functions
            self._functions |= reading
            for view, definition in views:
                if found := self._derived(view, definition) - self._of(view):
                    self._hidden.setdefault(view.name.lower(), set()).update(found)
                    spreading = True

    def remove_from(self, catalog: Catalog) -> Catalog:
        if not self._hidden:
            return catalog
        tables = (
            replace(t, columns=tuple(c for c in t.columns if c.name.lower() not in self._of(t)))
            for t in catalog.tables
        )
        return replace(catalog, tables=tuple(table for table in tables if table.columns))

    def check(self, query: exp.Expr, sql: str = "") -> None:
        """Raise `QueryError` if the query may read a hidden column.

        An engine's own operators are sought in the text `sql`, as the parser renames some.
        """
        if not self._hidden:
            return
        operators = (name for name in self._functions if not re.search(r"\w", name))
        if any(self._reads(query)) or any(sign in sql for sign in operators):
            raise QueryError(READS_HIDDEN)
        # Statistics and partitions hold the same values under other names.
        for node in named_tables(query):
            if not self._meanings(node) and not is_cte(node):
                raise QueryError(
                    f"{node.name} is not among the listed tables, and the glossary hides columns "
                    "that it might show. Use a listed table."
                )

    def _of(self, table: Table) -> set[str]:
        return self._hidden.get(table.name.lower(), set())

    def _meanings(self, node: exp.Table) -> list[Table]:
        namesakes = list(self._tables.get(node.name.lower(), {}).values())
        addressed = [t for t in namesakes if t.address and t.address[-2].lower() == node.db.lower()]
        return addressed or namesakes

    def _reads(self, query: exp.Expr) -> Iterator[exp.Expr]:
        for part in query.walk() if self._functions else ():
            is_known = isinstance(part, exp.Func) and not isinstance(part, exp.Anonymous)
            names = part.sql_names() if isinstance(part, exp.Func) and is_known else [part.name]
            # PostgreSQL reads t.f as f(t).
            is_call = isinstance(part, exp.Func | exp.Dot) or bool(part.args.get("table"))
            if is_call and not self._functions.isdisjoint(map(str.lower, names)):
                yield part
        for node in named_tables(query):
            for table in self._meanings(node):
                if hidden := self._of(table):
                    yield from _reads_through(node, hidden, set(_names(table)) - hidden)

    def _derived(self, view: Table, definition: exp.Expr | None) -> set[str]:
        """The view's columns that depend on something hidden. A filter makes that all of them."""
        names = _names(view)
        if definition is None:
            return set(names)
        derived: set[str] = set()
        for read in self._reads(definition):
            derived |= self._outputs_of(read, definition, names) or set(names)
        return derived

    def _outputs_of(self, read: exp.Expr, select: exp.Expr, names: list[str]) -> set[str] | None:
        while read.parent is not None and read.parent is not select:
            read = read.parent
        if read.arg_key != "expressions" or any(map(select.args.get, _CLAUSES_THAT_REUSE_OUTPUTS)):
            return None
        if read == exp.Star():
            tables = [table for node in named_tables(select) for table in self._meanings(node)]
            is_copy = len(tables) == len(select.expressions) == 1 and _names(tables[0]) == names
            return self._of(tables[0]) if is_copy else None
        if len(select.expressions) != len(names) or any(e.is_star for e in select.expressions):
            return None
        bare = (column for column in select.find_all(exp.Column) if not column.table)
        if any(column.name.lower() == read.alias.lower() for column in bare):
            return None
        return {names[read.index or 0]}


def _reads_through(node: exp.Table, hidden: set[str], visible: set[str]) -> Iterator[exp.Expr]:
    """The parts of the query that reach the hidden columns of this one mention of a table."""
    select = node.parent_select
    if select is None or not visible or _is_reshaped(node):
        yield node
        return
    alias = node.alias_or_name.lower()
    for part in select.walk():
        if isinstance(part, exp.Column):
            path = [name.name.lower() for name in part.parts]
            if alias in path[:-1]:
                # PostgreSQL reads t.f as f(t), where there is no such column.
                reads = path[path.index(alias) + 1] not in visible
            else:
                reads = path[0] in hidden or (path[-1] == alias and alias not in visible)
        elif isinstance(part, exp.Identifier):
            # In USING, and where DuckDB's a.f() or a -> b is not parsed as a column.
            is_loose = not isinstance(part.parent, exp.Column | exp.Table | exp.TableAlias)
            is_loose = is_loose and part.arg_key != "alias"
            reads = is_loose and part.name.lower() in hidden | ({alias} - visible)
        else:
            reads = _takes_every_column(part) and part.parent_select is select
        if reads:
            yield part


def _takes_every_column(part: exp.Expr) -> bool:
    if isinstance(part, exp.Star):
        return not isinstance(part.parent, exp.Count | exp.Column)
    if isinstance(part, exp.Join):
        return part.method == "NATURAL"
    return isinstance(part, exp.Columns | exp.PositionalColumn | exp.Pivot | exp.MatchRecognize)


def _is_reshaped(node: exp.Table) -> bool:
    """Whether its columns go by other names, or are summarised: t(a, b), (t JOIN u) j, PIVOT t."""
    above = node.parent
    while isinstance(above, exp.From | exp.Join | exp.Table | exp.Subquery):
        if isinstance(above, exp.Subquery) and above.alias:
            return True
        above = above.parent
    return bool(node.alias_column_names) or not isinstance(above, exp.Select)


def _names(table: Table) -> list[str]:
    return [column.name.lower() for column in table.columns]


def parse_view(definition: str, dialect: str) -> exp.Expr | None:
    try:
        tree = parse_statements(definition, dialect)[0]
    except StateError:
        return None
    body = tree.expression if isinstance(tree, exp.Create) else tree
    return body.unnest().copy() if isinstance(body, exp.Query | exp.Values) else None
