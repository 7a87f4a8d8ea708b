"""How many turns of an analyst's conversations hold, and how the others fail.

    python benchmarks/analyst.py CASES... [--samples DIR] [--model M] [--cache FILE] [--show]

A case names a `database` under DIR, or a `script` beside CASES or a `setup` that builds one. A turn
holds when the reply is of its `kind` and, for an answer, has the rows of its `sql`, with numbers
equal to two decimals. Extra columns are fine. Order counts only when the query has ORDER BY in
capitals. With `subset`, extra rows are fine too. `mentions` are words that the reply must contain.
"""

import argparse
import json
import sqlite3
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from statistics import median

import rosesql
from rosesql.database import Database
from rosesql.models import load_model
from rosesql.models.base import Request
from rosesql.models.cache import CachedModel
from rosesql.sources import open_source
from rosesql.turns.settings import Settings

TODAY = date(2025, 3, 30)
MOST_ROWS = 10_000
TIMEOUT = 30.0
# Half of the second decimal, and a little for the error in a sum of floats.
TOLERANCE = 0.005 + 1e-6
OUTCOME_OF_KIND = {
    "clarify": "asked back",
    "unanswerable": "declined",
    "chat": "declined",
    "refused": "declined",
    "error": "errors",
}
HOLDING = ("right without warning", "right with a warning", "rightly asked or declined")
OUTCOMES = (
    *HOLDING,
    "wrong without warning",
    "wrong with a warning",
    *dict.fromkeys(OUTCOME_OF_KIND.values()),
)


@dataclass(frozen=True)
class Played:
    case: str
    turn: dict
    gold: list[tuple]
    reply: rosesql.Reply
    outcome: str


class LazyModel:
    """Loads the model when it is first used."""

    def __init__(self, choice: str | None, cache: Path | None) -> None:
        self._choice, self._cache = choice, cache

    @cached_property
    def _model(self):
        model = load_model(self._choice)
        return CachedModel(model, self._cache) if self._cache else model

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def takes_grammar(self) -> bool:
        return self._model.takes_grammar

    def complete(self, request: Request) -> str:
        return self._model.complete(request)

    def close(self) -> None:
        if "_model" in vars(self):
            self._model.close()


def same_cell(one, other) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) <= TOLERANCE
    return one == other


def among(gold: Sequence[Sequence], rows: Sequence[Sequence], ordered: bool) -> bool:
    """Whether each gold row has a row of its own."""
    left = list(rows)
    for wanted in gold:
        at = next((i for i, row in enumerate(left) if all(map(same_cell, wanted, row))), None)
        if at is None:
            return False
        del left[0 if ordered else at : at + 1]
    return True


def rows_hold(
    gold: Sequence[Sequence], rows: Sequence[Sequence], ordered: bool = False, subset: bool = False
) -> bool:
    """Whether some choice of the reply's columns gives the gold rows."""
    if len(rows) < len(gold) or (len(rows) > len(gold) and not subset):
        return False

    def completes(chosen: list[int]) -> bool:
        # Compares only the columns chosen so far, so a wrong choice is given up early.
        if not among(gold, [[row[i] for i in chosen] for row in rows], ordered):
            return False
        return len(chosen) == len(gold[0]) or any(
            completes([*chosen, i]) for i in range(len(rows[0])) if i not in chosen
        )

    return not gold or completes([])


def outcome_of(turn: dict, gold: list[tuple], reply: rosesql.Reply) -> str:
    said = " ".join([reply.message, *(option.label for option in reply.options)]).lower()
    holds = reply.kind == turn.get("kind", "answer")
    holds = holds and all(words.lower() in said for words in turn.get("mentions", ()))
    if reply.kind != "answer":
        return "rightly asked or declined" if holds else OUTCOME_OF_KIND[reply.kind]
    if holds and "sql" in turn:
        holds = rows_hold(gold, reply.rows, "ORDER BY" in turn["sql"], turn.get("subset", False))
    warning = "with a warning" if reply.confidence == "low" else "without warning"
    return f"{'right' if holds else 'wrong'} {warning}"


def read_cases(file: Path) -> list[dict]:
    """The file's cases, each `script` made a full path."""
    cases = tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    return [c | {"script": file.parent / c["script"]} if "script" in c else c for c in cases]


@contextmanager
def database_of(case: dict, samples: Path) -> Iterator[Path]:
    if "database" in case:
        yield (samples / case["database"]).resolve()
        return
    script = case["setup"] if "setup" in case else case["script"].read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.sqlite")
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
        yield path


def play(case: dict, samples: Path, model, settings: Settings) -> Iterator[Played]:
    """Play one conversation to its end. A question asked back is left unanswered."""
    with ExitStack() as stack:
        path = stack.enter_context(database_of(case, samples))
        truth = stack.enter_context(closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)))
        source = open_source(path, TIMEOUT)
        database = stack.enter_context(Database(source, model, None, settings, MOST_ROWS))
        chat = database.conversation(clarify=True, today=TODAY)
        for turn in case["turns"]:
            gold = truth.execute(turn["sql"]).fetchall() if "sql" in turn else []
            reply = chat.ask(turn["ask"])
            yield Played(case["name"], turn, gold, reply, outcome_of(turn, gold, reply))


def describe(played: Played) -> str:
    reply = played.reply
    return (
        f"[{played.outcome}] {played.case}: {played.turn['ask']}\n"
        f"  message: {reply.message}\n"
        f"  sql: {reply.sql}\n"
        f"  rows ({len(reply.rows)}): {reply.rows[:3]}\n"
        f"  gold: {played.turn.get('sql') or played.turn.get('kind')}\n"
        f"  gold rows ({len(played.gold)}): {played.gold[:3]}"
    )


def play_all(
    cases: Iterable[dict], samples: Path, model, settings: Settings, show: bool = False
) -> Counter[str]:
    """The number of turns with each outcome. `show` prints those that fail, as they come."""
    counts, seconds = Counter[str](), []
    for case in cases:
        for played in play(case, samples, model, settings):
            counts[played.outcome] += 1
            seconds.append(played.reply.seconds)
            if show and played.outcome not in HOLDING:
                print(describe(played), flush=True)
    if seconds:
        times = f"median {median(seconds):.1f} s, longest {max(seconds):.0f} s"
        print(f"{sum(seconds):.0f} s in all, {times}", file=sys.stderr)
    return counts


def summary(counts: Counter[str]) -> str:
    total = counts.total()
    rows = {"hold": sum(counts[name] for name in HOLDING)} | {n: counts[n] for n in OUTCOMES}
    shares = (f"{name} {count} ({count / (total or 1):.1%})" for name, count in rows.items())
    return f"{total} turns: {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--samples", type=Path, default=Path(), help="the databases' folder")
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--without", action="append", default=[], help="a part to switch off")
    parser.add_argument("--every", type=int, default=1, help="play only every Nth conversation")
    parser.add_argument("--reworded", type=Path, help="other questions, by the name of their case")
    parser.add_argument("--show", action="store_true", help="print each turn that fails")
    options = parser.parse_args()
    cases = [case for file in options.cases for case in read_cases(file)][:: options.every]
    if options.reworded:
        wordings = json.loads(options.reworded.read_bytes())
        for case in cases:
            for turn, words in zip(case["turns"], wordings[case["name"]], strict=True):
                turn["ask"] = words
    settings = Settings(without=frozenset(options.without))
    with closing(LazyModel(options.model, options.cache)) as model:
        print(summary(play_all(cases, options.samples, model, settings, options.show)))


if __name__ == "__main__":
    main()
