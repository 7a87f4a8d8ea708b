"""The results file: JSON Lines, a line a turn, written a whole dialogue at a time."""

import os
import threading
from pathlib import Path

import msgspec

from rosesql.errors import InputError
from rosesql.evaluation.dataset import Dialogue


class Outcome(msgspec.Struct, frozen=True):
    dialogue: int
    turn: int
    kind: str
    sql: str | None
    correct: bool
    seconds: float
    question: str
    run: str
    """The model, method and options, so that two runs are never mixed in one file."""
    timed: bool = False
    """Whether `seconds` is what a user would wait: no cache, and no other turn at once."""
    confidence: str | None = None


# Not strict, since a data frame writes whole numbers back as 1.0.
_DECODER = msgspec.json.Decoder(Outcome, strict=False)


class ResultsFile:
    def __init__(self, path: Path, run: str, dialogues: list[Dialogue]) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            self._outcomes = {(o.dialogue, o.turn): o for o in self._read()}
            self._check_same_run(run, dialogues)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._save()
        except OSError as error:
            raise InputError(f"Cannot use {path} ({error.strerror}). Change --out.") from error

    def of(self, dialogue: Dialogue) -> list[Outcome]:
        """A finished dialogue's outcomes. One that stopped part-way has none, and starts again."""
        keys = [(dialogue.position, turn) for turn in range(len(dialogue.turns))]
        outcomes = [self._outcomes[key] for key in keys if key in self._outcomes]
        return outcomes if len(outcomes) == len(keys) else []

    def add(self, outcomes: list[Outcome]) -> None:
        with self._lock:
            self._outcomes |= {(o.dialogue, o.turn): o for o in outcomes}
            self._save()

    def _read(self) -> list[Outcome]:
        if not self._path.exists():
            return []
        lines = self._path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
        outcomes = []
        for number, line in enumerate(lines, 1):
            try:
                outcomes += [_DECODER.decode(line)] if line.strip() else []
            except (msgspec.MsgspecError, UnicodeDecodeError) as error:
                torn = not line.endswith(b"\n") and line.startswith(b"{") and bool(outcomes)
                if not torn:
                    raise InputError(
                        f"Line {number} of {self._path} is not a result of rosesql eval ({error}). "
                        "Choose another --out."
                    ) from error
        return outcomes

    def _check_same_run(self, run: str, dialogues: list[Dialogue]) -> None:
        questions = {(d.position, n): t.utterance for d in dialogues for n, t in enumerate(d.turns)}
        for key, outcome in self._outcomes.items():
            if outcome.run != run or questions.get(key, outcome.question) != outcome.question:
                raise InputError(
                    f"{self._path} holds another run ({outcome.run}) or other questions. "
                    "Choose another --out, or delete it."
                )

    def _save(self) -> None:
        ordered = [outcome for _, outcome in sorted(self._outcomes.items())]
        partial = self._path.with_name(f"{self._path.name}.partial")
        partial.write_bytes(msgspec.json.Encoder().encode_lines(ordered))
        os.replace(partial, self._path)
