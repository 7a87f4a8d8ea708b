"""A source over a converted copy of some files, which is made again when they change."""

from functools import partial
from pathlib import Path

import duckdb

from rosesql.errors import SourceError
from rosesql.sources.duckdb_source import DuckDBSource
from rosesql.sources.files.cache import converted
from rosesql.sources.files.converting import convert
from rosesql.sources.files.listing import Listing, digest, list_files
from rosesql.sources.reading_options import ReadingOptions

# Raise it when the same file would be read differently, so that older copies are made again.
_READER_VERSION = 2


class FileSource(DuckDBSource):
    def __init__(self, path: Path, timeout: float, reading: ReadingOptions) -> None:
        # A link keeps its own name, which names the table and gives the format.
        self._path = path.absolute()
        self._reading = reading
        self.path = path
        self.name = path.name or path.resolve().name
        self.location = str(path.resolve())
        super().__init__(timeout)

    def fingerprint(self) -> str:
        return self._version(list_files(self._path))

    def _version(self, listing: Listing) -> str:
        return digest(listing.stamp, self._reading, _READER_VERSION, duckdb.__version__)

    def _file(self) -> Path:
        listing = list_files(self._path)
        place = f"{digest(self.location)}-{digest(self._reading)}"
        file, notes = converted(place, self._version(listing), partial(self._convert, listing))
        if others := listing.others:
            names = ", ".join(others[:3]) + (f" and {len(others) - 3} more" if others[3:] else "")
            notes.append(f"Not read, being folders or other kinds of file: {names}.")
        self.notes = tuple(notes)
        return file

    def _convert(self, listing: Listing, file: Path) -> list[str]:
        notes = convert(listing.files, self._reading, file)
        if list_files(self._path).stamp != listing.stamp:
            raise SourceError(f"{self.name} changed while it was being read. Try again.")
        return notes
