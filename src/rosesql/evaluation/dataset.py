"""Reads the official SParC and CoSQL files."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import msgspec

from rosesql.errors import InputError


class Exchange(msgspec.Struct, frozen=True):
    utterance: str
    query: str


class _Entry(msgspec.Struct):
    database_id: str
    interaction: list[Exchange]


@dataclass(frozen=True)
class Dialogue:
    position: int
    database: Path
    turns: tuple[Exchange, ...]


def read_dialogues(file: Path, databases: Path, sample: int | None, seed: int) -> list[Dialogue]:
    dialogues = [
        Dialogue(position, databases / name / f"{name}.sqlite", tuple(entry.interaction))
        for position, entry in enumerate(_read_entries(file))
        for name in [entry.database_id]
        if entry.interaction
    ]
    if not dialogues:
        raise InputError(f"{file} holds no dialogue. Pass a SParC or CoSQL file.")
    if sample is not None and sample < len(dialogues):
        dialogues = sorted(random.Random(seed).sample(dialogues, sample), key=lambda d: d.position)
    for dialogue in dialogues:
        if not dialogue.database.is_file():
            raise InputError(
                f"Dialogue {dialogue.position} needs {dialogue.database}, which is missing. "
                "--databases must hold <id>/<id>.sqlite."
            )
    return dialogues


def _read_entries(file: Path) -> list[_Entry]:
    try:
        # Given bytes, json finds out the encoding and skips a byte order mark.
        return msgspec.convert(json.loads(file.read_bytes()), list[_Entry])
    except OSError as error:
        raise InputError(f"Cannot read {file} ({error.strerror}). Check the path.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"{file} is not in the SParC or CoSQL format ({error}). It must be a UTF-8 JSON list of "
            "objects with database_id and interaction."
        ) from error
