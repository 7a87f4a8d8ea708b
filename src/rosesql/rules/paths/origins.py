"""The rows from which a path starts."""

from collections.abc import Sequence

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog, Part
from rosesql.linking.links import Links
from rosesql.linking.mentions import Text
from rosesql.rules.evidence.choices import field
from rosesql.rules.evidence.texts import equals
from rosesql.rules.paths.phrases import Phrase
from rosesql.rules.paths.ties import Tie
from rosesql.state.query import AllOf, AnyOf, Block, Comparison, Expression, Field, Shown, Source
from rosesql.state.tree import aggregates, sources_used
from rosesql.turns.history import Turn


def origins_of(
    phrase: Phrase, links: Links, catalog: Catalog, history: Sequence[Turn]
) -> list[Block]:
    """Several, where each must be met: "who follows Ada and Bo?". None if they are unknown."""
    tie, names = phrase.tie, phrase.names
    texts = [name for name in names if isinstance(name, Text)]
    if not texts:
        return _last_rows(history[-1], tie) if history else []
    rows: list[list[Comparison]] = []
    for at, text in enumerate(texts):
        if not (test := _test(text, tie, catalog)):
            return []
        is_same_row = at and links.touch(texts[at - 1], text) and rows[-1][-1].left != test.left
        rows[len(rows) - bool(is_same_row) :] = [[*rows[-1], test] if is_same_row else [test]]
    says_and = "and" in links.words_between(texts[0], texts[-1])
    if not rows[1:] or (says_and and tie.is_pairs and not phrase.is_noun and not tie.upper):
        return [rows_where(tie, *tests) for tests in rows]
    return [rows_where(tie, AnyOf(tuple(AllOf(tuple(t)) if t[1:] else t[0] for t in rows)))]


def rows_where(tie: Tie, *filters: Expression) -> Block:
    return Block((Shown(Field(tie.rows, tie.key)),), (Source(tie.rows, tie.rows),), filters)


def _test(text: Text, tie: Tie, catalog: Catalog) -> Comparison | None:
    """A name that is not stored still filters, so that the answer is honestly empty."""
    places = [column for column in text.places if column.table == tie.rows]
    if not places:
        labels = catalog[tie.rows].labels
        return equals(field(labels[0]), [text.text]) if labels else None
    column = min(places, key=lambda place: place.part is not Part.LABEL)
    return equals(field(column), text.places[column])


def _last_rows(turn: Turn, tie: Tie) -> list[Block]:
    """What "them" or "her" stands for."""
    query = turn.state.query
    if not isinstance(query, Block) or not any(
        s.name == s.table == tie.rows for s in query.sources
    ):
        return []
    key = Field(tie.rows, tie.key)
    plain = [item for item in query.shown if not aggregates(item)]
    if (query.groups and key not in query.groups) or set(sources_used(plain)) - {tie.rows}:
        return []
    order = query.order if query.limit is not None else ()
    return [replace(query, shown=(Shown(key),), order=order, distinct=False)]
