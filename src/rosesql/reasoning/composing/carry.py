"""Carries the earlier turn's roles into this one."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.reasoning.composing.joins import with_sources
from rosesql.reasoning.contradiction import contradict
from rosesql.reasoning.dependency import Relation, follows_with, lacks_an_object
from rosesql.reasoning.evidence import Evidence
from rosesql.reasoning.evidence.choices import Clause, field
from rosesql.reasoning.history import Plan
from rosesql.reasoning.linking.mentions import Cue, Name, Text
from rosesql.state.query import (
    Aggregate,
    AnyOf,
    Block,
    Comparison,
    Expression,
    Field,
    Nested,
    Node,
    Ordering,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.roles import excludes
from rosesql.state.tree import aggregates, find, rewrite, sources_used

_LOWER_BOUNDS, _UPPER_BOUNDS = (">", ">="), ("<", "<=")


def carry(
    block: Block, must_match: tuple[str, ...], earlier: Plan, evidence: Evidence
) -> tuple[Block, tuple[str, ...]]:
    if (base := earlier.block) is None:
        return block, must_match
    before, base = base, _without_removed(base, evidence)
    varies = evidence.dependency.relation is Relation.VARIES
    if not varies and not aggregates(block.shown):
        base = _as_ranking(base)
    adds = bool(evidence.links.cues("also")) or evidence.links.question.folded(0) == "or"
    renames = varies and base.groups and base.limit is None and evidence.of(Clause.SHOW)
    if (
        renames
        and not block.groups
        and not aggregates(block.shown)
        and _are_kinds(base.groups, evidence)
    ):
        block = replace(block, groups=tuple(find(Field, block.shown)))
    if (block.groups or renames) and not aggregates(block.shown) and not block.order:
        figures = tuple(item for item in base.shown if aggregates(item))
        block = replace(block, shown=block.shown + figures)
    if (adds or _adds_columns(evidence)) and (
        base.groups or aggregates(block.shown) or not aggregates(base.shown)
    ):
        block = replace(block, shown=tuple(dict.fromkeys(base.shown + block.shown)))
    elif evidence.links.cues("remove") and not evidence.of(Clause.SHOW):
        block = replace(block, shown=base.shown)
    elif evidence.links.cues("remove") and (base.groups or base.shown != before.shown):
        block = replace(block, shown=tuple(dict.fromkeys(base.shown + block.shown)))
    narrows = evidence.links.cues("pointer", "pronoun") and find(Value, block.filters, nested=True)
    if any(map(excludes, block.filters)) and (varies or not narrows):
        # A negated question takes the place of the positive one.
        inside = {s.name for s in (*find(Source, block.filters, nested=True), *base.sources)} - {
            block.sources[0].name
        }
        kept = tuple(c for c in base.filters if inside.isdisjoint(f.source for f in find(Field, c)))
        base = replace(base, filters=kept)
        if not sources_used(base.order).count(block.sources[0].name) and aggregates(base.order):
            base = replace(base, groups=(), group_filters=(), order=(), limit=None)
        earlier = Plan(base)
    if _is_about_the_whole_table(evidence):
        base = replace(base, filters=())
    base = replace(base, filters=tuple(c for c in base.filters if not _is_undone(c, block)))
    if _names_a_row(block, evidence) or _is_about_all(block, base, evidence):
        base = replace(base, group_filters=(), order=(), limit=None, offset=None)
    if (value := _value_referred_to(base, evidence)) and not varies:
        picked = with_sources(replace(base, shown=(Shown(value),)), earlier.must_match)
        same = Comparison(value, "in", (Nested(picked),))
        return replace(block, filters=(same, *block.filters)), must_match
    if _needs_pinning(block, base, evidence, varies) and (pin := _pin(base, earlier, evidence)):
        return replace(block, filters=(pin, *block.filters)), must_match
    filters = _merge(base.filters, block.filters, varies, adds)
    if adds and evidence.links.cues("which") and evidence.links.cues("pointer", "pronoun"):
        filters = base.filters + block.filters  # "Which of them also..." asks for both.
    elif (
        evidence.links.question.folded(0) in ("or", "add", "include")
        and len(filters) == len(base.filters) + 1 == 2
    ):
        filters = (AnyOf(filters),)
    having = _merge(base.group_filters, block.group_filters, varies, adds=False)
    block = replace(
        block, filters=filters + _other_of_both(block, base, evidence), group_filters=having
    )
    return _carry_shape(block, base), tuple(dict.fromkeys(earlier.must_match + must_match))


def _are_kinds(groups: tuple[Expression, ...], evidence: Evidence) -> bool:
    columns = (evidence.knowledge.catalog[f.source].column(f.column) for f in find(Field, groups))
    return all(column and column.part is not Part.KEY for column in columns)


def _is_about_the_whole_table(evidence: Evidence) -> bool:
    """ "Among all albums"."""
    links = evidence.links
    whole = (
        cue for cue in links.cues("all") if links.word_before(cue) in ("among", "across", "of")
    )
    named = any(
        evidence.focus.table(m) and m.start == c.end for c in whole for m in links.after(c, 1)
    )
    return named and not links.cues("pointer", "pronoun", "possessive")


def _adds_columns(evidence: Evidence) -> bool:
    links, shown = evidence.links, evidence.of(Clause.SHOW)
    if any(lacks_an_object(cue, links) for cue in links.cues("each")):
        is_whole = bool(
            evidence.dependency.block
            and Star in (type(s.expression) for s in evidence.dependency.block.shown)
        )
        return (
            not is_whole
            and not evidence.groups
            and not any(aggregates(c.options[0].meant) for c in shown)
        )
    return links.is_fragment and bool(shown) and follows_with(shown[0].mention, links)


def _value_referred_to(base: Block, evidence: Evidence) -> Field | None:
    """After "which studio made it?", "its films" and "in that studio" are about the studio."""
    links, shown = evidence.links, base.shown[0].expression
    if len(base.shown) > 1 or not isinstance(shown, Field) or base.groups:
        return None
    column = evidence.knowledge.catalog[shown.source].column(shown.column)
    if not column or column.unique or column.part is Part.LABEL or not (base.filters or base.limit):
        return None
    asked = [name for name in links.all(Name) if column not in name.columns]
    for cue in links.cues("pointer", "possessive", "pronoun"):
        name = links.next_of(Name, cue)
        if name and cue.means("possessive") and evidence.focus.table(name) == shown.source:
            return shown
        is_condition = (
            name and not links.is_requested(name) and (asked or links.cues("count", "who"))
        )
        if name and is_condition and name.start == cue.end and column in name.columns:
            return shown
    return None


def _other_of_both(block: Block, base: Block, evidence: Evidence) -> tuple[Expression, ...]:
    """ "Which are in both?" brings back the value that the last turn replaced."""
    previous = evidence.dependency.previous
    if block.filters or not evidence.links.cues("both") or not previous:
        return ()
    before = previous.plan.block
    replaced = (c for c in (before.filters if before else ()) if c not in base.filters)
    return tuple(old for old in replaced if any(_is_rival(old, new, True) for new in base.filters))


def _is_undone(condition: Expression, block: Block) -> bool:
    """Whether the new roles make no sense under this earlier condition."""
    if any(condition in inner.filters for inner in find(Block, block.filters, nested=True)):
        return True
    if excludes(condition):
        absent = {source.name for source in find(Source, condition, nested=True)[:1]}
        return not absent.isdisjoint(sources_used(block))
    compared = [*block.groups, *(a.argument for a in find(Aggregate, block.shown) if a.distinct)]
    return (
        isinstance(condition, Comparison)
        and condition.operator == "="
        and condition.left in compared
    )


def _is_about_all(block: Block, base: Block, evidence: Evidence) -> bool:
    """An average over the one row that was picked is not what anyone asks for."""
    if base.limit != 1 or evidence.dependency.relation is Relation.VARIES:
        return False
    words = {cue.text.lower() for cue in evidence.links.cues("pronoun", "pointer", "possessive")}
    functions = {figure.function for figure in find(Aggregate, block.shown)}
    asks_of_many = functions & {"avg", "min", "max"} or block.group_filters or block.order
    return bool(asks_of_many) and words <= {"those", "these", "them", "they"}


def _as_ranking(base: Block) -> Block:
    """After "what is the highest price?", "which one is it?" means the row with that price."""
    match base.shown:
        case (Shown(Aggregate("min" | "max" as function, Field() as measure)),) if not base.groups:
            order = (Ordering(measure, descending=function == "max"),)
            return replace(base, shown=(Shown(measure),), order=order, limit=1)
    return base


def _without_removed(base: Block, evidence: Evidence) -> Block:
    """ "Drop the country filter", "hide the id", "forget Canada"."""
    links = evidence.links
    named = [
        m
        for cue in links.cues("remove")
        for m in links.after(cue, 1 if evidence.of(Clause.SHOW) else 3)
    ]
    fields = {field(c) for m in named if isinstance(m, Name) for c in m.columns}
    fields |= {field(c) for m in named if isinstance(m, Text) for c in m.places}
    tables = {table for m in named if isinstance(m, Name) for table in m.tables}

    counts = any(isinstance(m, Cue) and m.means("count") for m in named)

    def untouched(node: Node) -> bool:
        if counts and aggregates(node):
            return False
        return not any(f in fields or f.source in tables for f in find(Field, node))

    filters = tuple(filter(untouched, base.filters))
    if filters != base.filters:
        return replace(base, filters=filters)
    return replace(base, shown=tuple(filter(untouched, base.shown)) or base.shown)


def _names_a_row(block: Block, evidence: Evidence) -> bool:
    catalog = evidence.knowledge.catalog
    for condition in block.filters:
        match condition:
            case Comparison(Field(source, name), "=", (Value(),)):
                column = catalog[source].column(name)
                known_by = column is not None and (column.unique or column.part is Part.LABEL)
                if known_by and source == _ranked_table(evidence.dependency.block):
                    return True
    return False


def _ranked_table(base: Block | None) -> str | None:
    if base is None:
        return None
    return next((f.source for f in find(Field, base.groups)), base.sources[0].name)


def _needs_pinning(block: Block, base: Block, evidence: Evidence, varies: bool) -> bool:
    """Whether new roles would change which rows the earlier LIMIT or HAVING picked."""
    if base.limit is None and not base.group_filters:
        return False
    reranks = bool(block.order) and block.limit is not None
    narrows = bool(evidence.links.cues("narrow")) and not evidence.links.cues("pointer", "pronoun")
    if varies or (narrows and not reranks):
        return False
    home = _ranked_table(base) or ""
    graph = evidence.knowledge.graph
    touched = set(sources_used(block))
    if any(
        table
        and graph.reaches_many(home, table)
        and not (
            base.groups and aggregates(block.shown) and table in [s.name for s in base.sources]
        )
        for table in touched
    ):
        return True
    if base.groups:
        catalog = evidence.knowledge.catalog
        by_row = (
            all(field(c) in base.groups for c in catalog[home].identity) and catalog[home].identity
        )
        lists_members = not by_row and any(
            not aggregates(item) and item.expression not in base.groups and item not in base.shown
            for item in block.shown
        )
        per_group = any(
            a.function == "count"
            or not by_row
            or (isinstance(a.argument, Field) and a.argument.source != home)
            for a in find(Aggregate, block.shown)
        )
        counts_groups = any(
            a.argument in (Star(home), *base.groups)
            and a not in find(Aggregate, (*base.order, *base.group_filters))
            for a in find(Aggregate, block.shown)
        )
        if lists_members or counts_groups or (aggregates(block.shown) and not per_group):
            return True
    elif aggregates(block.shown):
        return True
    return (base.limit or 0) > 1 and bool(block.order or block.filters)


def _pin(base: Block, earlier: Plan, evidence: Evidence) -> Expression | None:
    """A filter that holds for just the rows which the earlier turn picked."""
    rows = evidence.knowledge.catalog[base.sources[0].name]
    keys = base.groups or tuple(map(field, rows.identity or rows.labels))
    if not keys:
        return None
    picked = replace(base, shown=(Shown(keys[0]),), distinct=False)
    return Comparison(keys[0], "in", (Nested(with_sources(picked, earlier.must_match)),))


def _merge(
    old: tuple[Expression, ...], new: tuple[Expression, ...], varies: bool, adds: bool
) -> tuple[Expression, ...]:
    merged, fresh = list(old), []
    for condition in new:
        rivals = [c for c in merged if _is_rival(c, condition, varies)]
        if rivals and adds:
            condition = AnyOf((*rivals, condition))
        elif not rivals and varies and (nested := _replace_inside(merged, condition)) != merged:
            merged = nested
            continue
        merged = [c for c in merged if c not in rivals]
        fresh.append(condition)
    return tuple(dict.fromkeys(merged + fresh))


def _is_rival(old: Expression, new: Expression, varies: bool) -> bool:
    """Two conditions on one column replace each other, unless they are the two ends of a range."""
    if _sides(old) != _sides(new) or bool(find(Nested, old)) != bool(find(Nested, new)):
        return False
    if varies or not (isinstance(old, Comparison) and isinstance(new, Comparison)):
        return True
    narrows = old.operator not in ("=", "in") and new.operator not in ("=", "in")
    if contradict(old, new):
        return True
    same_end = any(
        {old.operator, new.operator} <= set(end) for end in (_LOWER_BOUNDS, _UPPER_BOUNDS)
    )
    return same_end or not narrows


def _sides(condition: Expression) -> set[Expression]:
    return {comparison.left for comparison in find(Comparison, condition)}


def _replace_inside(conditions: list[Expression], new: Expression) -> list[Expression]:
    """The same shape for another value, where the old one stands in a nested query."""

    def swap(node: Node) -> Node:
        if not isinstance(node, Block):
            return node
        filters = (new if _is_rival(old, new, varies=True) else old for old in node.filters)
        return replace(node, filters=tuple(dict.fromkeys(filters)))

    return [rewrite(condition, swap) for condition in conditions]


def _carry_shape(block: Block, base: Block) -> Block:
    """Groups, order and limit stay, where they still mean something."""
    summary = aggregates(block.shown)
    if not block.order and (base.limit is not None or not summary or base.groups):
        limit = base.limit if block.limit is None else block.limit
        block = replace(block, order=base.order, limit=limit, offset=base.offset)
    elif block.limit is None and base.limit is not None and base.limit > 1:
        block = replace(block, limit=base.limit)
    counts_groups = any(
        a.distinct and a.argument in base.groups for a in find(Aggregate, block.shown)
    )
    if (
        not block.groups
        and not counts_groups
        and aggregates((*block.shown, *block.group_filters, *block.order))
    ):
        block = replace(block, groups=base.groups)
    return replace(block, distinct=block.distinct or (base.distinct and block.shown == base.shown))
