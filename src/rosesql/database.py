"""An open database, and the model that answers questions about it."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Self

from rosesql.answering.notes import notes_on_source
from rosesql.catalog.schema import Catalog
from rosesql.charts.specification import charted
from rosesql.conversation import Conversation
from rosesql.demo import demo_path
from rosesql.editing.confirmed import Teaching
from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.errors import InputError, RefusedError, RoseSQLError
from rosesql.export import check_workbook, export_together, exportable, origin_of
from rosesql.indexing import Knowledge, study
from rosesql.linking import Linker
from rosesql.live.settings import SourceSettings
from rosesql.live.source import LiveSource
from rosesql.models import load_model
from rosesql.models.base import Model
from rosesql.models.reading_ahead import ReadsAhead, reading_ahead
from rosesql.pipeline import Pipeline
from rosesql.reading.hierarchical_reasoning import ModelReader
from rosesql.reading.trajectories import Trajectory, read_trajectories
from rosesql.reading.trajectory_search import TrajectorySearch
from rosesql.reply import Reply, say_cut
from rosesql.reports import report_of, rerun, shelf
from rosesql.reports.review import review
from rosesql.rules import RuleReader
from rosesql.sources import open_source
from rosesql.sources.base import Source
from rosesql.sources.frames import is_frames, open_frames
from rosesql.sources.reading_options import (
    BlankLabels,
    DateOrder,
    DecimalMark,
    ReadingOptions,
    TotalRows,
)
from rosesql.turn_control import announce, controlled, holding
from rosesql.turns.context import Context
from rosesql.turns.proposal import Reader
from rosesql.turns.settings import Decoding, Effort, Settings, Switch
from rosesql.verifying.verifier import Verifier


def connect(
    target: str | Path | Any = None,
    model: str | Path | Model | None = None,
    *,
    model_name: str | None = None,
    glossary: str | Path | None = None,
    trajectories: str | Path | None = None,
    decoding: Decoding = "auto",
    effort: Effort = "normal",
    max_rows: int = 1000,
    timeout: float = 30.0,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    total_rows: TotalRows | None = None,
    blank_labels: BlankLabels | None = None,
    include_hidden: bool = False,
) -> "Database":
    """Open a database for reading; the demo if `target` is left out.

    `target` is a path, a URL, an SQLAlchemy engine, a data frame or a mapping of names to frames.
    `model` is a hub id, a GGUF file, a folder or a server's URL. It is loaded when first needed.
    `glossary` is a file to use in place of the one beside the database.
    `trajectories` is a file of worked dialogues, in SParC's format, for the model to learn from.
    Those from `date_order` on say how to read data files, where their contents leave it open.
    """
    if max_rows < 1:
        raise InputError("max_rows must be at least 1.")
    if not 0 < timeout < math.inf:
        raise InputError("timeout must be a number of seconds above 0.")
    settings = Settings(decoding, effort)
    worked = read_trajectories(trajectories) if trajectories else ()
    reading = ReadingOptions(
        date_order,
        decimal,
        encoding,
        separator,
        header_row,
        total_rows,
        blank_labels,
        include_hidden,
    )
    target = demo_path() if target is None else target
    live = LiveSource(target, timeout, SourceSettings(reading, glossary))
    source = live.as_source()
    try:
        place = _identity(source) if is_frames(target) else source.location
        return Database(source, model, model_name, settings, max_rows, live, place, worked)
    except BaseException:
        source.close()
        raise


def _identity(frames: Source) -> str:
    """Frames have no place, so those with the same names and columns count as one database."""
    tables = frames.catalog().tables
    return f"frames:{[(table.name, [column.name for column in table.columns]) for table in tables]}"


def open_target(target: Any, timeout: float, reading: ReadingOptions) -> Source:
    if is_frames(target):
        return open_frames(target, timeout)
    return open_source(demo_path() if target is None else target, timeout, reading)


class Database:
    """Get one from `rosesql.connect()`."""

    def __init__(
        self,
        source: Source,
        model: Model | str | Path | None,
        model_name: str | None,
        settings: Settings,
        max_rows: int,
        live: LiveSource | None = None,
        place: str | None = None,
        trajectories: tuple[Trajectory, ...] = (),
    ) -> None:
        """By default with no glossary and no confirmed answers, as a measurement needs."""
        if not live:
            source.catalog()  # A file that cannot be read fails here, not at the first question.
        self._source = source
        self._live = live
        self._learn = (
            live.knowledge if live else partial(study, source, (), settings.uses("profile"))
        )
        self._identity = place or source.location
        self._confirmed = ConfirmedAnswers(place) if place else None
        self._trajectories = trajectories
        self._choice = model
        self._model_name = model_name
        self._settings = settings
        self._max_rows = max_rows
        self._loaded: Model | None = None
        self._loading = threading.Lock()
        self._built: Pipeline | None = None
        self._built_version = 0
        self._building = threading.Lock()
        self._variants: dict[SourceSettings, Database] = {}

    def conversation(
        self,
        clarify: bool = True,
        today: date | None = None,
        *,
        approve: Callable[[str], bool] | None = None,
    ) -> Conversation:
        """Start a conversation. `today` is the day from which "last month" is counted.

        With `approve`, a question's query runs only once that has been given it, and agrees.
        """
        return Conversation(partial(pipeline_of, self), clarify, today, approve)

    def sql(self, query: str) -> Reply:
        """Run the user's own query under the guard. No model is loaded."""
        began = time.perf_counter()
        try:
            self._refresh()
            result = self._source.run(query, self._max_rows)
            cut = [say_cut(result.rows)] * result.truncated
            message = " ".join([*cut, *notes_on_source(self._source)])
            reply = Reply("answer", message, query, result.columns, result.rows, result.truncated)
            reply = replace(reply, confidence="given")
        except RefusedError as error:
            reply = Reply("refused", str(error))
        except RoseSQLError as error:
            reply = Reply("error", str(error))
        reply = replace(reply, seconds=round(time.perf_counter() - began, 3))
        reply = exportable(reply, self._source)
        return charted(reply, self._live.listed()) if self._live else reply

    def save_report(self, reply: Reply, name_or_path: str | Path, overwrite: bool = False) -> Path:
        """Save an answer under a name, or in a file that ends in .toml. Returns the file."""
        path = shelf.locate(name_or_path)
        source = origin_of(reply).source if reply.kind == "answer" and reply.state else None
        own = next((each for each in self._variants.values() if each._source is source), self)
        report = report_of(reply, own._source, own._knowledge, settings_of(own))
        shelf.write(report, path, overwrite)
        return path

    def run_report(
        self, name_or_path: str | Path, /, today: date | None = None, **values: object
    ) -> Reply:
        """Run a saved report on this database, with `values` for its parameters and no model."""
        report, today = shelf.read(shelf.locate(name_or_path)), today or date.today()
        own = as_saved(self, report.settings_for(self._source.location))
        conversation = own.conversation(clarify=False, today=today)
        return rerun(report, values, today, own._source, own._knowledge, conversation)

    def confirmed_answers(self) -> list[dict[str, Any]]:
        """Those in use, the remembered choices among them, each with its `id`."""
        return teaching_of(self).listing()

    def withdraw_answer(self, id: str) -> str:
        """Stop using a confirmed answer or a choice, at once. Returns its question."""
        return teaching_of(self).withdraw(id)

    def share_answers(self) -> Path:
        """Move your confirmed answers to the team's file, and return that."""
        return teaching_of(self).share()

    def run_review(
        self,
        reports: Sequence[str | Path],
        workbook: str | Path,
        /,
        today: date | None = None,
        overwrite: bool = False,
        **values: object,
    ) -> dict[str, Reply]:
        """Run several reports on this database into one workbook. Returns each one's answer."""
        check_workbook(path := Path(workbook).expanduser(), overwrite)
        names = [reports] if isinstance(reports, str | Path) else reports
        paths = [shelf.locate(name) for name in names]
        replies = review(paths, values, lambda each, own: self.run_report(each, today, **own))
        export_together(replies, path, overwrite)
        return replies

    def load_model(self) -> str:
        """Load the model now, not at the first question, and return its name."""
        return self._model().name

    def close(self) -> None:
        for variant in self._variants.values():
            variant.close()
        self._source.close()
        if self._loaded:
            self._loaded.close()
            self._loaded = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _knowledge(self) -> Knowledge:
        return pipeline_of(self).knowledge

    def _refresh(self) -> int:
        """The number of times that the source has been opened anew."""
        return self._live.refresh() if self._live else 0

    def _build(self) -> Pipeline:
        announce("Reading the tables")
        # What is learnt serves every conversation, so no one turn may cut the reading short.
        with controlled(None, None):
            knowledge, settings = self._learn(), self._settings
        # As with the index, nothing is kept of data that has no lasting place.
        place = self._identity if self._live and self._source.fingerprint() else None
        search = TrajectorySearch(self._trajectories)
        model_reader = ModelReader(knowledge, self._model, search, settings, place)
        readers: dict[Switch, Reader] = {"reasoning": model_reader, "rules": RuleReader()}

        def read_ahead(unsent: Callable[[], Context]) -> None:
            # An idle conversation may hold an earlier schema, with values that are hidden now.
            is_current = self._built and self._built.knowledge is knowledge
            if is_current and isinstance(model := self._loaded or self._choice, ReadsAhead):
                model.read_ahead(lambda reader: model_reader.opening(unsent(), reader))

        linker = Linker(knowledge, literal=not settings.uses("linking"))
        return Pipeline(
            linker,
            [reader for part, reader in readers.items() if settings.uses(part)],
            Verifier(self._source, knowledge, settings, self._max_rows),
            Teaching(self._confirmed, self._source, knowledge, linker) if self._confirmed else None,
            read_ahead,
            model_reader.plain_names if settings.uses("reasoning") else lambda _: {},
            model_reader.is_missing,
        )

    def _model(self) -> Model:
        """A model that the caller loaded stays the caller's to close."""
        if isinstance(self._choice, Model):
            return self._choice
        if not self._loaded:
            announce("Loading the model")
        with holding(self._loading), controlled(None, None):
            self._loaded = self._loaded or load_model(self._choice, self._model_name)
            return self._loaded


