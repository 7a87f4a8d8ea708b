"""The most that the server takes. docs/api.md states each of these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2**20
    upload_bytes: int = 200 * 2**20
    """Of one file, and of a data set's files together."""
    uploads: int = 20
    """Data sets, for each owner."""
    files: int = 100
    """In one data set."""
    queue: int = 32
    """An owner's pieces of work, running or waiting."""
    questions_at_once: int = 8
    other_work_at_once: int = 4
