"""How often rosesql asks back or declines, on cases made from the tuning dialogues.

    python benchmarks/asking.py DATA/tune/cosql_train_part.json DATA/databases [--model M]

The labels follow from how each case is made. Nobody has checked them one by one.
"""

import argparse
import json
import random
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import rosesql
from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Catalog, Column, Part
from rosesql.errors import StateError
from rosesql.indexing import study
from rosesql.models import load_model
from rosesql.models.cache import CachedModel
from rosesql.sources import open_source
from rosesql.state.lift import lift
from rosesql.state.parsing import close_operator_gaps
from rosesql.state.query import Field, Source
from rosesql.state.tree import find

# What the data has in place of a question that was lost. The dialogue ends there.
PLACEHOLDERS = ("I AM GPT", "I have left the chat")
LARGEST_COPIED = 2_000_000
TWINS = ("official", "estimated")


def columns_used(sql: str, catalog: Catalog) -> list[Column]:
    try:
        query = lift(close_operator_gaps(sql, "sqlite"), catalog)
    except StateError:
        return []
    tables = {source.name: source.table for source in find(Source, query, nested=True)}
    fields = dict.fromkeys(f for f in find(Field, query, nested=True) if tables.get(f.source))
    columns = (catalog[tables[f.source]].column(f.column) for f in fields)
    return [column for column in columns if column and column.part is not Part.KEY]


def is_named(column: Column, question: str) -> bool:
    own = set(own_words(column))
    return bool(own) and own <= {singular(word) for word in words(question)}


def openings(dialogues: list[dict], databases: Path) -> Iterator[tuple[Path, str, list[Column]]]:
    """Each first question, with the columns of its gold query other than keys."""
    catalogs: dict[Path, Catalog] = {}
    for dialogue in dialogues:
        path, turn = path_of(dialogue, databases), dialogue["interaction"][0]
        skipped = any(mark in turn["utterance"] for mark in (" | ", *PLACEHOLDERS))
        if skipped or path.stat().st_size > LARGEST_COPIED:
            continue
        if path not in catalogs:
            with closing(open_source(path, 30)) as source:
                catalogs[path] = study(source).catalog
        yield path, turn["utterance"], columns_used(turn["query"], catalogs[path])


def path_of(dialogue: dict, databases: Path) -> Path:
    return databases / dialogue["database_id"] / f"{dialogue['database_id']}.sqlite"


def dropping(column: Column) -> str:
    return f'ALTER TABLE "{column.table}" DROP COLUMN "{column.name}"'


def twinning(column: Column) -> str:
    """The twin holds the next row's values, so that the two give different results."""
    table, (one, other) = f'"{column.table}"', (f'"{twin}_{column.name}"' for twin in TWINS)
    return f"""
        ALTER TABLE {table} RENAME COLUMN "{column.name}" TO {one};
        ALTER TABLE {table} ADD COLUMN {other} {column.type};
        UPDATE {table} SET {other} =
            (SELECT {one} FROM {table} AS later WHERE later.rowid > {table}.rowid LIMIT 1)"""


def kind_after(script: str, path: Path, question: str, model) -> str | None:
    """The kind of reply on a changed copy. None where SQLite refuses the change."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, path.name))
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.executescript(script)
        except sqlite3.Error:
            return None
        with rosesql.connect(copy, model) as database:
            return database.conversation().ask(question).kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--dialogues", type=int, default=150, help="how many to play unchanged")
    parser.add_argument("--sample", type=int, default=150, help="how many columns to drop")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    model = load_model(options.model)
    model = CachedModel(model, options.cache) if options.cache else model
    chance = random.Random(options.seed)
    dialogues = [each for each in json.loads(options.file.read_bytes()) if each["interaction"]]
    chance.shuffle(dialogues)
    sorts = ("answerable", "found unclear", "dropped, named", "dropped, not named", "twinned")
    kinds = {sort: Counter[str]() for sort in sorts}

    for dialogue in dialogues[: options.dialogues]:
        with rosesql.connect(path_of(dialogue, options.databases), model) as database:
            chat = database.conversation()
            for number, turn in enumerate(dialogue["interaction"]):
                question = turn["utterance"]
                if any(mark in question for mark in PLACEHOLDERS):
                    break
                kinds["answerable"][chat.ask(question).kind] += 1
                if number == 0 and " | " in question:
                    reply = database.conversation().ask(question.partition(" | ")[0])
                    kinds["found unclear"][reply.kind] += 1

    for path, question, columns in openings(dialogues, options.databases):
        if kinds["dropped, named"].total() + kinds["dropped, not named"].total() >= options.sample:
            break
        if not columns:
            continue
        column = chance.choice(columns)
        named = is_named(column, question)
        if kind := kind_after(dropping(column), path, question, model):
            kinds["dropped, named" if named else "dropped, not named"][kind] += 1
        if named and (kind := kind_after(twinning(column), path, question, model)):
            kinds["twinned"][kind] += 1

    for sort, counts in kinds.items():
        shares = (f"{kind} {n} ({n / counts.total():.1%})" for kind, n in counts.most_common())
        print(f"{sort}, {counts.total()} turns: {', '.join(shares)}")


if __name__ == "__main__":
    main()
