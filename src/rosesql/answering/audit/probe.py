"""Small queries about the rows behind an answer."""

from dataclasses import dataclass, field
from typing import Any

from rosesql.catalog.schema import Column
from rosesql.indexing import Knowledge
from rosesql.sources.base import Result, Source
from rosesql.state.columns import column_of
from rosesql.state.query import Aggregate, Block, Expression, Query, Shown
from rosesql.state.tree import aggregates, unconverted


@dataclass(frozen=True)
class Probe:
    block: Block
    result: Result
    source: Source
    knowledge: Knowledge
    _answered: dict[Query, list[list[Any]]] = field(default_factory=dict)

    @property
    def is_summary(self) -> bool:
        return aggregates((*self.block.shown, *self.block.order))

    def rows(self, query: Query, most: int = 1) -> list[list[Any]]:
        if query not in self._answered:
            sql = self.source.compile(query, self.knowledge.catalog)
            self._answered[query] = self.source.run(sql, most).rows
        return self._answered[query]

    def count(self, *filters: Expression) -> int:
        """Of the answer's joined rows, under these filters in place of its own."""
        block = self.block
        rows = Block(
            (Shown(Aggregate("count")),), block.sources, filters, definitions=block.definitions
        )
        return int(self.rows(rows)[0][0])

    def column(self, node: Expression | None) -> Column | None:
        return column_of(node and unconverted(node), self.block, self.knowledge.catalog)
