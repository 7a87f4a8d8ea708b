"""A saved turn as the front ends show it."""

from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from rosesql.catalog.schema import Catalog
from rosesql.charts.choice import chart_for, fault_in, first_guess
from rosesql.charts.result import Result
from rosesql.charts.specification import specification
from rosesql.deciding.fit import Outline, missing
from rosesql.editing.confirmed import Teaching
from rosesql.editing.pointing.cells import pointable
from rosesql.editing.pointing.chips import chips_of
from rosesql.indexing import Knowledge
from rosesql.saved.records import Record
from rosesql.saved.redact import redacted
from rosesql.saved.store import Head, Store
from rosesql.state.query import Aggregate, Block, Query
from rosesql.state.roles import from_json
from rosesql.state.tree import find


@dataclass(frozen=True)
class SavedTurn:
    number: int
    _record: Record
    _knowledge: Knowledge | None
    """None once the data has been deleted."""
    _outline: Outline
    _teaching: Teaching | None = None

    def to_dict(self) -> dict[str, Any]:
        record = redacted(self._record, self._outline)
        state = from_json(record.reply["state"]) if record.stands else None
        fits = not missing(record.uses, self._outline)
        chips = chips_of(state, record.before, self._knowledge if fits else None) if state else []
        live = state.query if state and fits else None
        catalog = self._knowledge.catalog if self._knowledge else Catalog(())
        columns, rows = record.reply["columns"], record.reply["rows"]
        taught, teaching = state.query if state and record.confirmed else None, self._teaching
        return transcript(self.number, record) | {
            "chips": [asdict(chip) for chip in chips],
            **_charted(record, catalog),
            "pointable": pointable(live, len(columns), catalog) if live and rows else [],
            "has_rows_behind": bool(live and rows and _is_figure(live)),
            "confirmed": bool(taught and (not teaching or teaching.holds(taught, record.question))),
        }


def without_data(store: Store, head: Head) -> list[SavedTurn]:
    """The turns of a conversation whose data has been deleted. None can be built on."""
    last_seen = store.outline(head.location)
    outline = Outline({}, (), last_seen.hidden if last_seen else (), "")
    records = store.records(head.summary.id)
    return [SavedTurn(number, record, None, outline) for number, record in enumerate(records)]


def transcript(number: int, record: Record) -> dict[str, Any]:
    """The part that needs no database."""
    return record.reply | {
        "number": number,
        "parent": record.parent,
        "confirms": record.confirms,
        "undoes": record.undoes,
        "action": record.action,
        "said": record.said,
        "created": record.created,
        "reading": record.reading,
        "doubt": record.doubt,
        "confidence": record.reply.get("confidence"),
        "notes": list(record.notes),
    }


def _charted(record: Record, catalog: Catalog) -> dict[str, Any]:
    if not record.reply["rows"]:
        return {"chart": None, "vega_lite": None}
    result = Result(record.reply, catalog)
    # An answer that is run again may no longer hold the numbers that were chosen.
    chosen = record.chart if record.chart and not fault_in(record.chart, result) else None
    chart = chosen or (chart_for(result) if record.stands else None)
    drawn = chart if chart and chart.kind != "table" else first_guess(result)
    return {
        "chart": msgspec.json.decode(msgspec.json.encode(chart)),
        "vega_lite": drawn and specification(result, drawn),
    }


def _is_figure(query: Query) -> bool:
    if not isinstance(query, Block) or not query.sources:
        return False
    return bool(find(Aggregate, (*query.shown, *query.order, *query.group_filters)))
