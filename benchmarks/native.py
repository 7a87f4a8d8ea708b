"""How many gold queries give SQLite's rows on MongoDB or Ladybug, once lifted and compiled.

Usage: python benchmarks/native.py {mongodb,ladybug} FILE DATABASES [--count N] [--skip N]

The databases are drawn in one seeded order, so `--skip 10` shares none with the first ten.
It exits with 1 if any query differs or fails.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from contextlib import closing
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from open_results import ALL_ROWS, Referee

from rosesql.errors import InexpressibleError, RoseSQLError
from rosesql.evaluation.dataset import read_dialogues
from rosesql.sources import open_source
from rosesql.sources.base import Source
from rosesql.state.parsing import close_operator_gaps

LOADERS = {"mongodb": "mongo_data", "ladybug": "graph_data"}
SAME, OPEN = "same rows", "other rows that the SQL allows"
DECLINED, DIFFERENT, FAILED = "declined", "silently different", "error"
INVALID = "not run by SQLite either"
TIMEOUT = 60


def gold_queries(file: Path, databases: Path) -> dict[Path, list[str]]:
    queries = defaultdict(set)
    for dialogue in read_dialogues(file, databases, None, 0):
        queries[dialogue.database].update(" ".join(t.query.split()) for t in dialogue.turns)
    return {database: sorted(queries[database]) for database in sorted(queries)}


def outcome(gold: str, referee: Referee, target: Source) -> tuple[str, str]:
    try:
        sql = close_operator_gaps(gold, "sqlite")
        expected = referee.source.run(sql, ALL_ROWS).rows
    except RoseSQLError as error:
        return INVALID, str(error)
    try:
        actual = target.run(sql, ALL_ROWS).rows
    except InexpressibleError as error:
        return DECLINED, str(error)
    except Exception as error:
        return FAILED, f"{type(error).__name__}: {error}"
    if referee.is_same(sql, expected, actual):
        return SAME, ""
    if referee.is_allowed(sql, actual):
        return OPEN, ""
    return DIFFERENT, f"{len(actual)} rows, {actual[:3]}, for {len(expected)}, {expected[:3]}"


def measure(target: str, database: Path, golds: list[str]) -> list[tuple[str, str]]:
    load, outcomes = import_module(LOADERS[target]).load, []
    with (
        TemporaryDirectory() as folder,
        closing(open_source(load(database, Path(folder)), TIMEOUT)) as native,
        closing(Referee(database)) as referee,
    ):
        for gold in golds:
            kind, reason = outcome(gold, referee, native)
            outcomes.append((kind, reason))
            if kind in (DECLINED, DIFFERENT, FAILED):
                print(f"{kind}: {database.stem}: {gold}\n    {reason}", file=sys.stderr)
    print(f"{database.stem}: {dict(Counter(kind for kind, _ in outcomes))}", flush=True)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=LOADERS)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--count", type=int, default=10, help="how many databases")
    parser.add_argument("--skip", type=int, default=0, help="how many of the draw to pass over")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    queries = gold_queries(options.file, options.databases)
    order = random.Random(options.seed).sample(list(queries), len(queries))
    drawn = order[options.skip : options.skip + options.count]
    if not drawn:
        parser.error(f"there are only {len(order)} databases")
    outcomes = [o for each in drawn for o in measure(options.target, each, queries[each])]
    counts = Counter(kind for kind, _ in outcomes)
    total = len(outcomes) - counts[INVALID]
    print(f"\n{total} distinct gold queries on {len(drawn)} databases", end="")
    print(f", and {counts[INVALID]} {INVALID}")
    for kind in (SAME, OPEN, DECLINED, DIFFERENT, FAILED):
        print(f"{counts[kind]:6} {counts[kind] / total:7.2%}  {kind}")
    for reason, times in Counter(why for kind, why in outcomes if kind == DECLINED).most_common():
        print(f"{times:6} declined: {reason}")
    return int(counts[DIFFERENT] + counts[FAILED] > 0)


if __name__ == "__main__":
    sys.exit(main())
