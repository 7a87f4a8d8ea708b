"""What the API returns, for /openapi.json. The tests hold real replies to these."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from rosesql.reply import Confidence, Option, ReplyKind
from rosesql.sources.files.manifest import DataFile
from rosesql.sources.files.preview import TablePreview
from rosesql.web.requests import Action, Chart


class Error(BaseModel):
    error: str = Field(description="One line that says what to do.")


@dataclass(frozen=True)
class SourceFile(DataFile):
    rows: int | None = None
    """Null if the source no longer opens."""


class Source(BaseModel):
    id: str = Field(description="`main` for the served database.")
    name: str
    uploaded: bool
    files: list[SourceFile] = Field(description="Those of an upload.")
    changed: datetime | None = Field(description="When its files were last changed, if ever.")


class Received(BaseModel):
    file: str
    name: str = Field(description="Without the characters that a file system refuses.")


class Preview(BaseModel):
    tables: list[TablePreview]
    notes: list[str]


class Schema(BaseModel):
    """As `rosesql schema --json` prints it."""

    kind: Literal["answer"]
    message: str
    name: str
    dialect: str
    tables: list[dict[str, Any]]
    foreign_keys: list[dict[str, Any]]


class Reply(BaseModel):
    kind: ReplyKind
    message: str
    sql: str | None
    query: str | None = Field(description="What the database was sent.")
    language: str | None = Field(description="That of `query`: `sql`, `mongodb` or `cypher`.")
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    options: list[Option]
    state: dict[str, Any] | None = Field(description="The role state, with its format version.")
    changes: dict[str, list[str]]
    seconds: float
    confidence: Confidence | None = Field(description="Of an answer: how sure its reading is.")


class Editor(BaseModel):
    operators: list[str]
    operator: str | None
    values: list[str]
    suggestions: list[str]


class Chip(BaseModel):
    at: str = Field(description="Names the chip in `edit` and `remove`.")
    role: str
    label: str
    status: Literal["kept", "new", "changed"]
    evidence: str
    removable: bool
    editor: Editor | None


class Turn(Reply):
    number: int
    parent: int | None
    confirms: int | None = Field(description="The turn whose answer this one confirmed.")
    undoes: int | None = Field(description="The turn whose answer this one took back.")
    action: Action
    said: str = Field(description="The action in words.")
    created: str
    doubt: str = Field(description="Why the confidence is low, if it is.")
    reading: str = Field(description="The message without its doubt and its notes.")
    notes: list[str]
    chips: list[Chip]
    chart: Chart | None
    vega_lite: dict[str, Any] | None = Field(description="That chart, or a guess for a table.")
    pointable: list[int] = Field(description="The columns for which `point` works.")
    has_rows_behind: bool
    confirmed: bool


class _Filed(BaseModel):
    id: str
    source: str
    deleted_source: str | None = Field(description="Its name, if only the answers are left.")
    title: str
    created: str
    updated: str


class Summary(_Filed):
    turns: int


class Conversation(_Filed):
    turns: list[Turn]
    misfits: list[str] = Field(description="What no longer fits the schema.")
    running: bool = Field(description="Whether a turn is running or waiting.")
    progress: str | None = Field(description="The step that such a turn is on.")


class Stopped(BaseModel):
    stopped: bool = Field(description="False if no turn was running or waiting.")


class Confirmed(BaseModel):
    saved: bool
    question: str | None = Field(description="The one to which the answer now belongs.")


class ConfirmedAnswer(BaseModel):
    id: str
    question: str
    after: str | None = Field(description="For a follow-up, the reading that it goes on from.")
    reading: str | None
    kind: Literal["own", "shared", "choice"]
    fault: str | None = Field(description="Why it is no longer served.")


class Report(BaseModel):
    name: str
    question: str
    reading: str
    parameters: dict[str, Any]
    source: str | None = Field(description="The source that it was saved from, if that is here.")


class UnreadableReport(Error):
    name: str
