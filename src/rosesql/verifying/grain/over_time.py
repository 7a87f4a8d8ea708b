"""Figures that cannot be added up or compared from one period to the next as they stand."""

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.state.columns import table_of
from rosesql.state.operations.partial_periods import compared_period
from rosesql.state.query import (
    Active,
    Aggregate,
    Block,
    Change,
    Churn,
    Difference,
    Field,
    Node,
    Running,
    Share,
)
from rosesql.state.tree import find, rewrite, sources_used
from rosesql.turns.context import Context

# A snapshot may also say what happened since the one before, and that does add up.
_FLOWS = frozenset(
    """new added lost churn churned expansion contraction change delta sold sales received shipped
    deposits withdrawals inflow outflow hires revenue""".split()
)


def take_balances_at_the_end(block: Block, context: Context) -> Block:
    if find(Active, block):  # Its calendar says which rows count.
        return block
    tables = {s.name: table_of(s.name, block, context.knowledge.catalog) for s in block.sources}
    dates = {name: Field(name, t.snapshot) for name, t in tables.items() if t and t.snapshot}

    def date_of(figure: Aggregate) -> Field | None:
        own = next((name for name in sources_used(figure) or tables if name in dates), "")
        fields = [field for field in find(Field, figure) if field.source == own]
        is_level = all(_FLOWS.isdisjoint(words(field.column)) for field in fields)
        date = dates.get(own)
        return date if is_level and date not in (*fields, *block.groups) else None

    summed = {date_of(figure) for figure in find(Aggregate, block) if figure.function == "sum"}

    def mark(node: Node) -> Node:
        if isinstance(node, Aggregate) and node.function in ("sum", "count") and not node.at_last:
            return replace(node, at_last=date) if (date := date_of(node)) in summed else node
        return node

    return rewrite(block, mark, nested=False)


def count_each_value_once(block: Block, context: Context) -> Block:
    def mark(node: Node) -> Node:
        if isinstance(node, Running | Share) and any(f.distinct for f in find(Aggregate, node)):
            return replace(node, distinct=True)
        return node

    return rewrite(block, mark, nested=False)


def compare_like_with_like(block: Block, context: Context) -> Block:
    def mark(node: Node) -> Node:
        if not isinstance(node, Change | Difference) or not (compared := compared_period(node)):
            return node
        grows = any(f.function in ("sum", "count") and not f.at_last for f in find(Aggregate, node))
        has_own_date = any(figure.dated_by for figure in find(Aggregate, node))
        grows = grows and not any((has_own_date, find(Active, node), find(Churn, node)))
        tables = [table_of(s, block, context.knowledge.catalog) for s in sources_used(compared[0])]
        return (
            replace(node, like_with_like=True) if grows and len(tables) == 1 and tables[0] else node
        )

    return rewrite(block, mark, nested=False)
