"""GROUP BY and the aggregates."""

from contextlib import suppress
from dataclasses import replace

from rosesql.errors import StateError
from rosesql.sources.graph.pipeline import With
from rosesql.sources.graph.scope import Scope, free_fields
from rosesql.sources.graph.syntax import inexpressible, unless
from rosesql.sources.graph.terms import NULL, Kind, Term, as_number, plain
from rosesql.state.compiling.grouping import group_by_dependants
from rosesql.state.query import Aggregate, Block, Combination, Expression, Field, Node, Value
from rosesql.state.tree import aggregates, children, find


def late_parts(block: Block) -> list[Expression]:
    """What is worked out after grouping."""
    keys = (ordering.expression for ordering in block.order)
    return [*(item.expression for item in block.shown), *keys, *block.group_filters]


def is_grouped(block: Block) -> bool:
    return bool(block.groups) or aggregates(late_parts(block))


def group_rows(block: Block, scope: Scope) -> None:
    """Afterwards the scope holds only keys, aggregates, and columns with one value a group."""
    groups = block.groups
    with suppress(StateError):
        groups = group_by_dependants(block, scope.work.graph.catalog).groups
    items: dict[str, str] = {}

    def projected(wanted: str, term: Term) -> Term:
        items[variable := scope.pipeline.variable(wanted)] = term.typed
        return term.named(variable)

    late = late_parts(block)
    terms = {key: projected(_title(key), scope.term(key)) for key in dict.fromkeys(groups)}
    keys = list(items)
    for figure in dict.fromkeys(find(Aggregate, late)):
        terms[figure] = projected(_title(figure), _aggregate(figure, scope, bool(groups)))
    for column in dict.fromkeys(f for part in late for f in _bare_fields(part, groups)):
        if column.source in scope.sources:
            least, most = (
                projected(column.column, _aggregate(Aggregate(f, column), scope, bool(groups)))
                for f in ("min", "max")
            )
            gaps = f"count({scope.if_live('1')}) - count({scope.if_live(scope.term(column).typed)})"
            missing = projected("missing", Term(gaps, Kind.INTEGER))
            terms[column] = _only_value(column, least, most, missing, scope.live if groups else "")
    scope.live = scope.live if groups else ""
    kept = scope.marks
    scope.pipeline.add(With(items, kept, distinct=list(items) == keys))
    scope.terms, scope.tables, scope.nodes, scope.identity = terms, {}, {}, [*kept, *items]


def _title(expression: Expression) -> str:
    """For a variable."""
    match expression:
        case Field(_, column):
            return column
        case Aggregate(function, Field(_, column)):
            return f"{function}_{column}"
        case Aggregate(function):
            return "n" if function == "count" else f"{function}_value"
    return "value"


def _aggregate(figure: Aggregate, scope: Scope, has_keys: bool) -> Term:
    fields = free_fields(figure)
    if fields and scope.sources.isdisjoint(column.source for column in fields):
        raise inexpressible("an aggregate of an outer query's rows inside a nested query")
    function, marked = figure.function, bool(scope.live) and not has_keys
    if figure.argument is None and not marked:
        return Term("count(*)", Kind.INTEGER, False)
    value = scope.term(figure.argument or Value(1))
    if value.kind is Kind.NULL:
        value = Term(NULL.typed, Kind.INTEGER)
    if function in ("sum", "avg"):
        if figure.distinct and value.kind is Kind.TEXT:
            raise inexpressible("a sum or an average of distinct text")
        value = as_number(value)
    elif function != "count" or figure.distinct:
        value = plain(value)
    argument = scope.if_live(value.text) if marked else value.text
    text = f"{function}({'DISTINCT ' * figure.distinct}{argument})"
    if function == "count":
        return Term(text, Kind.INTEGER, False)
    kind = Kind.FLOAT if function == "avg" else value.kind
    # The engine sums integers in 128 bits, which would reach Python as a Decimal.
    is_wide = function == "sum" and kind is Kind.INTEGER
    return Term(f"CAST({text} AS INT64)" if is_wide else text, kind, value.nullable or not has_keys)


def _bare_fields(node: Node, keys: tuple[Expression, ...]) -> list[Field]:
    if node in keys or isinstance(node, Aggregate):
        return []
    if isinstance(node, Field | Block | Combination):
        return [column for column in free_fields(node) if column not in keys]
    return [column for child in children(node) for column in _bare_fields(child, keys)]


def _only_value(column: Field, least: Term, most: Term, missing: Term, live: str) -> Term:
    """SQLite would take any row's value, so the query ends if a group has several."""
    several = f"({least.text} < {most.text} OR {missing.text} > 0 AND {least.text} IS NOT NULL)"
    construct = f"{column.column} beside an aggregate, as it has several values in one group"
    checked = unless(f"{live} AND {several}" if live else several, construct)
    return replace(least, text=f"CASE WHEN {checked} THEN {least.text} END", is_column=True)
