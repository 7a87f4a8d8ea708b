"""First and latest events, and whether a row's key is new."""

from msgspec.structs import replace

from rosesql.state import query as q
from rosesql.state.operations.scalars import formula, is_known
from rosesql.state.periods import as_span, bound
from rosesql.state.tree import find, rewrite


def with_newness_by_period(block: q.Block) -> q.Block:
    """A key is new throughout the period of its first event. With no period, only in that event."""

    def is_new(node: q.History) -> q.Expression:
        first, time = replace(node, fact="first"), node.time
        for period in find(q.Bucket, (*block.groups, *find(q.Pivot, block))):
            if period.time == time and period.grain != "weekday":
                return q.Comparison(replace(period, time=first), "=", (period,))

        def since(day: object) -> q.Comparison:
            return q.Comparison(first, ">=", (q.Value(str(day)),))

        compared = (as_span(each) for each in find(q.AllOf, block.shown))
        if spans := dict.fromkeys(span for span in compared if span and span.time == time):
            return q.AnyOf(tuple(q.AllOf((span.condition, since(span.first))) for span in spans))
        start = bound(block.filters, time, ">=")
        return since(start) if start else replace(node, fact="is_first")

    def change(node: q.Node) -> q.Node:
        if isinstance(node, q.History) and node.fact == "new_or_returning":
            named = "CASE WHEN _1 THEN 'new' WHEN _2 THEN 'returning' END"
            return formula(named, is_new(node), is_known(replace(node, fact="first")))
        return is_new(node) if isinstance(node, q.History) and node.fact == "is_new" else node

    # A parent with no rows would be joined on a condition that is not yet in sight.
    every = None if find(q.History, block.filters) else block.every
    return rewrite(replace(block, every=every), change, nested=False)


def with_histories(block: q.Block) -> q.Block:
    joined: dict[tuple[q.Block, bool], q.Source] = {}

    def change(node: q.Node) -> q.Node:
        if not isinstance(node, q.History):
            return node
        events, is_latest = node.events, node.fact.endswith("latest")
        name = f"{'latest' if is_latest else 'first'}_event{f'_{len(joined) + 1}' * bool(joined)}"
        on = (q.Comparison(q.Field(name, "owner"), "=", (node.key,)),)
        source = q.Source(name, query=_one_of_each(events, is_latest), join="left", on=on)
        name = joined.setdefault((events, is_latest), source).name
        if node.fact in ("first", "latest"):
            return q.Field(name, "happened")
        if events.shown[2:]:
            return q.Comparison(events.shown[2].expression, "=", (q.Field(name, "event"),))
        return q.Comparison(node.time, "=", (q.Field(name, "happened"),))

    plain = rewrite(block, change, nested=False)
    if not joined:
        return block
    own = [q.Shown(q.Star(source.name)) for source in block.sources]
    shown = (part for s in plain.shown for part in (own if s.expression == q.Star() else [s]))
    return replace(plain, shown=tuple(shown), sources=(*plain.sources, *joined.values()))


def _one_of_each(events: q.Block, is_latest: bool) -> q.Block:
    parts = [item.expression for item in events.shown]
    names = ("owner", "happened", "event")[: len(parts)]
    order = ", ".join(f"_{slot}{' DESC' * is_latest}" for slot in range(2, len(parts) + 1))
    place = formula(f"ROW_NUMBER() OVER (PARTITION BY _1 ORDER BY {order})", *parts)
    ranked = replace(
        events,
        shown=(*map(q.Shown, parts, names), q.Shown(place, "place")),
        filters=(*events.filters, is_known(parts[1])),
    )
    return q.Block(
        tuple(q.Shown(q.Field("events", name)) for name in names),
        (q.Source("events", query=ranked),),
        (q.Comparison(q.Field("events", "place"), "=", (q.Value(1),)),),
    )
