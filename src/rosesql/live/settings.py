"""How a source was opened. Reports and conversations keep it, since their numbers depend on it."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from rosesql.errors import InputError
from rosesql.sources.reading_options import ReadingOptions


@dataclass(frozen=True)
class SourceSettings:
    reading: ReadingOptions
    glossary: str | Path | None = None
    """The one that was named, in place of the source's own."""

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        reading = {name: value for name, value in saved.items() if name != "glossary"}
        if unknown := reading.keys() - {field.name for field in fields(ReadingOptions)}:
            raise InputError(f"There is no setting {min(unknown)!r}. Remove it, or upgrade.")
        if not isinstance(glossary := saved.get("glossary"), str | None) or "\0" in str(glossary):
            raise InputError("The setting 'glossary' must be a path.")
        return cls(ReadingOptions(**reading), glossary)

    def to_dict(self) -> dict[str, Any]:
        """Only what was given, by the names that `connect` takes."""
        values = ((field, getattr(self.reading, field.name)) for field in fields(self.reading))
        given = {field.name: value for field, value in values if value != field.default}
        if self.glossary is None:
            return given
        return given | {"glossary": os.path.abspath(os.path.expanduser(self.glossary))}
