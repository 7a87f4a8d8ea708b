"""Reads the official SParC, CoSQL and MMSQL files."""

import json
import random
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import msgspec

from rosesql.errors import InputError

QuestionType = Literal["answerable", "ambiguous", "unanswerable", "improper"]


class Exchange(msgspec.Struct, frozen=True):
    utterance: str
    query: str = ""
    type: QuestionType = "answerable"
    alternatives: tuple[str, ...] = ()
    """Other queries whose rows are right too."""


@dataclass(frozen=True)
class Dialogue:
    position: int
    database: Path
    turns: tuple[Exchange, ...]
    typed: bool = False
    """Whether its file also asks for the type of each question, as MMSQL does."""


class _SparcEntry(msgspec.Struct):
    database_id: str
    interaction: list[Exchange]


class _MmsqlTurn(msgspec.Struct):
    isuser: bool
    text: str = ""
    query: str = ""
    type: QuestionType | Literal[""] = ""


class _MmsqlEntry(msgspec.Struct):
    db_name: str
    turns: list[_MmsqlTurn]


def read_dialogues(file: Path, databases: Path, sample: int | None, seed: int) -> list[Dialogue]:
    """`sample` counts dialogues. The same seed always draws the same ones."""
    entries, typed = _read_entries(file)
    dialogues = [
        Dialogue(position, databases / name / f"{name}.sqlite", tuple(entry.interaction), typed)
        for position, entry in enumerate(entries)
        for name in [entry.database_id.strip()]
        if entry.interaction
    ]
    if not dialogues:
        raise InputError(f"{file} holds no dialogue. Pass a SParC, CoSQL or MMSQL file.")
    if sample is not None and sample < len(dialogues):
        dialogues = sorted(random.Random(seed).sample(dialogues, sample), key=lambda d: d.position)
    for dialogue in dialogues:
        _check(dialogue, file)
    return dialogues


def _read_entries(file: Path) -> tuple[list[_SparcEntry], bool]:
    try:
        # Given bytes, json finds out the encoding and skips a byte order mark.
        data = json.loads(file.read_bytes())
        match data:
            case [{"db_name": _} | {"turns": _}, *_]:
                return [_from_mmsql(e) for e in msgspec.convert(data, list[_MmsqlEntry])], True
        entries = msgspec.convert(data, list[_SparcEntry])
    except OSError as error:
        raise InputError(f"Cannot read {file} ({error.strerror}). Check the path.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"{file} is not in the SParC, CoSQL or MMSQL format ({error}). It must be a UTF-8 JSON "
            "list of objects with database_id and interaction, or with db_name and turns."
        ) from error
    return entries, any(turn.type != "answerable" for e in entries for turn in e.interaction)


def _from_mmsql(entry: _MmsqlEntry) -> _SparcEntry:
    """MMSQL lists both speakers, and keeps a question's query in the reply that follows it."""
    exchanges = []
    for turn, reply in zip_longest(entry.turns, entry.turns[1:]):
        if turn.isuser:
            query = reply.query if reply and not reply.isuser else ""
            exchanges.append(Exchange(turn.text, query, turn.type or "answerable"))
    return _SparcEntry(entry.db_name, exchanges)


def _check(dialogue: Dialogue, file: Path) -> None:
    if not dialogue.database.is_file():
        raise InputError(
            f"Dialogue {dialogue.position} needs {dialogue.database}, which is missing. "
            "--databases must hold <id>/<id>.sqlite."
        )
    for number, turn in enumerate(dialogue.turns):
        if turn.type == "answerable" and not turn.query.strip():
            raise InputError(
                f"Turn {number} of dialogue {dialogue.position} in {file} has no gold query. "
                "Add it, or give the turn a type other than answerable."
            )
