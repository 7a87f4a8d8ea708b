"""No role without evidence, and no mention without a role."""

import re
from collections.abc import Iterator

from rosesql.catalog.names import fold
from rosesql.linking.lexicon import UNITS
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.rules.analysis.phrases import OPERATIONS
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause
from rosesql.rules.evidence.keys import RANKING
from rosesql.rules.evidence.units import is_only_a_unit
from rosesql.state.describe import describe_role
from rosesql.state.edits import edits
from rosesql.state.operations import has_operations
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Comparison,
    Field,
    Formula,
    Negation,
    Nested,
    Node,
    Ordering,
    Query,
    Source,
    Star,
    Value,
)
from rosesql.state.roles import FORMAT_VERSION, Kind, Role, RoleState, Trace
from rosesql.state.roles import Evidence as Grounds
from rosesql.state.tree import find, sources_used
from rosesql.verifying.checks.problem import Problem

_CUES_FOR = {
    Kind.DISTINCT: ("distinct",),
    Kind.GROUPED: ("each", "by", "common", "count", "sum", "average", "high", "low"),
    Kind.ORDERED: ("sort", "ascending", "descending", "alphabetical", *RANKING),
    Kind.LIMITED: RANKING,
    Kind.SKIPPED: ("ordinal",),
    Kind.EXCLUDED: ("not", "rest"),
    Kind.COMBINED: ("both", "or", "also"),
}
_MUST_HAVE_EVIDENCE = (Kind.FILTERED, Kind.EXCLUDED, Kind.LIMITED)
_NEGATING = ("!=", "not in", "not like", "not between", "is", "is not", "<", "<=", ">", ">=")


def ground(query: Query, evidence: Evidence, number: int) -> RoleState:
    """The query, with each role's evidence and history."""
    base = evidence.dependency.base
    earlier = {trace.at: trace for trace in base.state.roles} if base else {}
    traces = []
    for edit in edits(base.state.query if base else None, query):
        if not (role := edit.after):
            continue
        old = earlier.get(edit.before.at) if edit.before else None
        if old and edit.action == "kept":
            grounds = Grounds("earlier turn", old.evidence.words)
            traces.append(Trace(role.kind, role.at, grounds, old.turn, old.changed_in))
        else:
            history = (old.turn, (*old.changed_in, number)) if old else (number, ())
            traces.append(Trace(role.kind, role.at, _grounds(role, evidence), *history))
    return RoleState(FORMAT_VERSION, query, tuple(traces))


def roles_without_evidence(state: RoleState) -> list[Problem]:
    return [
        Problem(f"Nothing in the question asks for: {text}.")
        for trace, text in described_traces(state)
        if trace.evidence.basis == "none" and trace.role in _MUST_HAVE_EVIDENCE
    ]


def described_traces(state: RoleState) -> Iterator[tuple[Trace, str]]:
    for edit, trace in zip(edits(None, state.query), state.roles, strict=True):
        if edit.after:
            yield trace, describe_role(edit.after, state.query)


def mentions_without_role(state: RoleState, evidence: Evidence) -> list[Mention]:
    inferred = {t.evidence.words for t in state.roles if t.evidence.basis == "inference"}
    removed = [m for cue in evidence.links.cues("remove") for m in evidence.links.after(cue, 3)]
    return [
        mention
        for mention in evidence.links.mentions
        if mention.text not in inferred
        and not (mention in removed and evidence.dependency.base)
        and not _has_role(mention, state.query, evidence)
    ]


def _has_role(mention: Mention, query: Query, evidence: Evidence) -> bool:
    if any(c.mention is mention and _expresses(query, c) for c in evidence.choices):
        return True
    if isinstance(mention, Cue):
        return _cue_is_met(mention, query, evidence)
    if isinstance(mention, Name):
        # A name may only introduce a value, or say whose column is meant.
        claimed = any(choice.mention is mention for choice in evidence.choices)
        return _names(mention, query) or (mention not in evidence.unused and not claimed)
    # "Last year" beside a series is a step back, and so puts no date into the query.
    is_read = mention not in evidence.unused
    is_compared = evidence.analysis is not None and isinstance(mention, Period | Loose)
    return _states(mention, query) or (is_read and (is_compared or mention.noun in UNITS))


