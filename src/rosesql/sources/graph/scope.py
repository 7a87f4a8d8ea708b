"""What one block can see while it is translated, and the rows that it gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from rosesql.sources.graph.pipeline import Pipeline, With
from rosesql.sources.graph.schema import Graph, Layout, Link
from rosesql.sources.graph.syntax import inexpressible, name
from rosesql.sources.graph.terms import Kind, Term, truth
from rosesql.state.query import Block, Expression, Field, Node, Query
from rosesql.state.tree import children


@dataclass(frozen=True)
class Bound:
    """A table in play."""

    variable: str
    layout: Layout
    optional: bool


@dataclass(frozen=True)
class Listed:
    """A query's rows, as a list of structs in one variable."""

    variable: str
    columns: Sequence[Term]

    def cells(self, row: str, optional: bool = False) -> list[Term]:
        return [
            replace(term, nullable=term.nullable or optional).named(f"{row}.c_{at}")
            for at, term in enumerate(self.columns, 1)
        ]


@dataclass
class Work:
    """What all blocks of a query share. The two functions let the parts call each other."""

    graph: Graph
    term: Callable[[Expression, "Scope", bool], Term]
    rows: Callable[[Query, "Scope"], list[Term]]
    pipeline: Pipeline = field(default_factory=Pipeline)
    waiting: list[tuple[Query, Listed | None]] = field(default_factory=list)
    """Finished stages, whose variables a stage that is still open will read."""

    @contextmanager
    def stage(self, query: Query) -> Iterator["Scope"]:
        before = len(self.waiting)
        with self.pipeline.stage():
            yield Scope(self, keeps_row=before > 0)
        self.waiting[before:] = [(query, None)]


@dataclass
class Scope:
    work: Work
    outer: "Scope | None" = None
    keeps_row: bool = False
    """Whether the incoming row must go on though nothing matches, as it holds variables.

    Rows that fail a condition are then marked through `live` instead of being dropped.
    """
    live: str = ""
    identity: list[str] = field(default_factory=list)
    """Variables that tell the current rows apart."""
    sources: set[str] = field(default_factory=set)
    tables: dict[str, Bound] = field(default_factory=dict)
    nodes: dict[Field, str] = field(default_factory=dict)
    """The variable of the node whose key a column holds."""
    terms: dict[Expression, Term] = field(default_factory=dict)

    @property
    def pipeline(self) -> Pipeline:
        return self.work.pipeline

    @property
    def context(self) -> list[str]:
        """The variables of the outer row, for each of which this block gives rows."""
        return list(self.outer.identity) if self.outer else []

    @property
    def marks(self) -> list[str]:
        """The variables by which every grouping keeps rows apart."""
        return [*self.context, self.live] if self.live else self.context

    def term(self, expression: Expression, needs_null: bool = True) -> Term:
        """A filter treats NULL as false, so without `needs_null` the two may be confused."""
        return self.terms.get(expression) or self.work.term(expression, self, needs_null)

    def inside(self, fields: Iterable[Field]) -> "Scope":
        """For a query that runs for each of the current rows, and reads these of their columns."""
        for column in fields:
            self.term(column)
        return Scope(self.work, self, keeps_row=True, identity=list(self.identity))

    def owner(self, source: str) -> "Scope":
        if source in self.sources:
            return self
        if not self.outer:
            raise inexpressible("a query in FROM or in a set operation that reads an outer row")
        return self.outer.owner(source)

    def column(self, column: Field) -> Term:
        scope = self.owner(column.source)
        if known := scope.terms.get(column):
            return known
        bound = scope.tables.get(column.source)
        if not bound or not (stored := bound.layout.columns.get(column.column)):
            raise inexpressible(f"the column {column.column} here")
        if not isinstance(stored, Link):
            return stored.of(bound.variable, bound.optional or stored != bound.layout.key)
        if column not in scope.nodes:
            scope.nodes[column] = node = self.pipeline.variable(stored.label[0])
            scope.identity.append(node)
            step = f"-[:{name(stored.relationship)}]->({node}:{name(stored.label)})"
            self.pipeline.add(f"OPTIONAL MATCH ({bound.variable}){step}")
        return stored.key.of(scope.nodes[column], bound.optional or bool(stored.relationship))

    def require(self, conditions: Sequence[Term]) -> None:
        if not conditions:
            return
        text = " AND ".join(truth(condition).text for condition in conditions)
        if not self.keeps_row:
            self.pipeline.add(With(tail=f"WHERE {text}"))
            return
        text = f"{self.live} AND {text}" if self.live else text
        self.live = self.pipeline.project("kept", f"CASE WHEN {text} THEN true ELSE false END")

    def if_live(self, text: str) -> str:
        return f"CASE WHEN {self.live} THEN {text} END" if self.live else text

    def summed_up(self, **aggregates: str) -> list[str]:
        """Ends the block, with one row for each outer row. Gives the variables."""
        items = {self.pipeline.variable(wanted): text for wanted, text in aggregates.items()}
        self.pipeline.add(With(items, self.context))
        if self.outer:
            self.outer.identity += items
        return list(items)

    def listed(self, columns: Sequence[Term]) -> Listed:
        row = ", ".join(f"c_{at}: {term.typed}" for at, term in enumerate(columns, 1))
        (variable,) = self.summed_up(rows=f"collect({self.if_live(f'{{{row}}}')})")
        return Listed(variable, columns)

    def count_to(self, size: str, or_zero: bool) -> str:
        """A row for each position from 1. With `or_zero`, one at 0 if there would be none."""
        position = self.pipeline.variable("i")
        first = f"CASE WHEN {size} = 0 THEN 0 ELSE 1 END" if or_zero else "1"
        self.pipeline.add(f"UNWIND range({first}, {size}) AS {position}")
        self.identity.append(position)
        return position

    def unwound(self, rows: Listed, optional: bool = False) -> list[Term]:
        """Each current row with each row of the list."""
        or_zero = optional or self.keeps_row
        position = self.count_to(f"size({rows.variable})", or_zero)
        index = f"CASE WHEN {position} > 0 THEN {position} END" if or_zero else position
        row = self.pipeline.project("row", f"{rows.variable}[{index}]")
        self.identity.append(row)
        if self.keeps_row and not optional:
            self.require([Term(f"{position} > 0", Kind.BOOLEAN)])
        return rows.cells(row, optional)


def listed(query: Query, work: Work) -> Listed:
    """The rows of a query that reads no outer row."""
    if known := next((rows for each, rows in work.waiting if rows and each == query), None):
        return known
    with work.stage(query) as scope:
        rows = scope.listed(work.rows(query, scope))
    work.waiting[-1] = (query, rows)
    return rows


def free_fields(node: Node) -> list[Field]:
    """The columns that a part reads from outside itself."""
    if isinstance(node, Field):
        return [node]
    own = {source.name for source in node.sources} if isinstance(node, Block) else set()
    fields = (column for child in children(node) for column in free_fields(child))
    return list(dict.fromkeys(column for column in fields if column.source not in own))
