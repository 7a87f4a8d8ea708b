"""The user's own SQL, where a state cannot hold its parts. It runs as it was written."""

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.schema import Catalog
from rosesql.state.lift import Lifter
from rosesql.state.outputs import plain_names
from rosesql.state.parsing import is_cte, named_tables, parse_query, trimmed
from rosesql.state.query import Block, Field, Node, Query, Shown, Source, Star, Value, Verbatim
from rosesql.state.tree import rewrite

_NAME = "query"
_READS_EVERY_COLUMN = (exp.Columns, exp.PositionalColumn, exp.Pivot, exp.MatchRecognize)


def verbatim_of(sql: str, catalog: Catalog, columns: tuple[str, ...] = ()) -> Verbatim:
    tree = parse_query(sql, catalog.dialect)
    return Verbatim(trimmed(sql, catalog.dialect), catalog.dialect, columns, _uses(tree, catalog))


def showing(verbatim: Verbatim) -> Block:
    """The state that is this SQL and no more."""
    shown = tuple(Shown(Field(_NAME, name)) for name in plain_names(verbatim.columns))
    return Block(shown or (Shown(Star()),), (Source(_NAME, verbatim=verbatim),))


def as_verbatim(query: Query) -> Verbatim | None:
    """The SQL, if the state is that and no more."""
    match query:
        case Block(sources=(Source(verbatim=Verbatim() as verbatim),)):
            return verbatim if query == showing(verbatim) else None
    return None


def without_verbatim(query: Query) -> Query:
    """With an empty row of the same columns in its place, so that the rest can be lifted."""

    def stand_in(node: Node) -> Node:
        if not isinstance(node, Source) or not node.verbatim:
            return node
        names = plain_names(node.verbatim.columns or ("value",))
        row = Block(tuple(Shown(Value(None), name) for name in names))
        return replace(node, query=row, verbatim=None)

    return rewrite(query, stand_in)


def _uses(tree: exp.Expr, catalog: Catalog) -> tuple[tuple[str, str], ...]:
    """It goes by names, so where a name could mean a column, it is taken to.

    A table must be a listed one, because the engine's own tables tell of the server.
    """
    nodes, lifter = [node for node in named_tables(tree) if not is_cte(node)], Lifter(catalog)
    tables = [lifter.addressed(node) if node.db else lifter.table(node.name) for node in nodes]
    words = {word.name.lower() for word in tree.find_all(exp.Identifier)}
    values = {column.name.lower() for column in tree.find_all(exp.Column)}
    reads_all = (
        tree.find(*_READS_EVERY_COLUMN)
        or any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
        or any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
        or any(node.alias_column_names or node.alias_or_name.lower() in values for node in nodes)
    )
    places = (
        (table.name, name)
        for table in tables
        for name in ("", *(column.name for column in table.columns))
        if reads_all or not name or name.lower() in words
    )
    return tuple(dict.fromkeys(places))
