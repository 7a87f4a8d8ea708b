"""Paths on Trino, whose recursive queries stop at ten levels and never leave a cycle."""

from sqlglot import exp, parse_one

# Each turn of REDUCE is one step, over [all that was reached, what the last step added].
# No path needs more steps than there are starts.
_WALK = """
SELECT walk_node
FROM (SELECT MULTIMAP_AGG(walk_start, walk_end) AS walk_steps
      FROM (SELECT :steps) AS walk_edges (walk_start, walk_end)
      WHERE walk_start IS NOT NULL AND walk_end IS NOT NULL) AS walk_graph
CROSS JOIN (SELECT ARRAY_AGG(DISTINCT walk_end) AS walk_first
      FROM (SELECT :first) AS walk_ends (walk_end) WHERE walk_end IS NOT NULL) AS walk_outset
CROSS JOIN UNNEST(REDUCE(
    MAP_KEYS(walk_steps),
    ARRAY[walk_first, walk_first],
    (so_far, turn) -> IF(CARDINALITY(so_far[2]) = 0, so_far, TRANSFORM(
        ARRAY[ARRAY_EXCEPT(
            FLATTEN(TRANSFORM(so_far[2], one_node -> ELEMENT_AT(walk_steps, one_node))), so_far[1]
        )],
        added -> ARRAY[CONCAT(so_far[1], added), added]
    )[1]),
    so_far -> so_far[1]
)) AS walk_reached (walk_node)
"""


def walk(steps: exp.Query, first: exp.Query) -> exp.Subquery:
    """`steps` gives each start with its end, and `first` the values that are one step away."""
    tree = parse_one(_WALK, dialect="trino")
    for slot in list(tree.find_all(exp.Placeholder)):
        if select := slot.parent:
            select.replace(steps if slot.name == "steps" else first)
    return exp.Subquery(this=tree)