def _cue_is_met(cue: Cue, query: Query, evidence: Evidence) -> bool:
    figures = {a.function for a in find(Aggregate, query, nested=True)}
    computes = bool(find(Formula, query, nested=True)) or has_operations(query)
    if cue.means("compute"):
        return computes or is_only_a_unit(cue, evidence.links)
    if cue.means("average"):
        return "avg" in figures or computes
    if cue.means("not"):
        negates = any(
            c.operator in _NEGATING or Value(0) in c.right for c in find(Comparison, query, True)
        )
        return (
            negates
            or bool(find(Negation, query, True) or find(Combination, query, True))
            or cue not in evidence.unused
        )
    if cue.means("high", "low", "superlative"):
        return bool(figures & {"min", "max"} or find(Ordering, query, nested=True)) or computes
    if cue.means("above", "below", "comparative", "at_least", "at_most", "between"):
        compares = (c.operator not in ("=", "in") for c in find(Comparison, query, nested=True))
        is_a_place = cue not in evidence.unused and not evidence.links.all(Number)
        return any(compares) or (is_a_place and bool(find(Nested, query)))
    return True


def _expresses(node: Node, choice: Choice) -> bool:
    """Whether the columns and values of one of the choice's options are all there."""
    columns = {f.column for f in find(Field, node, nested=True)}
    values = set(find(Value, node, nested=True))
    for option in choice.options:
        wanted = find(Value, option.meant, nested=True)
        has_value = not wanted or not values.isdisjoint(wanted)
        if has_value and {f.column for f in find(Field, option.meant)} <= columns:
            return bool(
                wanted
                or find(Field, option.meant)
                or find(Star, node)
                or find(Aggregate, node)
                or find(Block, node)
            )
    return False


def _names(name: Name, node: Node) -> bool:
    tables = {s.table for s in find(Source, node, nested=True)}
    tables |= set(sources_used(node, nested=True))
    columns = {f.column for f in find(Field, node, nested=True)}
    everything = {c.table for c in name.columns} & tables if find(Star, node) else set()
    return bool(tables & set(name.tables) or columns & {c.name for c in name.columns} or everything)


def _states(mention: Mention, node: Node) -> bool:
    """Whether the mention's value is among the node's."""
    literals = [str(v.value) for v in find(Value, node, nested=True)]
    literals += [f.template for f in find(Formula, node, nested=True)]
    literals += [str(n) for b in find(Block, node, nested=True) for n in (b.limit, b.offset) if n]
    written = fold(" ".join(literals))
    match mention:
        case Number(value=value):
            return any(float(n) == abs(value) for n in re.findall(r"\d+(?:\.\d+)?", written))
        case Period(first=first, after=after):
            return str(first.year) in written or str(after.year) in written
        case Text(places=places):
            spellings = [mention.text, *(value for values in places.values() for value in values)]
            return any(fold(spelling) in written for spelling in spellings)
    return fold(mention.text) in written


def _grounds_of(choice: Choice) -> Grounds:
    mention = choice.mention
    if isinstance(mention, Term) and not (choice.assumed or mention.means("path")):
        return Grounds("glossary", mention.text)
    is_guess = choice.assumed or choice.has_rival_columns
    is_guess = is_guess or (isinstance(mention, Name) and mention.guessed)
    return Grounds("inference" if is_guess else "question", mention.text)


def _grounds(role: Role, evidence: Evidence) -> Grounds:
    links, element = evidence.links, role.element
    clause = {Kind.SHOWN: Clause.SHOW, Kind.ORDERED: Clause.ORDER}.get(role.kind, Clause.FILTER)
    is_condition = role.kind in (Kind.FILTERED, Kind.EXCLUDED)
    if is_condition or role.kind in (Kind.SHOWN, Kind.ORDERED):
        fitting = (c for c in evidence.of(clause) if _expresses(element, c))
        if choice := min(fitting, key=lambda c: c.assumed, default=None):
            return _grounds_of(choice)
    for mention in links.mentions:
        stated = isinstance(mention, Text | Number | Period) and _states(mention, element)
        needs_value = is_condition and find(Value, element)
        if stated or (isinstance(mention, Name) and not needs_value and _names(mention, element)):
            is_guess = isinstance(mention, Name) and mention.guessed
            return Grounds("inference" if is_guess else "question", mention.text)
    if cues := links.cues(*_CUES_FOR.get(role.kind, ())):
        return Grounds("question", cues[0].text)
    base = evidence.dependency.base
    cues = links.cues(*OPERATIONS, "versus")
    if evidence.analysis and cues and not isinstance(element, Source):
        return Grounds("question", cues[0].text)
    if (
        base
        and {v.value for v in find(Value, element, True)} <= base.values | {None, 1}
        and not isinstance(element, Source)
    ):
        return Grounds("earlier turn")
    if role.kind in (Kind.SUBJECT, Kind.JOINED, Kind.DISTINCT, Kind.DEFINED) or not find(
        Value, element, True
    ):
        return Grounds("key")
    unplaced: list[Mention] = [
        m for m in links.mentions if isinstance(m, Loose) or (isinstance(m, Text) and not m.places)
    ]
    unplaced += links.cues("adjective", "compute")
    return Grounds("inference", unplaced[0].text) if unplaced else Grounds("none")
