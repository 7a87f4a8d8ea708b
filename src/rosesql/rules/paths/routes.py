"""The mention that stands for a condition on a tie."""

from collections.abc import Sequence

from rosesql.linking.links import Links
from rosesql.linking.mentions import Route
from rosesql.rules.paths.phrases import Span
from rosesql.rules.paths.ties import Tie
from rosesql.state.query import Comparison, Expression, Field, Value


def route(links: Links, span: Span, readings: Sequence[tuple[Tie, Expression]]) -> Route:
    text = links.question.written(*span)

    def short(tie: Tie) -> Expression:
        held = tie.doer if tie.is_pairs else tie.across(tie.key)
        return Comparison(Field(tie.edges, held), "=", (Value(text),))

    return Route(
        *span,
        text,
        frozenset({"path"}),
        expression=readings[0][1],
        readings=tuple((short(tie), condition) for tie, condition in readings),
        pairs=frozenset(tie.edges for tie, _ in readings if tie.is_pairs),
    )
