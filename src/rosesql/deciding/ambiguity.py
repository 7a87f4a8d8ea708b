"""Finds the other complete readings of a question, where they give other results."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import ForeignKey, Part
from rosesql.deciding.solver import Candidate, Solver
from rosesql.linking.lexicon import BEGINNINGS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Name, Number, Route, Text
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.rules.evidence.ranking import is_vague
from rosesql.rules.evidence.reading import has_word
from rosesql.state.describe import describe_part, listing
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Field,
    Formula,
    Nested,
    Node,
    Ordering,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import find, joined_fields
from rosesql.turns.preferences import Preferences

MOST_OPTIONS = 4


@dataclass(frozen=True)
class Alternative:
    label: str
    candidate: Candidate
    preferences: Preferences
    """What holds from now on, if this one is chosen."""


@dataclass(frozen=True)
class Doubt:
    question: str
    alternatives: tuple[Alternative, ...]


def find_doubt(
    best: Candidate, solver: Solver, preferences: Preferences, every: bool = False
) -> Doubt | None:
    """With `every`, also where one reading is clearly the likeliest."""
    if not best.selection:
        return None
    for choice, _ in best.selection.picks:
        if len(choice.options) > 1 and (every or _is_worth_asking(choice, best.evidence.links)):
            alternatives = differing(readings_of(choice, best, solver, preferences))
            if len(alternatives) > 1:
                return Doubt(_question(choice), alternatives)
    routes = differing(other_routes(best, solver, preferences))
    return Doubt("Which link between the tables do you mean?", routes) if len(routes) > 1 else None


def readings_of(
    choice: Choice, best: Candidate, solver: Solver, preferences: Preferences
) -> Iterator[Alternative]:
    for option in choice.options[: MOST_OPTIONS + 2]:
        settled = replace(
            choice, options=(option,), required=True, assumed=is_vague(choice.mention)
        )
        choices = tuple(settled if c is choice else c for c in best.evidence.choices)
        if candidate := solver.settle(replace(best.evidence, choices=choices), best):
            yield Alternative(_label(option, best), candidate, preferences.choosing(choice, option))


def _precedes_a_quality(cue: Cue, links: Links) -> bool:
    following = links.next_of(Loose, cue)
    return following is not None and not following.is_plural


def _is_worth_asking(choice: Choice, links: Links) -> bool:
    mention = choice.mention
    if isinstance(mention, Route):
        return True
    if isinstance(mention, Cue):
        is_degree = mention.means("superlative", "adjective", "comparative", "high", "low")
        has_no_unit = is_vague(mention) or mention.noun not in ("most", "least", "fewest")
        is_open = choice.assumed or (bool(mention.scales) and choice.has_rival_columns)
        return is_open and is_degree and (has_no_unit or _precedes_a_quality(mention, links))
    names_them = isinstance(mention, Name | Text | Number) and not choice.assumed
    return names_them and choice.required and choice.has_rival_columns


def _question(choice: Choice) -> str:
    words = choice.mention.text
    if isinstance(choice.mention, Text):
        return f'"{words}" is found in several places. Which do you mean?'
    if choice.clause is Clause.ORDER and isinstance(choice.mention, Cue):
        return f'By what measure do you mean "{words}"?'
    if isinstance(choice.mention, Cue):
        return f'What counts as "{words}"?'
    return "Which of these do you mean?" if words[0].isdigit() else f'Which "{words}" do you mean?'


def _label(option: Option, best: Candidate) -> str:
    catalog = best.evidence.knowledge.catalog
    parts: list[Node] = [p.expression if isinstance(p, Ordering) else p for p in option.meant]
    match parts[0]:
        case Aggregate("count", Star(str(table))):
            return f"number of {spoken(table)}"
        case Comparison(Field(_, name), "in", (Nested(Block(order=(end,), limit=count)),)):
            extreme = f"{'highest' if end.descending else 'lowest'} {spoken(name)}"
            return f"the {extreme}" if count == 1 else f"the {count} with the {extreme}"
        case Comparison(Field(_, name), ">" | "<" as side, (Nested(),)):
            return f"{spoken(name)} {'above' if side == '>' else 'below'} average"
        case Aggregate("sum", Formula(arguments=factors)):
            return f"total value ({' × '.join(spoken(f.column) for f in find(Field, factors))})"
        case Field(table, name) if (
            isinstance(option.written, Ordering) and table == best.evidence.subject
        ):
            column = catalog[table].column(name)
            began = column and column.part is Part.TIME and has_word(column, BEGINNINGS)
            return f"tenure ({spoken(name)})" if began else spoken(name)
    # With a second table in view, each column is called by its table.
    tables = dict.fromkeys([*(f.source for f in find(Field, parts)), ""])
    view = Block((Shown(Value(1)),), tuple(Source(table, table) for table in tables))
    return listing(describe_part(part, view) for part in parts)


def other_routes(
    best: Candidate, solver: Solver, preferences: Preferences
) -> Iterator[Alternative]:
    """Ways to join that are as short, and as well supported by the words, as the one taken."""
    routes, avoided = [best], preferences.avoided_keys
    if avoided & _keys_near(best) or not _keys(best):
        return
    for _ in range(MOST_OPTIONS - 1):
        avoided |= _keys(routes[-1])
        other = solver.settle(replace(best.evidence, avoided_keys=avoided), best)
        if not other or _keys(other) in map(_keys, routes):
            break
        routes.append(other)
    every = frozenset().union(*map(_keys, routes))
    shared = every.intersection(*map(_keys, routes))
    for route in routes:
        label = listing(sorted({_route(key, shared, every) for key in _keys(route) - shared}))
        label = label.replace(" and through ", " and ").replace(", through ", ", ")
        others = preferences.avoided_keys | (every - _keys(route))
        yield Alternative(label, route, replace(preferences, avoided_keys=others))


def _route(key: ForeignKey, shared: frozenset[ForeignKey], every: frozenset[ForeignKey]) -> str:
    has_twin = any(
        k != key and (k.table, k.target) == (key.table, key.target) for k in every - shared
    )
    column = spoken(key.columns[0]).removesuffix(" id")
    return f"by {column}" if has_twin else f"through {spoken(key.table)}"


def _keys(candidate: Candidate) -> frozenset[ForeignKey]:
    sources = find(Source, candidate.turn.state.query, nested=True)
    pairs = {frozenset(p) for s in sources for c in s.on if (p := joined_fields(c))}
    return frozenset(
        key
        for key in candidate.evidence.knowledge.catalog.foreign_keys
        if {Field(key.table, key.columns[0]), Field(key.target, key.target_columns[0])} in pairs
    )


def _keys_near(candidate: Candidate) -> frozenset[ForeignKey]:
    keys, tables = candidate.evidence.knowledge.catalog.foreign_keys, candidate.turn.tables
    return frozenset(key for key in keys if key.target in tables)


def differing(alternatives: Iterator[Alternative]) -> tuple[Alternative, ...]:
    kept: list[Alternative] = []
    for alternative in alternatives:
        if len(kept) < MOST_OPTIONS and _outcome(alternative) not in map(_outcome, kept):
            kept.append(alternative)
    return tuple(kept)


def _comparable(cell: object) -> object:
    """Lists and dicts cannot be hashed, NaN differs from itself, and Decimal("0.1") from 0.1."""
    if isinstance(cell, float | Decimal):
        return float(cell) if cell == cell else "NaN"
    return cell if isinstance(cell, Hashable) else repr(cell)


def _outcome(alternative: Alternative) -> object:
    if not alternative.candidate.result:
        return alternative.candidate.sql
    rows = [tuple(map(_comparable, row)) for row in alternative.candidate.result.rows]
    return rows if alternative.candidate.turn.state.query.order else Counter(rows)
