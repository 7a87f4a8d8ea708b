"""Notes in a state which of its parts the team has a word for."""

from collections.abc import Iterator

from msgspec.structs import replace

from rosesql.linking import mentions
from rosesql.state.plain_words import terms_in
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Combination,
    Comparison,
    Expression,
    Node,
    Query,
    Shown,
    Source,
    Star,
    Term,
)
from rosesql.state.tree import find, first_block, rewrite, sources_used, with_tables
from rosesql.turns.context import Context
from rosesql.verifying.stored_forms import as_stored


def with_terms(query: Query, context: Context) -> Query:
    if isinstance(query, Combination):
        return replace(query, left=with_terms(query.left, context))
    nodes = [node for node in find(Node, query, nested=True) if isinstance(node, Expression)]
    tables = {source.table for source in find(Source, query, nested=True)}
    parts: dict[Node, list[Expression]] = {}
    for node in dict.fromkeys(nodes):
        parts.setdefault(_unmarked(node), []).append(node)
    found: dict[Expression, Term] = {}
    for term in (t for t in _known(context) if tables.issuperset(sources_used(t.meaning))):
        stored = _unmarked(_as_stored(term, context))
        is_spread = isinstance(stored, AllOf) and all(c in parts for c in stored.conditions)
        for meaning in parts.get(stored, [stored] * is_spread):
            found.setdefault(meaning, replace(term, meaning=meaning))
    return replace(query, terms=tuple(found.values()))


def _known(context: Context) -> Iterator[Term]:
    """Those that were said come first, since two phrases may share a formula."""
    glossary, earlier = context.knowledge.glossary, context.dependency.turn
    named = {mention.text.lower() for mention in context.links.all(mentions.Term)}
    meant = [mention.expression for mention in context.links.all(mentions.Term)]
    said = named | {term.phrase.lower() for term in (terms_in(earlier.state) if earlier else ())}
    values = (*context.preferences.metrics, *glossary.metrics.items(), *glossary.dimensions.items())
    terms = [Term(*each) for each in values]
    # One who asks for "orders over 100" may not know that the glossary calls those "large".
    terms += [
        Term(phrase, condition, is_value=False)
        for phrase, condition in glossary.filters.items()
        if phrase.lower() in said or condition in meant or not isinstance(condition, Comparison)
    ]
    yield from sorted(
        terms, key=lambda t: (t.phrase.lower() not in named, t.phrase.lower() not in said)
    )


def _as_stored(term: Term, context: Context) -> Expression:
    sources = with_tables((), sources_used(term.meaning))
    alone = Block((Shown(term.meaning),), sources, () if term.is_value else (term.meaning,))
    alone = first_block(as_stored(alone, context))
    return alone.shown[0].expression if term.is_value else alone.filters[0]


def _unmarked(expression: Expression) -> Expression:
    """Without what says over which rows a figure is taken."""

    def plain(node: Node) -> Node:
        if isinstance(node, Aggregate):
            argument = None if isinstance(node.argument, Star) else node.argument
            return replace(node, argument=argument, rows=None, at_last=None, dated_by=None)
        return node

    return rewrite(expression, plain)
