"""An analysis as its user thinks of it: figures, groups, rows, and what is done to them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from msgspec.structs import replace as replace_node

from rosesql.catalog.schema import Catalog, Column, Part
from rosesql.rules.evidence.choices import field
from rosesql.state.query import (
    AllOf,
    AnyOf,
    Block,
    Bucket,
    Change,
    Comparison,
    Difference,
    Expression,
    Field,
    Nested,
    Ordering,
    Rate,
    Running,
    Share,
    Shown,
    Source,
    Subtotal,
)
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.verifying.joins import with_sources

_DERIVED = (Subtotal, Rate, Difference, Share, Running, Change)


class By(Enum):
    """What an order goes by, so that it survives a change of the figure."""

    FIGURE = auto()
    CHANGE = auto()
    PERCENT_CHANGE = auto()


@dataclass(frozen=True)
class Dimension:
    keys: tuple[Expression, ...]
    shown: tuple[Expression, ...]
    is_time: bool = False


@dataclass(frozen=True)
class Frame:
    figures: tuple[Expression, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    filters: tuple[Expression, ...] = ()
    """On rows and, where they aggregate, on groups."""
    part: tuple[Expression, ...] = ()
    """The conditions of a rate's numerator."""
    share: tuple[Expression, ...] | None = None
    """The groups within which the shares add up to 100."""
    running: bool = False
    lag: int = 0
    versus: tuple[Expression, Expression] | None = None
    """The earlier period, and the later."""
    order: tuple[tuple[Expression | By, bool], ...] = ()
    """Each key, with whether it descends."""
    limit: int | None = None
    offset: int | None = None
    within: tuple[Expression, ...] = ()
    hides_figure: bool = False
    """ "Who spent the most?" asks for a name alone."""

    @property
    def series(self) -> Dimension | None:
        return next((each for each in reversed(self.dimensions) if each.is_time), None)

    @property
    def keys(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(key for each in self.dimensions for key in each.keys))

    @property
    def is_derived(self) -> bool:
        return bool(self.part or self.running or self.lag or self.versus) or self.share is not None

    @property
    def headline(self) -> Expression:
        """The figure that operations and rankings go by."""
        return Rate(self.figures[-1], all_of(self.part)) if self.part else self.figures[-1]


def all_of(conditions: tuple[Expression, ...]) -> Expression:
    return conditions[0] if len(conditions) == 1 else AllOf(conditions)


def entity(table: str, catalog: Catalog) -> Dimension:
    """By key, since names may repeat."""
    rows = catalog[table]
    keys, shown = rows.identity or rows.labels, rows.labels or rows.identity
    return Dimension(tuple(map(field, keys)), tuple(map(field, shown)))


def by_column(column: Column, catalog: Catalog) -> Dimension:
    rows, key = catalog[column.table], catalog.key_from(column)
    if key and key.target != key.table and catalog[key.target].labels:
        return Dimension((field(column),), (field(column), *entity(key.target, catalog).shown))
    keys = rows.identity if column.part is Part.LABEL and rows.identity else (column,)
    is_row = len(rows.columns) > len(keys) and not column.repeats
    return Dimension(
        tuple(map(field, keys if is_row else [column])), (field(column),), column.part is Part.TIME
    )


def block_of(frame: Frame, partners: tuple[str, ...] = ()) -> Block:
    named = (part for each in frame.dimensions for part in each.shown)
    fact = sources_used(frame.figures)[0]
    either = [AnyOf(frame.versus)] if frame.versus else []
    block = Block(
        tuple(
            map(Shown, dict.fromkeys((*named, *(() if frame.hides_figure else _figures(frame)))))
        ),
        (Source(fact, fact),),
        filters=(*(c for c in frame.filters if not aggregates(c)), *either),
        groups=frame.keys,
        group_filters=tuple(c for c in frame.filters if aggregates(c)),
        order=_order(frame),
        limit=frame.limit,
        offset=frame.offset,
        limit_within=frame.within,
    )
    return with_sources(block, partners)


def rows_of(block: Block, catalog: Catalog) -> Block:
    """Just the rows that the answer was about, for a question that asks something else of them."""
    frame = frame_of(block, catalog)
    if not frame.figures:
        return block
    dimensions = tuple(each for each in frame.dimensions if not each.is_time)
    filters = (*frame.filters, *frame.part, *([AnyOf(frame.versus)] if frame.versus else []))
    if frame.limit is not None and (frame.within or frame.series):
        key = frame.dimensions[-1].keys[0]
        picked = Nested(replace_node(block, shown=(Shown(key),)))
        return block_of(
            Frame(frame.figures, dimensions, (*filters, Comparison(key, "in", (picked,))))
        )
    order = frame.order if frame.limit else ()
    return block_of(Frame(frame.figures, dimensions, filters, order=order, limit=frame.limit))


