"""How many gold queries give the same rows after SQL -> state -> JSON -> state -> SQL.

Usage: python benchmarks/round_trip.py FILE DATABASES
"""

import json
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from rosesql.errors import RoseSQLError
from rosesql.evaluation.dataset import read_dialogues
from rosesql.sources import open_source
from rosesql.state.lift import lift
from rosesql.state.parsing import close_operator_gaps
from rosesql.state.roles import from_json, state_of_sql, to_json

ALL_ROWS = 10_000_000


def main(file: Path, databases: Path) -> None:
    queries: dict[Path, Counter[str]] = defaultdict(Counter)
    for dialogue in read_dialogues(file, databases, None, 0):
        queries[dialogue.database].update(turn.query for turn in dialogue.turns)
    runs = same = 0
    for database, golds in queries.items():
        with closing(open_source(database, timeout=60)) as source:
            catalog = source.catalog()
            for gold, times in golds.items():
                try:
                    expected = source.run(close_operator_gaps(gold, "sqlite"), ALL_ROWS).rows
                except RoseSQLError as error:
                    print(f"does not run: {gold}: {error}", file=sys.stderr)
                    continue
                runs += times
                try:
                    text = json.dumps(to_json(state_of_sql(lift(gold, catalog))))
                    sql = source.compile(from_json(json.loads(text)).query, catalog)
                    actual = source.run(sql, ALL_ROWS).rows
                except RoseSQLError as error:
                    print(f"fails: {gold}: {error}", file=sys.stderr)
                    continue
                in_order = list if "order by" in gold.lower() else Counter
                if in_order(map(tuple, expected)) == in_order(map(tuple, actual)):
                    same += times
                else:
                    print(f"differs: {gold}\n     as: {sql}", file=sys.stderr)
    print(f"{same} of {runs} gold queries that run give the same rows ({same / runs:.2%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
