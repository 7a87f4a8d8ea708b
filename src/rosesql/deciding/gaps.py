"""Finds what a question asks for and the data lacks, where a reader took something near it."""

from collections.abc import Callable, Iterator

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import holds_names
from rosesql.catalog.schema import Catalog, Holds, Part
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Term, Text
from rosesql.linking.names import STRONG
from rosesql.state.columns import column_of
from rosesql.state.query import Aggregate, Comparison, Field, Movement
from rosesql.state.roles import roles
from rosesql.state.tree import find
from rosesql.turns.context import Context
from rosesql.verifying.mentions import names_a_column, states
from rosesql.verifying.own_blocks import own_blocks
from rosesql.verifying.verifier import Candidate

_OF_A_FIGURE = ("average", "sum", "high", "low", "superlative")


def gap_in(best: Candidate, context: Context, is_missing: Callable[[str], bool]) -> str:
    """The words, or nothing. `is_missing` asks the model about them alone."""
    sure = (said for check in _SURE_SIGNS for said in check(best, context))
    return next(sure, "") or next(filter(is_missing, _unplaced_amounts(best, context.links)), "")


def _names_of_the_nameless(best: Candidate, context: Context) -> Iterator[str]:
    """A storm's name is not that of a region, however near the two tables are."""
    links, catalog = context.links, context.knowledge.catalog
    for name in (m for m in links.mentions if m.noun == "name" and links.is_requested(m)):
        if isinstance(name, Name | Loose) and (owner := _owner_of(name, links)):
            tables = {*owner.tables, *_stood_for(owner, catalog)}
            has_names = any(holds_names(c) for table in tables for c in catalog[table].labels)
            named = name.columns if isinstance(name, Name) else ()
            if not has_names and tables.isdisjoint(column.table for column in named):
                yield _span(links, name, owner)


def _columns_of_strangers(best: Candidate, context: Context) -> Iterator[str]:
    """An album's title is not an employee's, though some path of keys leads there."""
    links, graph = context.links, context.knowledge.graph
    for name in (name for name in links.all(Name) if not name.tables):
        used = {c.table for c in name.columns if Field(c.table, c.name) in best.turn.fields}
        if not (used and (owner := _owner_of(name, links))):
            continue
        paths = [graph.path([own], table) or [] for own in owner.tables for table in used]
        # A figure may be of the owner's rows at any depth, or of what a link table pairs it with.
        are_apart = (len({s.upward for s in p}) > 1 and (p[0].upward or p[2:]) for p in paths)
        if all(are_apart) and all(column.table not in owner.tables for column in name.columns):
            yield _span(links, name, owner)


def _owner_of(name: Mention, links: Links) -> Name | None:
    before, after = (
        next(iter(links.before(name, 1)), None),
        links.next_of(Name, name, "all", "each"),
    )
    near = before if before and links.touch(before, name) else None
    near = near or (
        after if after and links.words_between(name, after)[:1] in (["of"], ["for"]) else None
    )
    if not isinstance(near, Name) or max(near.tables.values(), default=0) < STRONG:
        return None
    # The "teams" of a column that spells them out need no other name.
    return near if all(column.part is Part.KEY for column in near.columns) else None


def _stood_for(owner: Name, catalog: Catalog) -> Iterator[str]:
    """A player is one person, and "affected regions" are regions."""
    said = set(map(singular, words(owner.text)))
    for key in (key for table in owner.tables for key in catalog.keys_of(table)):
        column = catalog[key.table].column(key.columns[0])
        if (column and not column.repeats) or said & set(map(singular, words(key.target))):
            yield key.target


def _texts_held_against_numbers(best: Candidate, context: Context) -> Iterator[str]:
    """With no team's name at hand, a model compares the team's id with "Columbus Crew"."""
    unknown = [text for text in context.links.all(Text) if text.certain and not text.places]
    for block in own_blocks(best.turn.plan.query):
        for test in (c for c in find(Comparison, block) if isinstance(c.left, Field)):
            column = column_of(test.left, block, context.knowledge.catalog)
            stored = context.knowledge.values.of(column) if column else ()
            are_numbers = stored and all(str(value).isdecimal() for value in stored)
            if column and (are_numbers or column.holds is Holds.NUMBER):
                is_coded = column.profile.codes or column.profile.true or column.is_date
                given = (t.text for t in unknown if t.text[0].isalpha() and states(t, test))
                yield from () if is_coded else given


def _unplaced_amounts(best: Candidate, links: Links) -> Iterator[str]:
    """What a figure is to be of, with the words beside it. A listed column shows what it is."""
    state = best.turn.state
    traces = zip(roles(state.query), state.roles, strict=True)
    amounts = [
        t for r, t in traces if any(a.function != "count" for a in find(Aggregate, r.element))
    ]
    guesses = {trace.evidence.words for trace in amounts if trace.evidence.basis == "inference"}
    # Held to a rare form, the model cannot decline, and so takes some column that no word names.
    plan = best.turn.plan.query
    figures = find(Aggregate, plan)
    is_held = find(Movement, plan) or any(f.function in ("median", "percentile") for f in figures)
    is_named = (
        links.cues("money")
        or links.all(Term)
        or any(names_a_column(n, f) for n in links.all(Name) for f in figures)
    )
    for loose in links.unknown if amounts else ():
        is_passed_over = loose.text in best.unused and links.cue_before(
            loose, *_OF_A_FIGURE, reach=2
        )
        is_a_guess = links.is_requested(loose) and (
            loose.text in guesses or (is_held and not is_named)
        )
        if is_passed_over or is_a_guess:
            beside = (*links.before(loose, 1), *links.after(loose, 1))
            parts = [m for m in beside if isinstance(m, Loose | Name) and links.touch(m, loose)]
            yield _span(links, loose, *parts)


def _span(links: Links, *mentions: Mention) -> str:
    start, end = min(m.start for m in mentions), max(m.end for m in mentions)
    return " ".join(word.text for word in links.question.words[start:end])


_SURE_SIGNS = (_names_of_the_nameless, _columns_of_strangers, _texts_held_against_numbers)
