"""Sorts the wrong turns of an evaluation by the first thing that differs from the gold query.

python benchmarks/failure_causes.py FILE DATABASES RESULTS.jsonl
"""

import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from asking import PLACEHOLDERS, path_of

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.sources import open_source
from rosesql.state.lift import lift
from rosesql.state.parsing import close_operator_gaps
from rosesql.state.query import Aggregate, Block, Field, Source, Star, Value
from rosesql.state.tree import find, first_block


def aspects(sql: str, catalog: Catalog) -> dict[str, object]:
    query = lift(close_operator_gaps(sql, "sqlite"), catalog)
    block = first_block(query)
    shown = [field.column for field in find(Field, block.shown)]
    shown += [figure.function for figure in find(Aggregate, block.shown)]
    values = {str(node.value).lower() for node in find(Value, query, nested=True)}
    return {
        "shows other columns": (sorted(shown), bool(find(Star, block.shown))),
        "has other conditions": values - {"none"},
        "uses other tables": {source.table for source in find(Source, query, nested=True)},
        "ranks or groups otherwise": [
            (len(each.groups), each.limit, [o.descending for o in each.order])
            for each in find(Block, query)
        ],
    }


def cause(turn: dict, outcome: dict, catalog: Catalog) -> str:
    if outcome["kind"] != "answer":
        return "declined, or taken for small talk"
    try:
        gold, ours = aspects(turn["query"], catalog), aspects(outcome["sql"], catalog)
    except StateError:
        return "other"
    return next((name for name in gold if gold[name] != ours[name]), "other")


def main(file: Path, databases: Path, results: Path) -> None:
    dialogues, causes, spoilt = json.loads(file.read_bytes()), Counter[str](), set[int]()
    for outcome in map(json.loads, results.read_text().splitlines()):
        dialogue = dialogues[outcome["dialogue"]]
        turn = dialogue["interaction"][outcome["turn"]]
        if outcome["correct"]:
            continue
        if any(mark in turn["utterance"] for mark in PLACEHOLDERS):
            causes["the data has a placeholder for the question"] += 1
        elif outcome["dialogue"] in spoilt:
            causes["comes after a wrong turn"] += 1
        else:
            with closing(open_source(path_of(dialogue, databases), 30)) as source:
                causes[cause(turn, outcome, source.catalog())] += 1
        spoilt.add(outcome["dialogue"])
    for name, count in causes.most_common():
        print(count, name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
