"""Plays dialogues to a system, with its own history, and scores each turn."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing
from pathlib import Path

from rosesql.evaluation.dataset import Dialogue
from rosesql.evaluation.match import execution_match
from rosesql.evaluation.results import Outcome, ResultsFile
from rosesql.sources import open_source

Ask = Callable[[str], tuple[str, str | None]]
"""Takes a question, and gives the kind of reply and its SQL."""
Method = Callable[[Path], AbstractContextManager[Callable[[], Ask]]]
"""Opens a database, and gives a way to start conversations with it."""

SCORING_TIMEOUT = 60.0


def evaluate(
    dialogues: list[Dialogue],
    method: Method,
    out: Path,
    run: str,
    jobs: int = 1,
    on_progress: Callable[[int], None] = lambda turns: None,
) -> list[Outcome]:
    """Play the dialogues that `out` lacks, and return the outcomes of all."""
    results = ResultsFile(out, run, dialogues)
    # One database after another, so that its prompt is read once.
    waiting: dict[Path, list[Dialogue]] = defaultdict(list)
    for dialogue in dialogues:
        if results.of(dialogue):
            on_progress(len(dialogue.turns))
        else:
            waiting[dialogue.database].append(dialogue)
    stopping = threading.Event()

    def play(database: Path) -> None:
        with method(database) as start, closing(open_source(database, SCORING_TIMEOUT)) as judge:
            for dialogue in waiting[database]:
                ask, outcomes = start(), []
                for number, turn in enumerate(dialogue.turns):
                    if stopping.is_set():
                        return
                    began = time.perf_counter()
                    kind, sql = ask(turn.utterance)
                    seconds = round(time.perf_counter() - began, 3)
                    correct = kind == "answer" and execution_match(judge, turn.query, sql)
                    place = (dialogue.position, number)
                    outcomes.append(
                        Outcome(*place, kind, sql, correct, seconds, turn.utterance, run)
                    )
                    on_progress(1)
                results.add(outcomes)

    longest_first = sorted(waiting, key=lambda database: -len(waiting[database]))
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for played in as_completed([pool.submit(play, d) for d in longest_first]):
                played.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return [outcome for dialogue in dialogues for outcome in results.of(dialogue)]
