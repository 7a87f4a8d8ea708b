"""How many took each step, in order."""

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.operations.layers import partition
from rosesql.state.operations.scalars import formula, is_known, listed_rows, percentage
from rosesql.state.operations.splitting import shown_as, split
from rosesql.state.tree import find, substituted

_ROWS = "reached"


def step_names(funnel: q.Funnel) -> list[str]:
    """Numbered, so that they sort."""

    def name(step: q.Expression) -> str:
        values = [str(v.value) for v in find(q.Value, step) if isinstance(v.value, str)]
        return ", ".join(values or (field.column for field in find(q.Field, step)))

    return [f"{number} {name(step)}" for number, step in enumerate(funnel.steps, 1)]


def with_funnel(block: q.Block) -> q.Block:
    if not (funnels := find(q.Funnel, block)):
        return block
    funnel, figures = funnels[0], find(q.Aggregate, block)
    if funnel not in block.groups or any(figure.function != "count" for figure in figures):
        raise StateError("A funnel counts who took each step. Ask for other figures apart.")
    step, names = q.Field("steps", "step"), step_names(funnel)
    reached = [q.Field(_ROWS, f"reached_{number}") for number, _ in enumerate(names, 1)]
    member = q.Field(_ROWS, "member")

    def count(*conditions: q.Expression) -> q.Subtotal:
        return q.Subtotal(q.Aggregate("count", member, True), q.AnyOf(conditions))

    is_at = (q.Comparison(step, "=", (q.Value(name),)) for name in names)
    took = count(*map(q.AllOf, zip(is_at, map(is_known, reached), strict=True)))
    changes: dict[q.Node, q.Node] = {funnel: step, **dict.fromkeys(figures, took)}
    changes |= dict.fromkeys(find(q.Retained, block), percentage(took, count(is_known(reached[0]))))
    above, columns = split(substituted(block, changes), _ROWS, block.groups)
    times = [
        q.Shown(
            formula("CASE WHEN _1 THEN _2 END", s, funnel.time) if funnel.time else s, f"took_{n}"
        )
        for n, s in enumerate(funnel.steps, 1)
    ]
    shown = (*shown_as(columns), q.Shown(funnel.key, "member"), *times)
    rows = q.Block(shown, block.sources, block.filters)
    apart = [q.Field(_ROWS, name) for name in (*columns.values(), "member")]
    for at, own in enumerate(reached):
        later = (q.Field(_ROWS, time.label or "") for time in times[at + 1 :])
        window = f"MIN(CASE WHEN _1 THEN _2 END) OVER ({partition(apart, 3)})"
        time = q.Field(_ROWS, times[at].label or "")
        first = formula(window, _is_in_turn(funnel, time, reached[:at]), time, *apart)
        shown = (*map(q.Shown, (*apart, *reached[:at], *later)), q.Shown(first, own.column))
        rows = q.Block(shown, (q.Source(_ROWS, query=rows),), distinct=own == reached[-1])
    sources = (q.Source(_ROWS, query=rows), q.Source("steps", query=listed_rows("step", names)))
    groups = tuple(dict.fromkeys((*above.groups, *apart[:-1])))
    return replace(above, sources=sources, groups=groups, every=None)


def _is_in_turn(funnel: q.Funnel, time: q.Field, before: list[q.Field]) -> q.Expression:
    if not before:
        return is_known(time)
    # One event cannot stand for the same step twice.
    is_again = funnel.steps[len(before)] == funnel.steps[len(before) - 1]
    tests = [q.Comparison(time, ">" if is_again else ">=", (before[-1],))]
    if funnel.within_days is not None:
        days = formula("JULIANDAY(_2) - JULIANDAY(_1)", before[0], time)
        tests.append(q.Comparison(days, "<=", (q.Value(funnel.within_days),)))
    return q.AllOf(tuple(tests))
