"""What a turn gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Protocol

from rosesql.errors import InputError

ReplyKind = Literal["answer", "clarify", "unanswerable", "chat", "refused", "error"]
Confidence = Literal["given", "high", "low"]
Draw = Callable[["Reply"], dict[str, Any] | None]
_WHOLE, _DRAW = "_whole", "_draw"
_TITLES = {"sql": "SQL", "mongodb": "MongoDB", "cypher": "Cypher"}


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
    query: str | None = None
    """What the database was sent. On a database that speaks SQL, it is `sql`."""
    language: str | None = None
    """That of `query`: "sql", "mongodb" or "cypher"."""
    confidence: Confidence | None = None
    """Of an answer: "given" where no words had to be read, else how sure the reading is."""

    def __post_init__(self) -> None:
        if self.sql and not self.query:
            vars(self).update(query=self.sql, language="sql")

    def to_dict(self) -> dict[str, Any]:
        """The reply as valid JSON data."""
        # Imported here, so that the command starts quickly.
        from rosesql.cells import as_json

        return {attribute.name: getattr(self, attribute.name) for attribute in fields(self)} | {
            "rows": [[as_json(cell) for cell in row] for row in self.rows],
            "options": [{"label": option.label, "sql": option.sql} for option in self.options],
        }

    def export(self, path: str | Path, overwrite: bool = False) -> int:
        """Write the whole result, in the format that the name's ending gives. Returns its rows."""
        return self._whole_result().export(Path(path).expanduser(), overwrite)

    def to_arrow(self) -> Any:
        """The whole result, as a `pyarrow.Table`."""
        return self._whole_result().to_arrow()

    def to_pandas(self) -> Any:
        """The whole result, as a data frame. Integers with NULLs stay integers."""
        return self._whole_result().to_pandas()

    def to_vega_lite(self) -> dict[str, Any] | None:
        """The answer's chart, as a Vega-Lite specification. None if a table suits it best."""
        draw: Draw | None = vars(self).get(_DRAW)
        return draw(self) if draw else None

    def _repr_html_(self) -> str:
        from rosesql.notebook import as_html

        labels = [option.label for option in self.options]
        chart = self.to_vega_lite() if self.rows[1:] else None
        return as_html(self.message, labels, self.columns, self.rows, titled_queries(self), chart)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in (_WHOLE, _DRAW)}

    def _whole_result(self) -> "_WholeResult":
        whole: _WholeResult | None = vars(self).get(_WHOLE)
        if not whole:
            raise InputError("This reply has no result. Use a reply of kind 'answer'.")
        return whole


class _WholeResult(Protocol):
    def export(self, path: Path, overwrite: bool) -> int: ...

    def to_arrow(self) -> Any: ...

    def to_pandas(self) -> Any: ...


def say_cut(rows: list[list[Any]]) -> str:
    return f"The result was cut after {len(rows):,} rows."


def titled_queries(reply: Reply) -> dict[str, str]:
    """The SQL, and then the native query if there is one, by the names that people know."""
    queries = {"sql": reply.sql, reply.language or "sql": reply.query}
    return {_TITLES.get(language, language): text for language, text in queries.items() if text}


def with_whole_result(reply: Reply, whole: _WholeResult) -> Reply:
    """Not a field, so that a reply stays plain data to `asdict` and to pickle."""
    vars(reply)[_WHOLE] = whole
    return reply


def with_chart(reply: Reply, draw: Draw) -> Reply:
    vars(reply)[_DRAW] = draw
    return reply
