"""A source over a converted copy of some files, which is made again when they change."""

from dataclasses import astuple
from functools import partial
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from rosesql.errors import SourceError
from rosesql.sources.duckdb_source import DuckDBSource
from rosesql.sources.files.cache import Conversion, converted
from rosesql.sources.files.converting import convert
from rosesql.sources.files.grid import Place, with_quotes, without_quotes
from rosesql.sources.files.listing import Listing, digest, list_files
from rosesql.sources.files.manifest import DataFile, name_of, read_manifest
from rosesql.sources.reading_options import ReadingOptions

# Raise it when the same file would be read differently, so that older copies are made again.
_READER_VERSION = 4


class FileSource(DuckDBSource):
    def __init__(self, path: Path, timeout: float, reading: ReadingOptions) -> None:
        # A link keeps its own name, which names the table and gives the format.
        self._path = path.absolute()
        self._reading = reading
        self.path = path
        manifest = read_manifest(path)
        self.name = name_of(manifest) if manifest else path.name or path.resolve().name
        self.location = str(path.resolve())
        super().__init__(timeout)

    @property
    def rows_by_file(self) -> dict[str, int]:
        return self._conversion.rows

    def fingerprint(self) -> str:
        return self._version(list_files(self._path))

    def _version(self, listing: Listing) -> str:
        return digest(listing.stamp, astuple(self._reading), _READER_VERSION, duckdb.__version__)

    def _file(self) -> Path:
        listing = list_files(self._path)
        place = f"{digest(self.location)}-{digest(astuple(self._reading))}"
        file, self._conversion = converted(
            place, self._version(listing), partial(self._convert, listing)
        )
        if others := listing.others:
            names = ", ".join(others[:3]) + (f" and {len(others) - 3} more" if others[3:] else "")
            self._conversion.notes.append(
                f"Not read, being folders or other kinds of file: {names}."
            )
        return file

    def _convert(self, listing: Listing, file: Path) -> Conversion:
        described = listing.manifest or [DataFile(p.name, self._reading) for p in listing.files]
        conversion = convert(dict(zip(listing.files, described, strict=True)), file)
        if list_files(self._path).stamp != listing.stamp:
            raise SourceError(f"{self.name} changed while it was being read. Try again.")
        return conversion

    def _trace_hidden(self, connection: DuckDBPyConnection, places: set[Place]) -> None:
        hidden = {(table.lower(), column.lower()) for table, column in places}
        pairs, spills = (
            [[(t.lower(), c.lower()) for t, c in pair] for pair in each]
            for each in (self._conversion.copies, self._conversion.spills)
        )

        def with_copies(places: set[Place]) -> set[Place]:
            more = {place for pair in pairs if not places.isdisjoint(pair) for place in pair}
            return places if more <= places else with_copies(places | more)

        hidden = with_copies(hidden)
        hidden = with_copies(hidden | {to for place, to in spills if place in hidden})
        super()._trace_hidden(connection, hidden)
        # A row that was left out or shifted may show a hidden cell anywhere, so none is quoted.
        self.notes = tuple(
            without_quotes(note) if hidden else with_quotes(note)
            for note in self._conversion.notes
            if not any(f'column "{column}"' in note.lower() for _, column in hidden)
        )