def pipeline_of(database: Database) -> Pipeline:
    """For rosesql's own front ends. The first caller reads the rows, and the others wait."""
    with holding(database._building):
        version = database._refresh()
        if not database._built or version != database._built_version:
            database._built, database._built_version = database._build(), version
            expect_first(database, "", None)
        return database._built


def teaching_of(database: Database) -> Teaching:
    teaching = pipeline_of(database).teaching
    assert teaching, "Only a measurement opens a database without."
    return teaching


def settings_of(database: Database) -> dict[str, Any]:
    """The reading options and the glossary that were given, to save with an answer."""
    return database._live.settings.to_dict() if database._live else {}


def as_saved(database: Database, saved: dict[str, Any]) -> Database:
    """With the settings of a report or a conversation, wherever the caller has given none."""
    if not saved or not (live := database._live):
        return database
    live.refresh()
    if (settings := live.completed(saved)) == live.settings:
        return database
    with holding(database._building):
        if settings not in database._variants:
            other = live.with_settings(settings)
            variant = copy(database)
            vars(variant).update(
                _source=other, _live=other, _learn=other.knowledge, _built=None, _variants={}
            )
            vars(variant).update(_loaded=None, _model=database._model)  # One model serves both.
            database._variants[settings] = variant
        return database._variants[settings]


def expect_typing(database: Database) -> None:
    """A conversation is about to begin. From now on, a loaded model reads ahead between turns."""
    database._loaded = database._loaded and reading_ahead(database._loaded)
    pipeline_of(database)


def expect_first(database: Database, typed: str, today: date | None) -> None:
    """The start of a conversation's first question. It never waits for the tables to be read."""
    if built := database._built:
        Conversation(lambda: built, False, today).expect(typed)


def identity(database: Database) -> str:
    """The same from one run to the next. It holds no password."""
    return database._identity


def outline(database: Database) -> tuple[str, Catalog]:
    """The name and the visible tables, for rosesql's own front ends. It reads no rows."""
    database._refresh()
    return database._source.name, database._source.catalog()
