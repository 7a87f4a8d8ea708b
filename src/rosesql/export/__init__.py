"""The whole result of an answer, past the rows that the reply holds."""

import errno
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

from rosesql.atomic_file import replacing
from rosesql.errors import InputError
from rosesql.export.columnar import as_arrow, as_pandas, write_parquet
from rosesql.export.excel import write_excel
from rosesql.export.table import Table
from rosesql.export.text import write_csv, write_json, write_json_lines, write_tsv
from rosesql.reply import Reply, titled_queries, with_whole_result
from rosesql.sources.base import Result, Source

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
    about = {
        "Question": question,
        "Reading": reply.message,
        **titled_queries(reply),
        "Source": source.name,
        "Time": datetime.now().astimezone().isoformat(" ", "seconds"),
    }
    first = Result(reply.columns, reply.rows, reply.truncated)
    origin = Origin(source, question, today or date.today(), tuple(warnings))
    return with_whole_result(reply, _Whole(origin, sql, first, about))


def origin_of(reply: Reply) -> Origin:
    whole = reply._whole_result()
    assert isinstance(whole, _Whole)
    return whole.origin


def check_destination(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell the format of {path}. End it with: {', '.join(_WRITERS)}.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or allow overwriting.")


@dataclass(frozen=True)
class _Whole:
    origin: Origin
    sql: str
    first: Result
    about: dict[str, str]

    def export(self, path: Path, overwrite: bool) -> int:
        check_destination(path, overwrite)
        data = self.origin.source.path
        if data and path.exists() and path.resolve().is_relative_to(data.resolve()):
            raise InputError(f"{path} is the data itself, which is never changed. Name another.")
        try:
            with closing(self._batches()) as batches, replacing(path) as file:
                table = Table(self.first.columns, batches, self.about)
                _WRITERS[path.suffix.lower()](table, file)
        except OSError as error:
            advice = "Free some space" if error.errno in _NO_SPACE else "Name another"
            raise InputError(f"Cannot write {path} ({error.strerror}). {advice}.") from error
        return table.rows_read

    def to_arrow(self) -> Any:
        return self._converted(as_arrow)

    def to_pandas(self) -> Any:
        return self._converted(as_pandas)

    def _converted(self, convert: Callable[[Table], Any]) -> Any:
        with closing(self._batches()) as batches:
            return convert(Table(self.first.columns, batches, self.about))

    def _batches(self) -> Generator[Result, None, None]:
        """The rows that were shown, if those are all: the data may have changed since."""
        yield from self.origin.source.stream(self.sql) if self.first.truncated else [self.first]
