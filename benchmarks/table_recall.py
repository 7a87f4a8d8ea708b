"""How many of the tables that BEAVER's questions need reach the prompt.

python benchmarks/table_recall.py BEAVER_FOLDER [--tuning]

Every third question is kept for tuning, and the others are reported. BEAVER has no rows, so no
value is linked and only declared keys are known. No model is loaded.
"""

import json
import sqlite3
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from datetime import date
from pathlib import Path
from statistics import mean

from rosesql.indexing import study
from rosesql.linking import Linker
from rosesql.reading.schema_text import SchemaText
from rosesql.short_sql.handles import Handles
from rosesql.sources import open_source
from rosesql.turns.context import Context

SETS = {"dev_dw.json": "warehouse", "dev_nw.json": "applications"}


def own_name(qualified: str) -> str:
    return qualified.rpartition("#sep#")[2]


def create(path: Path, tables: list[dict]) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("BEGIN")
        for table in tables:
            columns = zip(table["column_names_original"], table["column_types"], strict=True)
            parts = [f'"{name}" {kind.split()[0].partition("(")[0]}' for name, kind in columns]
            if key := table.get("primary_key"):
                parts.append(f"PRIMARY KEY ({', '.join(map(json.dumps, key))})")
            parts += (
                f'FOREIGN KEY ("{key["column_name"]}") REFERENCES '
                f'"{own_name(key["referenced_table_name"])}" ("{key["referenced_column_name"]}")'
                for key in table.get("foreign_key", ())
            )
            connection.execute(
                f'CREATE TABLE "{table["table_name_original"]}" ({", ".join(parts)})'
            )
        connection.commit()


def measure(path: Path, questions: list[dict]) -> list[tuple[float, int, int]]:
    """For each question: the recall, the tables in the prompt, and those in the database."""
    with closing(open_source(path, 30)) as source:
        knowledge = study(source)
        linker, handles, found = Linker(knowledge), Handles(knowledge.catalog), []
        schema = SchemaText(knowledge, handles)
        for question in questions:
            links = linker.link(question["question"], date.today())
            lines = schema.text(schema.shown(Context(links, knowledge, date.today()))).splitlines()
            shown = {handles.find_table(line.partition("(")[0]).name.lower() for line in lines}
            gold = {own_name(table).lower() for table in question["gold_tables"]}
            found.append((len(gold & shown) / len(gold), len(shown), len(knowledge.catalog.tables)))
    return found


def main(folder: str, *flags: str) -> None:
    schemas = defaultdict(list)
    for table in json.loads(Path(folder, "dev_tables.json").read_text()).values():
        schemas[table["db_id"]].append(table)
    for file, title in SETS.items():
        questions, found = defaultdict(list), []
        for number, question in enumerate(json.loads(Path(folder, file).read_text())):
            if (number % 3 == 0) == ("--tuning" in flags):
                questions[question["db_id"]].append(question)
        with tempfile.TemporaryDirectory() as scratch:
            for name, asked in questions.items():
                create(Path(scratch, name), schemas[name])
                found += measure(Path(scratch, name), asked)
        recalls, shown, sizes = zip(*found, strict=True)
        print(
            f"{title}: {len(found)} questions, recall {mean(recalls):.1%}, "
            f"all gold tables for {recalls.count(1) / len(found):.1%}, "
            f"{mean(shown):.1f} of {mean(sizes):.0f} tables in the prompt"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
