"""Plays dialogues to a system, with its own history or the gold one, and scores each turn."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from rosesql.evaluation.dataset import Dialogue
from rosesql.evaluation.results import Outcome, ResultsFile
from rosesql.evaluation.verdict import is_correct
from rosesql.sources import open_source


class Said(NamedTuple):
    kind: str
    sql: str | None
    confidence: str | None = None


Ask = Callable[[str], Said]
Method = Callable[[Path], AbstractContextManager[Callable[..., Ask]]]
"""Opens a database, and gives a way to start conversations with it, after any gold turns."""
Progress = Callable[[str, int, int], AbstractContextManager[Callable[[int], object]]]
"""Takes the run's label, its turns and those finished before, and gives a way to report more."""

SCORING_TIMEOUT = 60.0


def evaluate(
    dialogues: list[Dialogue],
    method: Method,
    out: Path,
    run: str,
    jobs: int = 1,
    progress: Progress = lambda *_: nullcontext(lambda turns: None),
    cached: bool = False,
    gold_history: bool = False,
) -> list[Outcome]:
    """Play the dialogues that `out` lacks, and return the outcomes of all."""
    results = ResultsFile(out, run, dialogues)
    # One database after another, so that its prompt is read once.
    waiting: dict[Path, list[Dialogue]] = defaultdict(list)
    for dialogue in dialogues:
        if not results.of(dialogue):
            waiting[dialogue.database].append(dialogue)
    stopping = threading.Event()
    timed = jobs == 1 and not cached

    def play(database: Path) -> None:
        with method(database) as start, closing(open_source(database, SCORING_TIMEOUT)) as judge:
            for dialogue in waiting[database]:
                ask, outcomes = start(), []
                for number, turn in enumerate(dialogue.turns):
                    if stopping.is_set():
                        return
                    ask = start(dialogue.turns[:number]) if gold_history else ask
                    began = time.perf_counter()
                    kind, sql, confidence = ask(turn.utterance)
                    seconds = round(time.perf_counter() - began, 3)
                    correct = is_correct(judge, turn, kind, sql)
                    scored = (dialogue.position, number, kind, sql, correct, seconds)
                    outcomes.append(Outcome(*scored, turn.utterance, run, timed, confidence))
                    advance(1)
                results.add(outcomes)

    turns = sum(len(dialogue.turns) for dialogue in dialogues)
    finished = sum(len(results.of(dialogue)) for dialogue in dialogues)
    with progress(run, turns, finished) as advance:
        _spread(play, sorted(waiting, key=lambda database: -len(waiting[database])), jobs, stopping)
    return [outcome for dialogue in dialogues for outcome in results.of(dialogue)]


def _spread(
    play: Callable[[Path], None], databases: list[Path], jobs: int, stopping: threading.Event
) -> None:
    if jobs == 1:
        # In this thread, so that Ctrl-C cancels the model's request at once.
        for database in databases:
            play(database)
        return
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for played in as_completed([pool.submit(play, database) for database in databases]):
                played.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
