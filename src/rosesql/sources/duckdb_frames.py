"""A source over a copy of some data frames, as they were when it was opened."""

import shutil
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import duckdb

from rosesql.errors import InputError
from rosesql.sources.duckdb_engine import quote_name, reason, start_writing
from rosesql.sources.duckdb_source import DuckDBSource


class FrameSource(DuckDBSource):
    def __init__(self, frames: "Mapping[str, object] | FrameSource", timeout: float) -> None:
        self.name = frames.name if isinstance(frames, FrameSource) else ", ".join(frames)
        self.location = f"frames:{self.name}"
        self._frames = frames
        super().__init__(timeout)
        self._frames = {}

    def _file(self) -> Path:
        # A file, because a database in memory cannot be made read-only.
        file = Path(self._scratch.name) / "frames.duckdb"
        if isinstance(self._frames, FrameSource):
            return shutil.copyfile(Path(self._frames._scratch.name, file.name), file)
        with closing(start_writing(file)) as engine:
            for name, frame in self._frames.items():
                try:
                    engine.register("frame", frame)
                    engine.execute(f"CREATE TABLE kept.{quote_name(name)} AS FROM frame")
                except duckdb.Error as error:
                    problem = f"The frame {name} cannot be read: {reason(error)}"
                    raise InputError(f"{problem}. Check its columns.") from error
        return file
