"""The words that an analysis rests on. They name no column, so no link leads to them."""

from rosesql.catalog.names import words
from rosesql.linking.mentions import Cue, Loose, Mention, Name
from rosesql.linking.names import STRONG
from rosesql.linking.words import stem
from rosesql.state.describe import describe
from rosesql.state.operations import analyses_in
from rosesql.state.query import Field, Query
from rosesql.state.tree import find
from rosesql.turns.context import Context

_SHORTEST_WORD = 3


def word_for_analysis(plan: Query, question: str) -> str | None:
    """One that is in the analysis's own name."""
    own = {stem(word) for name in analyses_in(plan) for word in words(name)}
    return next((w for w in words(question) if len(w) >= _SHORTEST_WORD and stem(w) in own), None)


def mentions_met(plan: Query, context: Context) -> list[Mention]:
    """In "loyal customers", a word that names nothing still asks for something else."""
    if not (names := analyses_in(plan)):
        return []
    links, base, catalog = context.links, context.base, context.knowledge.catalog
    said = {stem(word) for word in words(" ".join([describe(plan), *names]))}
    is_new = not base or not set(names) <= set(analyses_in(base.plan.query))
    fields = find(Field, plan)
    keys = (key for field in fields for key in catalog.keys_of(field.source))
    owners = {key.target for key in keys if Field(key.table, key.columns[0]) in fields}
    tables = {name.start for name in links.all(Name) if name.tables}

    def is_met(mention: Mention) -> bool:
        if isinstance(mention, Name) and mention.score >= STRONG:
            return not owners.isdisjoint(mention.tables)
        is_said = said.issuperset(map(stem, words(mention.text)))
        is_vague = isinstance(mention, Loose | Cue | Name)
        return is_vague and (is_said or (is_new and mention.end not in tables))

    return list(filter(is_met, links.mentions))
