"""Paths of any length, as a variable-length pattern."""

from rosesql.sources.graph.comparisons import comparable
from rosesql.sources.graph.nested import among, in_list
from rosesql.sources.graph.pipeline import With
from rosesql.sources.graph.schema import Layout, Link, Property
from rosesql.sources.graph.scope import Scope
from rosesql.sources.graph.syntax import inexpressible, name, unless
from rosesql.sources.graph.terms import Term, plain
from rosesql.state.query import Reachable

LONGEST_PATH = 1000
"""The engine wants a bound. A query that reaches it is declined, and never cut."""


def reachable(path: Reachable, scope: Scope, needs_null: bool) -> Term:
    layout = scope.work.graph.layouts[path.edges.lower()]
    relationship, link, forward = _direction(layout, path)
    arrow, label = ("-[{}]->" if forward else "<-[{}]-"), name(link.label)
    node, pipeline = scope.term(path.node), scope.pipeline
    origin, walk, met, near, far, passed, longest = map(
        pipeline.variable, ("origin", "walk", "met", "near", "far", "passed", "longest")
    )
    with scope.work.stage(path.origins) as stage:
        is_origin = among(link.key.of(origin, False), path.origins, stage, needs_null=False)
        pipeline.add(f"OPTIONAL MATCH ({origin}:{label})\nWHERE {is_origin.text}")
        # SHORTEST visits each node once, whatever the cycles. Only in a clause of its own does
        # it start from the origins alone.
        steps = arrow.format(f"{walk}:{name(relationship)}* SHORTEST 1..{LONGEST_PATH}")
        pipeline.add(f"OPTIONAL MATCH ({origin}){steps}({met}:{label})")
        keys = (f"collect(DISTINCT {plain(link.key.of(each)).text})" for each in (origin, met))
        pipeline.add(
            With({passed: f"list_concat({', '.join(keys)})", longest: f"max(length({walk}))"})
        )
        whole = unless(f"{longest} = {LONGEST_PATH}", f"a path of {LONGEST_PATH} steps or more")
        passed = pipeline.project("passed", f"CASE WHEN {whole} THEN {passed} END")
        # It never returns to its origin, so one plain step from all that it passed gives the rest.
        step = f"({near}:{label}){arrow.format(f':{name(relationship)}')}({far}:{label})"
        pipeline.add(f"OPTIONAL MATCH {step}")
        node, end = comparable(node, link.key.of(far))
        is_passed = f"{plain(link.key.of(near)).text} IN {passed}"
        (reached,) = stage.summed_up(
            reached=f"collect(DISTINCT CASE WHEN {is_passed} THEN {end.text} END)"
        )
    return in_list(node, reached, [], needs_null)


def _direction(layout: Layout, path: Reachable) -> tuple[str, Link, bool]:
    """The relationship, a column that leads to its nodes, and whether the path runs its way."""
    start, end = (layout.columns.get(column.lower()) for column in (path.start, path.end))
    if {start, end} == set(layout.ends) and layout.ends[0].label == layout.ends[1].label:
        return layout.label, layout.ends[0], start == layout.ends[0]
    for key, link in ((start, end), (end, start)):
        is_own_key = isinstance(key, Property) and key == layout.key
        if is_own_key and isinstance(link, Link) and link.label == layout.label:
            return link.relationship, link, link is end
    raise inexpressible(f"a path from {path.start} to {path.end}, which is no relationship")
