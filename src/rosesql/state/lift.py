"""Lifts SQL into a state, binding every name to the catalog."""

from difflib import get_close_matches
from itertools import combinations

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.schema import Catalog, Table
from rosesql.errors import StateError, UnknownNameError
from rosesql.state.lift_expressions import NO_VALUES, ExpressionLifter
from rosesql.state.normal_form import place_join_conditions
from rosesql.state.outputs import output_names
from rosesql.state.parsing import close_operator_gaps, may_be_quoted_text, parse_statements
from rosesql.state.paths import with_paths
from rosesql.state.query import (
    Block,
    Combination,
    Comparison,
    Definition,
    Expression,
    Field,
    Join,
    Ordering,
    Query,
    SetOperator,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.scope import Entry, Scope
from rosesql.state.sort_keys import combined_sort_key, sort_key
from rosesql.state.validity import check_valid

_TAIL_CLAUSES = {"with_", "order", "limit", "offset"}
_BLOCK_CLAUSES = _TAIL_CLAUSES | {
    "expressions", "distinct", "from_", "joins", "where", "group", "having", "windows"
}  # fmt: skip
_DEFAULT_SCHEMAS = frozenset({"main", "public"})
_JOINS: dict[str, Join] = {"": "inner", "LEFT": "left", "RIGHT": "right", "FULL": "full"}


def lift(sql: str, catalog: Catalog) -> Query:
    return Lifter(catalog).lift(sql)


class Lifter:
    """Strict about names. A subclass may be lenient, and may know more functions."""

    def __init__(self, catalog: Catalog, dialect: str | None = None) -> None:
        """`dialect` is that of the SQL, where it is not the catalog's."""
        self.catalog = catalog
        self.dialect = dialect or catalog.dialect

    def lift(self, sql: str) -> Query:
        statements = parse_statements(close_operator_gaps(sql, self.dialect), self.dialect)
        if len(statements) > 1:
            raise StateError("A role state holds one query. Remove all statements but one.")
        try:
            query = with_paths(self._query(statements[0], Scope()))
        except RecursionError as error:
            raise StateError("The SQL nests too deeply. Flatten it.") from error
        check_valid(query)
        return query

    def table(self, name: str) -> Table:
        if table := self.catalog.table(name):
            return table
        raise _unknown("table", name, [table.name for table in self.catalog.tables])

    def unbound(self, column: exp.Column, scope: Scope) -> Expression:
        # SQLite names an unlabelled column after its own text, which this might be.
        unlabelled = any("" in entry.columns for seen in scope.chain() for entry in seen.entries)
        if unlabelled and not column.name.isidentifier():
            raise StateError(
                f"{column.name!r} may be text or a nested query's column. "
                "Put text in single quotes, and label the column with AS."
            )
        if self.dialect == "sqlite" and may_be_quoted_text(column):
            return Value(column.name)
        known = [name for entry in scope.entries for name in entry.columns]
        raise _unknown("column", ".".join(part.name for part in column.parts), known)

    def ambiguous(self, column: exp.Column, fields: list[Field]) -> Field:
        raise StateError(f"{column.name} is in several tables here. Say which, as table.column.")

    def add_table(self, scope: Scope, table: Table, written: str) -> Entry:
        source = Source(scope.free_name(table.name), table.name)
        scope.entries.append(Entry(written.lower(), source, [c.name for c in table.columns]))
        return scope.entries[-1]

    def _query(self, node: exp.Expr, outer: Scope) -> Query:
        while isinstance(node, exp.Subquery | exp.Paren):
            _check_clauses(node, {"this", "alias"})
            node = node.this
        if not isinstance(node, exp.Select | exp.SetOperation):
            raise StateError(f"A role state cannot hold {node.key.upper()}. Give a SELECT query.")
        scope = Scope(outer, sees_outer=isinstance(node, exp.Select) and _names_outer_source(node))
        _check_order_of_definitions(node.ctes)
        definitions = tuple(self._definition(cte, scope) for cte in node.ctes)
        query = self._block(node, scope) if isinstance(node, exp.Select) else self._set(node, scope)
        limit, offset = _count(node.args.get("limit")), _count(node.args.get("offset"))
        return replace(query, definitions=definitions, limit=limit, offset=offset)

    def _definition(self, cte: exp.CTE, scope: Scope) -> Definition:
        name, declared = cte.alias, tuple(cte.alias_column_names)
        recursive = name.lower() in _tables_read(cte.this)
        if recursive:
            first = cte.this
            while isinstance(first, exp.SetOperation):
                first = first.this
            if name.lower() in _tables_read(first):
                raise StateError(f"{name} is defined by itself. Give the WITH query another name.")
            start = self._query(first, scope)
            scope.definitions[name.lower()] = (name, list(declared) or self._names(start, scope))
        query = self._query(cte.this, scope)
        scope.definitions[name.lower()] = (name, list(declared) or self._names(query, scope))
        return Definition(name, query, declared, recursive)

    def _set(self, node: exp.SetOperation, scope: Scope) -> Combination:
        _check_clauses(node, _TAIL_CLAUSES | {"this", "expression", "distinct"})
        operator: SetOperator = "intersect" if isinstance(node, exp.Intersect) else "except"
        if isinstance(node, exp.Union):
            operator = "union" if node.args.get("distinct") else "union all"
        elif not node.args.get("distinct"):
            raise StateError(f"A role state cannot hold {node.key.upper()} ALL. Leave out ALL.")
        left, right = self._query(node.this, scope), self._query(node.expression, scope)
        names = self._names(left, scope)
        order = tuple(
            _ordering(item, combined_sort_key(item.this, node, names, self.dialect))
            for item in _ordered(node)
        )
        return Combination(operator, left, right, order)

    def _block(self, node: exp.Select, scope: Scope) -> Block:
        _check_clauses(node, _BLOCK_CLAUSES)
        _inline_named_windows(node)
        lifter = self._expressions(scope)
        joins = node.args.get("joins") or []
        if start := node.args.get("from_"):
            self._add_source(start.this, scope)
        entries = [self._add_source(join.this, scope) for join in joins]
        for join, entry in zip(joins, entries, strict=True):
            on = _merge_columns(join, entry, scope) + lifter.conditions(join.args.get("on"))
            on = tuple(condition for condition in on if condition != Value(True))
            entry.source = replace(entry.source, join=_JOINS[join.side], on=on)
        shown = tuple(s for item in node.expressions for s in self._shown(item, scope, lifter))
        if not shown:
            raise StateError("The query shows nothing. Name a column after SELECT.")
        scope.labels = {item.label.lower(): item.expression for item in shown if item.label}
        where, group, having = (node.args.get(key) for key in ("where", "group", "having"))
        if group:
            _check_clauses(group, {"expressions"})
        if distinct := node.args.get("distinct"):
            _check_clauses(distinct, set())

        def key(item: exp.Expr, labels_first: bool) -> Expression:
            return sort_key(
                item, shown, lifter, lambda name: labels_first or not scope.fields(name)
            )

        block = Block(
            shown,
            filters=lifter.conditions(where and where.this),
            groups=tuple(key(item, False) for item in (group.expressions if group else ())),
            group_filters=lifter.conditions(having and having.this),
            order=tuple(_ordering(item, key(item.this, True)) for item in _ordered(node)),
            distinct=bool(distinct),
        )
        sources = tuple(entry.source for entry in scope.entries)
        return place_join_conditions(replace(block, sources=sources))

    def _expressions(self, scope: Scope) -> ExpressionLifter:
        return ExpressionLifter(
            self.dialect, lambda c: self.bind(c, scope), lambda q: self._query(q, scope)
        )

    def _add_source(self, node: exp.Expr, scope: Scope) -> Entry:
        if node.find(exp.Values):
            raise StateError(NO_VALUES)
        if node.alias_column_names:
            raise StateError("A role state cannot rename a source's columns. Use AS inside it.")
        if isinstance(node, exp.Subquery) and isinstance(node.unnest(), exp.Query):
            query = self._query(node, Scope(scope.outer, scope.definitions))
            source = Source(scope.free_name(node.alias or "result", everywhere=True), query=query)
            scope.entries.append(Entry(node.alias.lower(), source, self._names(query, scope)))
        elif not isinstance(node, exp.Table) or not isinstance(node.this, exp.Identifier):
            raise StateError("A role state reads only tables and nested SELECTs. Rewrite FROM.")
        elif node.db and self.catalog.dialect != "sqlite":
            _check_clauses(node, {"this", "alias", "db", "catalog"})
            self.add_table(scope, self.addressed(node), node.alias_or_name)
        elif node.db and (node.db.lower() != "main" or scope.definition(node.name)):
            raise StateError(f"A role state cannot hold the prefix {node.db}. Leave it out.")
        elif defined := scope.definition(node.name):
            source = Source(scope.free_name(defined[0]), defined[0])
            scope.entries.append(Entry(node.alias_or_name.lower(), source, defined[1]))
        else:
            _check_clauses(node, {"this", "alias", "db", "indexed"})
            self.add_table(scope, self.table(node.name), node.alias_or_name)
        return scope.entries[-1]

    def addressed(self, node: exp.Table) -> Table:
        """A table with no address is in a default schema, whose name the catalog does not hold."""
        written = ".".join(part.name for part in node.parts)
        addressed = {".".join(t.address): t for t in self.catalog.tables if t.address}
        alike = (t for address, t in addressed.items() if address.lower() == written.lower())
        if table := addressed.get(written) or next(alike, None):
            return table
        table = self.catalog.table(node.name)
        if table and not table.address and node.db.lower() in _DEFAULT_SCHEMAS:
            return table
        raise _unknown("table", written, [*addressed, *(t.name for t in self.catalog.tables)])

    def _shown(self, node: exp.Expr, scope: Scope, lifter: ExpressionLifter) -> list[Shown]:
        if isinstance(node, exp.Column) and node.is_star:
            if entry := scope.entry(node.table):
                return [Shown(Star(entry.source.name))]
            raise _unknown("table", node.table, [entry.written for entry in scope.entries])
        if not isinstance(node, exp.Star):
            label = node.alias if isinstance(node, exp.Alias) else None
            return [Shown(lifter.lift(node.unalias()), label)]
        _check_clauses(node, set())
        if not any(entry.merged for entry in scope.entries):
            return [Shown(Star())]
        for entry in scope.entries:
            if len({name.lower() for name in entry.columns if name}) < len(entry.columns):
                raise StateError(f"* needs a name for each column of {entry.source.name}. Use AS.")
        return [
            Shown(Field(entry.source.name, column))
            for entry in scope.entries
            for column in entry.columns
            if column.lower() not in entry.merged
        ]

    def bind(self, column: exp.Column, scope: Scope) -> Expression:
        nearer: set[str] = set()
        for visible in scope.chain():
            if field := self._field(column, visible):
                if field.source.lower() in nearer:
                    raise StateError(f"Two sources go by {field.source} here. Give one an alias.")
                return field
            if not column.table and (labelled := visible.labels.get(column.name.lower())):
                if visible is not scope:
                    raise StateError(
                        f"A nested query cannot use the label {column.name}. Write it out there."
                    )
                return labelled
            nearer |= {entry.source.name.lower() for entry in visible.entries}
        return self._json_field(column, scope) or self.unbound(column, scope)

    def _json_field(self, column: exp.Column, scope: Scope) -> Field | None:
        for entry in (entry for visible in scope.chain() for entry in visible.entries):
            table = self.catalog.table(entry.source.table or "")
            found = table.column(column.name) if table else None
            if found and found.profile.inside and column.table.lower() in ("", entry.written):
                return Field(entry.source.name, found.name)
        return None

    def _field(self, column: exp.Column, scope: Scope) -> Field | None:
        if column.table:
            entries = (entry for entry in scope.entries if entry.written == column.table.lower())
            fields = [field for entry in entries if (field := entry.field(column.name))]
        else:
            fields = scope.fields(column.name)
        if len(fields) > 1:
            return self.ambiguous(column, fields)
        if fields or self.catalog.dialect != "sqlite":
            return next(iter(fields), None)
        return scope.row_id(column.table, column.name)

    def _names(self, query: Query, scope: Scope) -> list[str]:
        def columns_of(table: str) -> list[str]:
            defined = scope.definition(table)
            return defined[1] if defined else [c.name for c in self.catalog[table].columns]

        return output_names(query, columns_of)


def _merge_columns(join: exp.Join, entry: Entry, scope: Scope) -> tuple[Expression, ...]:
    """The conditions that USING or NATURAL stand for."""
    _check_clauses(join, {"this", "on", "side", "kind", "using", "method"})
    if join.kind not in ("", "INNER", "OUTER", "CROSS") or join.method not in ("", "NATURAL"):
        raise StateError("A role state holds inner and outer joins only. Rewrite the join.")
    earlier = Scope(entries=scope.entries[: scope.entries.index(entry)])
    names = [name.name for name in join.args.get("using") or ()]
    if join.method:
        names = [name for name in entry.columns if earlier.fields(name)]
    if names and join.side in ("RIGHT", "FULL"):
        raise StateError(f"A role state cannot hold {join.side} JOIN with USING. Write ON.")
    conditions = []
    for name in names:
        left, right = earlier.fields(name), entry.field(name)
        if not left or not right:
            raise StateError(f"{name} is not on both sides of the join. Check USING.")
        entry.merged.add(name.lower())
        conditions.append(Comparison(left[0], "=", (right,)))
    return tuple(conditions)


def _inline_named_windows(node: exp.Select) -> None:
    definitions = node.args.get("windows") or ()
    named = {window.name.lower(): window for window in definitions}
    uses = [w for w in node.find_all(exp.Window) if w.parent_select is node] if named else []
    # A definition may extend an earlier one, so those are completed first.
    for window in (*definitions, *uses):
        if base := named.get(window.alias.lower()):
            window.set("alias", None)
            for part in ("partition_by", "order", "spec"):
                window.set(part, window.args.get(part) or base.copy().args.get(part))


def _tables_read(node: exp.Expr) -> set[str]:
    own = {cte.alias.lower() for cte in node.find_all(exp.CTE)}
    return {table.name.lower() for table in node.find_all(exp.Table) if not table.db} - own


def _check_order_of_definitions(ctes: list[exp.CTE]) -> None:
    """In SQLite, a later definition hides a table of its name from the earlier ones too."""
    for earlier, later in combinations(ctes, 2):
        if later.alias.lower() in _tables_read(earlier.this):
            raise StateError(f"{later.alias} is used before WITH defines it. Define it first.")


def _names_outer_source(node: exp.Expr) -> bool:
    for column in (c for c in node.find_all(exp.Column) if c.table):
        select = column.parent_select
        while select and select.depth >= node.depth and column.table.lower() not in _own(select):
            select = select.parent_select
        if not select or select.depth < node.depth:
            return True
    return False


def _own(select: exp.Select) -> set[str]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return {clause.this.alias_or_name.lower() for clause in clauses if clause}


def _ordered(node: exp.Expr) -> list[exp.Expr]:
    return list(node.args["order"].expressions) if node.args.get("order") else []


def _ordering(node: exp.Expr, expression: Expression) -> Ordering:
    descending, nulls_first = bool(node.args.get("desc")), bool(node.args.get("nulls_first"))
    return Ordering(expression, descending, None if nulls_first != descending else nulls_first)


def _count(clause: exp.Expr | None) -> int | None:
    # sqlglot reads a negative LIMIT, which means none, as ALL.
    if clause is None or clause.expression == exp.var("ALL"):
        return None
    _check_clauses(clause, {"expression"})
    if clause.expression is None or not clause.expression.is_int:
        raise StateError("A role state needs a whole number after LIMIT and OFFSET. Write one.")
    number = int(clause.expression.to_py())
    return number if number >= 0 else None


def _check_clauses(node: exp.Expr, known: set[str]) -> None:
    for clause, value in node.args.items():
        if value and clause not in known:
            raise StateError(f"A role state cannot hold this use of {clause.upper()}. Rewrite it.")


def _unknown(kind: str, name: str, known: list[str]) -> StateError:
    close = get_close_matches(name.rpartition(".")[2], known, n=1)
    advice = f"Did you mean {close[0]}?" if close else "See the names with: rosesql schema."
    return UnknownNameError(" ".join(f"There is no {kind} {name}. {advice}".split()))
