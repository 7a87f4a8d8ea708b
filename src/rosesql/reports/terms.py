"""Keeps a report in step with the glossary's metrics, filters and exclusions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from rosesql.catalog.names import singular, words
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Glossary
from rosesql.state.describe import listing
from rosesql.state.plain_words import with_meanings
from rosesql.state.query import Aggregate, Expression, Field, Live, Node, Query, Shown, Value
from rosesql.state.tree import find, first_block, rewrite, rewrite_children
from rosesql.verifying.exclusions import counted_in, with_exclusions

Terms = Mapping[str, Expression]
"""What each phrase meant."""


def terms_used(query: Query, said: Iterable[str], glossary: Glossary) -> dict[str, Expression]:
    """Those that were named, and those whose formula is too particular to be there by chance."""
    labels = (shown.label or "" for shown in find(Shown, query, nested=True))
    texts, nodes = [_stems(text) for text in (*said, *labels)], set(find(Node, query, nested=True))
    return {
        phrase: meaning
        for phrase, meaning in glossary.terms.items()
        if _fields(meaning) <= nodes
        if any(_stems(phrase) in text for text in texts)
        or (meaning in nodes and len(_fields(meaning)) > 1)
    }


def with_todays_terms(query: Query, terms: Terms, knowledge: Knowledge) -> tuple[Query, list[str]]:
    """With a note on each that has changed. One that the glossary lacks keeps its meaning."""
    today = {_stems(phrase): now for phrase, now in knowledge.glossary.terms.items()}
    terms = {phrase: _on_only_table(old, knowledge) for phrase, old in terms.items()}
    meanings = {old: today.get(_stems(phrase), old) for phrase, old in terms.items()}
    # Each term as a mark, so that one which stands only inside another is not seen.
    marks = {old: Value(f"\0{phrase}") for phrase, old in terms.items()}
    marked = _replaced(query, marks)
    notes = []
    for phrase, old in terms.items():
        stands = marks[old] in find(Value, marked, nested=True)
        is_inside = not stands and old in find(Node, query, nested=True)
        if (new := today.get(_stems(phrase), old)) == old or is_inside:
            continue
        # Another figure over its columns may be this metric in a form that was rewritten.
        figures = find(Aggregate, marked, nested=True) if find(Aggregate, old) else []
        has_copies = any(_fields(old) <= _fields(figure) for figure in figures)
        if not stands or has_copies or new != meanings[old] or _grain(new) != _grain(old):
            raise InputError(
                f'The glossary has changed "{phrase}" in a way that this report cannot follow. '
                "Ask the question again, and save that."
            )
        notes.append(f'This uses "{phrase}" as the glossary has it now, which has changed.')
    return _replaced(query, meanings), notes


def with_todays_exclusions(
    query: Query, included: Sequence[str], knowledge: Knowledge
) -> tuple[Query, list[str]]:
    """`included` were counted on purpose. Given SQL, and a report of 0.1, run as written."""
    new = [phrase for phrase in counted_in(query, knowledge) if phrase not in included]
    if first_block(query).terms is None:
        advice = "which the glossary now leaves out. To do so too, ask again and save that."
        return query, [f"This report counts {listing(new)}, {advice}"] * bool(new)
    in_force = [phrase for phrase in knowledge.glossary.exclusions if phrase not in included]
    now = with_exclusions(query, in_force, knowledge)
    lives = set(find(Live, now, nested=True)) - set(find(Live, query, nested=True))
    changed = listing(sorted({live.phrase for live in lives}))
    note = f"The glossary's exclusion of {changed} is new or has changed since this was saved."
    return now, [note] * bool(lives)


def _stems(text: str) -> str:
    return f" {' '.join(map(singular, words(text)))} "


def _fields(node: Node) -> set[Field]:
    return set(find(Field, node, nested=True))


def _grain(meaning: Expression) -> set[frozenset[str]]:
    """The tables of each part. The report's joins are right only for these."""
    parts: Sequence[Node] = find(Aggregate, meaning) or [meaning]
    return {frozenset(field.source for field in _fields(part)) for part in parts}


def _replaced(query: Query, meanings: Mapping[Any, Expression]) -> Query:
    """The outermost first, since one metric's formula may hold another's."""

    def visit(node: Node) -> Node:
        if node in meanings:
            return meanings[node]
        return with_meanings(rewrite_children(node, visit), visit)

    return cast(Query, visit(query))


def _on_only_table(meaning: Expression, knowledge: Knowledge) -> Expression:
    """Next month's file names its only table after itself."""
    table, *others = knowledge.catalog.tables

    def rename(node: Node) -> Node:
        return Field(table.name, node.column) if isinstance(node, Field) and not others else node

    return rewrite(meaning, rename)
