"""The whole result of an answer, past the rows that the reply holds."""

import errno
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

from rosesql.atomic_file import replacing
from rosesql.errors import InputError
from rosesql.export.columnar import as_arrow, as_pandas, write_parquet
from rosesql.export.excel import write_excel, write_sheets
from rosesql.export.table import Table
from rosesql.export.text import write_csv, write_json, write_json_lines, write_tsv
from rosesql.reply import Reply, say_cut, titled_queries, with_whole_result
from rosesql.sources.base import Result, Source
from rosesql.state.roles import from_json

_WRITERS: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": write_csv,
    ".tsv": write_tsv,
    ".json": write_json,
    ".jsonl": write_json_lines,
    ".xlsx": write_excel,
    ".parquet": write_parquet,
}
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Origin:
    source: Source
    question: str
    today: date
    """The day from which the question's "last month" was counted."""
    warnings: tuple[str, ...]
    """Those about how the question was read, which running its query again would not give."""


def exportable(
    reply: Reply,
    source: Source,
    question: str = "",
    today: date | None = None,
    warnings: Iterable[str] = (),
) -> Reply:
    """With the query that this source was sent, and an answer with a way to its whole result."""
    if not reply.sql:
        return reply
    sql = reply.sql
    language, query = source.native_query(sql)
    reply = replace(reply, query=query, language=language)
    if reply.kind != "answer":
        return reply
    cut = say_cut(reply.rows)  # An export has every row.
    about = {
        "Question": question,
        "Reading": reply.message.replace(f" {cut}", "").replace(cut, "").strip(),
        **titled_queries(reply),
        "Source": source.name,
        "Time": datetime.now().astimezone().isoformat(" ", "seconds"),
    }
    first = Result(reply.columns, reply.rows, reply.truncated)
    origin = Origin(source, question, today or date.today(), tuple(warnings))
    return with_whole_result(reply, _Whole(origin, sql, reply.state, first, about))


def origin_of(reply: Reply) -> Origin:
    return _whole(reply).origin


def export_together(replies: Mapping[str, Reply], path: Path, overwrite: bool) -> int:
    """One workbook, with a sheet for each answer."""
    check_workbook(path, overwrite)
    return _write({name: _whole(reply) for name, reply in replies.items()}, path, write_sheets)


def check_workbook(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"A review is one workbook. End {path} with .xlsx.")
    check_destination(path, overwrite)


def check_destination(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell the format of {path}. End it with: {', '.join(_WRITERS)}.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or allow overwriting.")


@dataclass(frozen=True)
class _Whole:
    origin: Origin
    sql: str
    state: dict[str, Any] | None
    first: Result
    about: dict[str, str]

    def export(self, path: Path, overwrite: bool) -> int:
        check_destination(path, overwrite)
        writer = _WRITERS[path.suffix.lower()]
        return _write({"": self}, path, lambda tables, file: writer(tables[""], file))

    def to_arrow(self) -> Any:
        return self._converted(as_arrow)

    def to_pandas(self) -> Any:
        return self._converted(as_pandas)

    def _converted(self, convert: Callable[[Table], Any]) -> Any:
        with closing(self.batches()) as batches:
            return convert(Table(self.first.columns, batches, self.about))

    def batches(self) -> Generator[Result, None, None]:
        """The rows that were shown, if those are all: the data may have changed since."""
        if not self.first.truncated:
            yield self.first
            return
        query = from_json(self.state).query if self.state else None
        with closing(self.origin.source.stream(self.sql)) as results:
            yield from (result.without_noise(query) if query else result for result in results)


def _whole(reply: Reply) -> _Whole:
    whole = reply._whole_result()
    assert isinstance(whole, _Whole)
    return whole


def _write(
    wholes: Mapping[str, _Whole], path: Path, writer: Callable[[dict[str, Table], IO[bytes]], None]
) -> int:
    for data in (whole.origin.source.path for whole in wholes.values()):
        if data and path.exists() and path.resolve().is_relative_to(data.resolve()):
            raise InputError(f"{path} is the data itself, which is never changed. Name another.")
    try:
        with ExitStack() as stack:
            tables = {
                name: Table(w.first.columns, stack.enter_context(closing(w.batches())), w.about)
                for name, w in wholes.items()
            }
            writer(tables, stack.enter_context(replacing(path)))
    except OSError as error:
        advice = "Free some space" if error.errno in _NO_SPACE else "Name another"
        raise InputError(f"Cannot write {path} ({error.strerror}). {advice}.") from error
    return sum(table.rows_read for table in tables.values())
