"""What clients may send. Nothing else is accepted."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from rosesql.sources.files.manifest import DataFile
from rosesql.sources.reading_options import (
    MAX_HEADER_ROW,
    BlankLabels,
    DateOrder,
    DecimalMark,
    TotalRows,
)
from rosesql.web.downloads import Format

MAX_INDEX = 10**9

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def _text(text: str) -> str:
    if _NOT_TEXT.search(text):
        raise ValueError("it holds a NUL or half of a surrogate pair")
    return text


Text = Annotated[str, AfterValidator(_text)]
Index = Annotated[int, Field(ge=0, le=MAX_INDEX)]
Whole = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Value = Text | bool | Whole | float


class _Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Action(_Sent):
    after: Index | None = Field(None, description="The turn to go on from; the latest if left out.")


class Ask(_Action):
    """A question or a follow-up. The only action that may call the model."""

    type: Literal["ask"]
    text: Text


class Choose(_Action):
    """Takes one of the turn's options, counted from 0."""

    type: Literal["choose"]
    option: Index


class Sql(_Action):
    """Runs a query under the guard, and lifts it into the state."""

    type: Literal["sql"]
    sql: Text


class Remove(_Action):
    """Removes the chip whose `at` this is."""

    type: Literal["remove"]
    at: Text


class Edit(_Action):
    """Changes a chip, within what its `editor` offers."""

    type: Literal["edit"]
    at: Text
    operator: Text | None = None
    values: list[Text | Whole | float] = []


class Point(_Action):
    """Keeps only the value in a cell, or leaves it out."""

    type: Literal["point"]
    row: Index
    column: Index
    keep: bool = True


class Sort(_Action):
    """Sorts the whole result in the database."""

    type: Literal["sort"]
    column: Index
    descending: bool = False


class RunReport(_Action):
    """Runs one of your saved reports, with other values for its parameters."""

    type: Literal["report"]
    name: Text
    values: dict[Text, Value | list[Value]] = {}


class Revisit(_Action):
    """Makes the turn `after` current again, as a new turn."""

    type: Literal["revisit"]


Action = Annotated[
    Ask | Choose | Sql | Remove | Edit | Point | Sort | RunReport | Revisit,
    Field(discriminator="type"),
]


class Figure(BaseModel):
    """Left out, `row` is the whole answer and `column` its first figure."""

    row: Index | None = None
    column: Index | None = None
    sort: Index | None = Field(None, description="The column of the rows behind to sort by.")
    descending: bool = False


class FigureExport(Figure):
    format: Format = "csv"


class Chart(_Sent):
    """Columns are given by their place in `columns`, from 0."""

    kind: Literal["line", "bar", "figure", "grid", "waterfall", "table"]
    x: Index | None = None
    y: list[Index] = []
    series: Index | None = None


class NewConversation(_Sent):
    source: Text = "main"


class Typed(_Sent):
    text: Text


class NewTitle(_Sent):
    title: Text


class NewReport(_Sent):
    name: Text
    conversation: Text
    turn: Index
    overwrite: bool = False


class ReportRun(_Sent):
    source: Text = "main"
    values: dict[Text, Value | list[Value]] = {}


@dataclass(frozen=True)
class SentFile(DataFile):
    file: str | None = None
    """From `POST /files`. If left out, it is the source's own file of this name."""


class Files(BaseModel):
    model_config = ConfigDict(extra="forbid")

    files: list[SentFile] = Field(min_length=1)


class ToPreview(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: SentFile
    source: Text | None = None


class NewUpload(BaseModel):
    """All but the name are worked out from the file, if left out."""

    model_config = ConfigDict(extra="forbid")

    name: Text = Field(description="The file's name, whose ending gives its format.")
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: Text | None = Field(None, max_length=40)
    separator: Text | None = Field(None, max_length=10)
    header_row: int | None = Field(None, ge=0, le=MAX_HEADER_ROW)
    total_rows: TotalRows | None = None
    blank_labels: BlankLabels | None = None
    include_hidden: bool = False
