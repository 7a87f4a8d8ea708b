"""Builds the plan from the selected roles."""

from rosesql.catalog.schema import Part
from rosesql.linking.cues import is_vague
from rosesql.linking.mentions import Name
from rosesql.rules.composing.carry import carry
from rosesql.rules.composing.grouping import group
from rosesql.rules.composing.selection import Selection
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.state.query import (
    AnyOf,
    Block,
    Comparison,
    Expression,
    Field,
    Node,
    Ordering,
    Shown,
    Source,
    Star,
)
from rosesql.state.roles import excludes
from rosesql.state.tree import aggregates, find, rewrite, sources_used
from rosesql.turns.history import Plan
from rosesql.verifying.joins import with_sources

_FARTHEST_PARTNER = 2
_CLEAR_NAME = 0.72


def assemble(evidence: Evidence, selection: Selection) -> Plan:
    options = [selection.default] if selection.default else []
    options += [option for _, option in selection.of(Clause.SHOW)]
    shown = dict.fromkeys(e for option in options for e in _expressions(option))
    conditions = _conditions(evidence, selection.of(Clause.FILTER))
    order = [
        o
        for _, option in selection.of(Clause.ORDER)
        for o in option.meant
        if isinstance(o, Ordering)
    ]
    if any(is_vague(choice.mention) and choice.assumed for choice in evidence.of(Clause.ORDER)):
        shown |= dict.fromkeys(ordering.expression for ordering in order if evidence.limit != 1)
    whole = {star.source for star in shown if isinstance(star, Star)}
    block = Block(
        tuple(Shown(e) for e in shown if not (isinstance(e, Field) and e.source in whole)),
        (Source(selection.subject, selection.subject),),
        filters=tuple(c for c in conditions if not aggregates(c)),
        groups=evidence.groups,
        group_filters=tuple(c for c in conditions if aggregates(c)),
        order=tuple(order),
        limit=evidence.limit,
        offset=evidence.offset,
        distinct=bool(evidence.links.cues("distinct")) and not aggregates(shown),
    )
    if not evidence.subject:
        block = rewrite(
            block, lambda node: Star(selection.subject) if isinstance(node, Star) else node
        )
    must_match = _partners(evidence, selection.subject)
    if base := evidence.dependency.base:
        block, must_match = carry(block, must_match, base.plan, evidence)
    block = group(block, evidence)
    used = set(sources_used(block)) | _absent(block)
    must_match = tuple(table for table in must_match if table not in used)
    return Plan(with_sources(block, must_match), must_match)


def _absent(block: Block) -> set[str]:
    """The tables in which the rows have no partner at all, and so cannot be required to."""
    inner = find(Block, [c for c in block.filters if excludes(c)], nested=True)
    return {source.name for each in inner if not each.filters for source in each.sources}


def _expressions(option: Option) -> list[Expression]:
    return [part for part in option.meant if not isinstance(part, Ordering)]


def _conditions(evidence: Evidence, picks: list[tuple[Choice, Option]]) -> list[Expression]:
    """Conditions hold together, unless an "or" stands between their words."""
    groups: list[list[Expression]] = []
    previous_end = 0
    for choice, option in picks:
        between = (
            c for c in evidence.links.cues("or") if previous_end <= c.start < choice.mention.start
        )
        if groups and any(cue in evidence.unused for cue in between):
            groups[-1] += _expressions(option)
            listed = _subject_of(groups[-1][0])
            while len(groups) > 1 and listed and _subject_of(groups[-2][0]) == listed:
                groups[-2:] = [groups[-2] + groups[-1]]
        else:
            groups.append(_expressions(option))
        previous_end = choice.mention.end
    return list(
        dict.fromkeys(parts[0] if len(parts) == 1 else AnyOf(tuple(parts)) for parts in groups)
    )


def _subject_of(condition: Expression) -> Node | None:
    """In "A, B or C" the first two are alternatives as well."""
    listed = isinstance(condition, Comparison) and condition.operator in ("=", "in")
    return condition.left if listed and isinstance(condition, Comparison) else None


def _partners(evidence: Evidence, subject: str) -> tuple[str, ...]:
    """Tables that are named and have no other role, as in "customers who have orders"."""
    tables = []
    for name in evidence.unused:
        keys = [column for column in evidence.focus.columns(name) if column.part is Part.KEY]
        table = evidence.focus.table(name) or next((key.table for key in keys), None)
        if table and isinstance(name, Name) and name.score >= _CLEAR_NAME and table != subject:
            distance = evidence.knowledge.graph.distance(subject, table)
            farthest = 1 if name.is_verb else _FARTHEST_PARTNER
            tables += [table] if distance is not None and distance <= farthest else []
    return tuple(dict.fromkeys(tables))
