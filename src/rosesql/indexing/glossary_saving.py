"""Adds to the glossary's file what was settled in a conversation."""

import os
from calendar import month_name
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from rosesql.atomic_file import replacing
from rosesql.catalog.glossary import Stored, Term, parse_glossary, written
from rosesql.catalog.names import fold
from rosesql.catalog.schema import Catalog
from rosesql.errors import InputError
from rosesql.home import home
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.indexing.glossary_file import located, read_glossary
from rosesql.state.query import Aggregate, Expression, Field, Formula, Node, Ratio, Star
from rosesql.state.render import render_expression
from rosesql.state.tree import rewrite


def save_metric(phrase: str, figure: Expression, knowledge: Knowledge) -> Path:
    catalog = knowledge.catalog
    line = f"metric {phrase} = {render_expression(_as_sql(figure, catalog), catalog.dialect)}"
    path = _add([line], knowledge, phrase)
    knowledge.glossary.metrics[phrase] = figure
    return path


def save_forms(forms: Mapping[Subject, str], fiscal_start: int, knowledge: Knowledge) -> Path:
    """A glossary cannot name a field inside JSON."""
    lines = [
        f"stored {written(table, column.name)}: {forms[table, column.name]}"
        for table in sorted({table for table, _ in forms})
        for column in knowledge.catalog[table].columns
        if (table, column.name) in forms
    ]
    is_new = fiscal_start and not knowledge.glossary.fiscal_start
    return _add([*lines, f"fiscal {month_name[fiscal_start]}"] if is_new else lines, knowledge)


def _add(lines: list[str], knowledge: Knowledge, phrase: str = "") -> Path:
    if not (path := knowledge.glossary.path) or not lines:
        raise InputError("This database has no glossary. Connect with one, and try again.")
    with FileLock(home() / "glossary.lock"):
        text = read_glossary(path) if os.path.lexists(path) else "format 1\n"
        for number, entry in parse_glossary(text)[0].items():
            if isinstance(entry, Term) and fold(entry.phrase) == fold(phrase):
                raise InputError(f"{path}:{number} defines {phrase} already. Change it there.")
        text = "\n".join([text.rstrip(), *lines, ""])
        entries, mistakes = parse_glossary(text)
        if mistakes:
            raise InputError(f"Nothing was saved. {located(path, mistakes[0])}")
        stored = [entry.subject for entry in entries.values() if isinstance(entry, Stored)]
        if len(set(stored)) < len(stored):
            raise InputError(f"{path} gives that form already. Change it there.")
        _write(path.resolve(), text)
    return path


def _as_sql(figure: Expression, catalog: Catalog) -> Expression:
    def plain(node: Node) -> Node:
        match node:
            case Ratio(numerator, denominator):
                return Formula(
                    "CAST(_1 AS DOUBLE) / NULLIF(_2, 0)", (numerator, denominator), "postgres"
                )
            case Aggregate("count", Star(str(table))):
                key = catalog[table].identity
                name = (key or catalog[table].columns)[0].name
                return Aggregate("count", Field(table, name), distinct=len(key) == 1)
        return node

    return rewrite(figure, plain)


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Check its rights.") from error