def frame_of(block: Block, catalog: Catalog) -> Frame:
    shown = [item.expression for item in block.shown]
    derived = [e for e in shown if isinstance(e, _DERIVED)]
    figures = [e for e in shown if aggregates(e) and e not in derived]
    figures += [e.figure for e in find(Subtotal, derived) if e.figure not in figures][:1]
    figures = figures or [o.expression for o in block.order if aggregates(o)][:1]
    frame = Frame(
        tuple(figures),
        tuple(_dimensions(block, catalog)),
        (*block.filters, *block.group_filters),
        limit=block.limit,
        offset=block.offset,
        within=block.limit_within,
    )
    for operation in derived:
        frame = _noting(operation, frame)
    if not figures or block.order == _order(frame):
        return frame
    return replace(
        frame, order=tuple((_by(o.expression, frame), o.descending) for o in block.order)
    )


def _noting(operation: Expression, frame: Frame) -> Frame:
    match operation:
        case Rate(_, condition):
            return replace(
                frame, part=condition.conditions if isinstance(condition, AllOf) else (condition,)
            )
        case Share(_, within):
            return replace(frame, share=within)
        case Running():
            return replace(frame, running=True)
        case Change(steps=steps):
            return replace(frame, lag=steps)
        case Difference(Subtotal(measured, later), Subtotal(_, earlier)):
            filters = tuple(c for c in frame.filters if c != AnyOf((earlier, later)))
            frame = replace(frame, versus=(earlier, later), filters=filters)
            return (
                replace(_noting(measured, frame), figures=(measured.figure,))
                if isinstance(measured, Rate)
                else frame
            )
    return frame


def _by(key: Expression, frame: Frame) -> Expression | By:
    if isinstance(key, Change | Difference):
        return By.PERCENT_CHANGE if key.percent else By.CHANGE
    return By.FIGURE if key == sort_key(By.FIGURE, frame) else key


def _dimensions(block: Block, catalog: Catalog) -> Iterator[Dimension]:
    plain = [item.expression for item in block.shown if not aggregates(item)]
    rest = list(block.groups)
    while rest:
        key = rest.pop(0)
        column = catalog[key.source].column(key.column) if isinstance(key, Field) else None
        if not column:
            yield Dimension((key,), (key,), isinstance(key, Bucket))
        elif column in (identity := catalog[column.table].identity):
            keys = tuple(each for each in map(field, identity) if each in block.groups)
            rest = [other for other in rest if other not in keys]
            own = (e for e in plain if sources_used(e) == [column.table] and e not in rest)
            yield Dimension(
                keys, tuple(e for e in own if e in keys or e not in block.groups) or keys
            )
        else:
            yield replace(by_column(column, catalog), keys=(key,))


def _figures(frame: Frame) -> Iterator[Expression]:
    headline, series = frame.headline, frame.series
    if frame.versus:
        earlier, later = (Subtotal(headline, period) for period in frame.versus)
        yield from (earlier, later, Difference(later, earlier), Difference(later, earlier, True))
        return
    yield from frame.figures
    if frame.part:
        yield from (Subtotal(frame.figures[-1], all_of(frame.part)), headline)
    if frame.share is not None:
        yield Share(headline, frame.share)
    if frame.running and series:
        yield Running(headline, series.keys[0])
    if frame.lag and series:
        yield from (Change(headline, series.keys[0], frame.lag, each) for each in (False, True))


def sort_key(by: Expression | By, frame: Frame) -> Expression:
    if not isinstance(by, By):
        return by
    shown = list(_figures(frame))
    changes = [figure for figure in shown if isinstance(figure, Change | Difference)]
    if by is not By.FIGURE and changes:
        return changes[by is By.PERCENT_CHANGE]
    return shown[1] if frame.versus else frame.headline


def _order(frame: Frame) -> tuple[Ordering, ...]:
    """Unless told otherwise, a series runs forward, and shares from the largest."""
    if frame.order:
        return tuple(Ordering(sort_key(by, frame), down) for by, down in frame.order)
    if frame.series:
        ordered = sorted(frame.dimensions, key=lambda each: each.is_time)
        return tuple(Ordering(each.shown[0]) for each in ordered)
    return (Ordering(frame.headline, True),) if frame.share is not None else ()
