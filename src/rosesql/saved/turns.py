"""A saved turn as the front ends show it."""

from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from rosesql.deciding.fit import Outline, missing
from rosesql.editing.pointing.cells import pointable
from rosesql.editing.pointing.chips import chips_of
from rosesql.indexing import Knowledge
from rosesql.saved.charts import chart_for
from rosesql.saved.records import Record
from rosesql.saved.redact import redacted
from rosesql.state.query import Aggregate, Block, Query
from rosesql.state.roles import from_json
from rosesql.state.tree import find


@dataclass(frozen=True)
class SavedTurn:
    number: int
    _record: Record
    _knowledge: Knowledge
    _outline: Outline

    def to_dict(self) -> dict[str, Any]:
        record = redacted(self._record, self._outline)
        state = from_json(record.reply["state"]) if record.stands else None
        fits = not missing(record.uses, self._outline)
        chips = chips_of(state, record.before, self._knowledge if fits else None) if state else []
        live, catalog = state.query if state and fits else None, self._knowledge.catalog
        columns, rows = record.reply["columns"], record.reply["rows"]
        chart = record.chart or (state and chart_for(state.query, len(columns), rows, catalog))
        return transcript(self.number, record) | {
            "chips": [asdict(chip) for chip in chips],
            "chart": msgspec.json.decode(msgspec.json.encode(chart)),
            "pointable": pointable(live, len(columns), catalog) if live and rows else [],
            "has_rows_behind": bool(live and rows and _is_figure(live)),
            "confirmed": record.confirmed,
        }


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


def _is_figure(query: Query) -> bool:
    if not isinstance(query, Block) or not query.sources:
        return False
    return bool(find(Aggregate, (*query.shown, *query.order, *query.group_filters)))
