"""What a turn gives back."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal

ReplyKind = Literal["answer", "clarify", "unanswerable", "chat", "refused", "error"]


@dataclass(frozen=True)
class Option:
    """Another reading of the question, with its query."""

    label: str
    sql: str


def _no_changes() -> dict[str, list[str]]:
    return {"kept": [], "added": [], "changed": [], "dropped": []}


@dataclass(frozen=True)
class Reply:
    kind: ReplyKind
    message: str
    sql: str | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    truncated: bool = False
    options: list[Option] = field(default_factory=list)
    state: dict[str, Any] | None = None
    changes: dict[str, list[str]] = field(default_factory=_no_changes)
    seconds: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        """The reply as valid JSON data: bytes become hexadecimal text, and infinity a word."""
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(self)} | {
            "rows": [[_plain(cell) for cell in row] for row in self.rows],
            "options": [{"label": option.label, "sql": option.sql} for option in self.options],
        }


def _plain(cell: Any) -> Any:
    if isinstance(cell, float) and not math.isfinite(cell):
        return "NaN" if math.isnan(cell) else "Infinity" if cell > 0 else "-Infinity"
    return cell.hex() if isinstance(cell, bytes) else cell
