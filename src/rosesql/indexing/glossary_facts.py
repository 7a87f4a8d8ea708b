"""Lets a glossary overrule what the profile inferred about a column or a table."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rosesql.catalog.profile import (
    DATE_PATTERNS,
    DIGIT_PATTERNS,
    NUMBERED_DATES,
    TICKS_A_SECOND,
    Clock,
    Form,
    Plain,
    Profile,
    Unit,
)
from rosesql.catalog.schema import Column, Holds, Table
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.indexing.profiling import with_profiles
from rosesql.indexing.profiling.codes import listed_codes
from rosesql.indexing.profiling.dates import in_order
from rosesql.sources.base import Source

_NUMBERS = {"decimal point": ".", "decimal comma": ","}
_MARKERS = {"deleted": "deleted_marker", "current": "current_marker", "snapshot": "snapshot"}


def overruled(knowledge: Knowledge, facts: Mapping[Subject, str], source: Source) -> Knowledge:
    def profile(column: Column) -> Profile:
        text = facts.get((column.table, column.name)) or facts.get(
            column.profile.origin or ("", "")
        )
        return with_column_facts(column, text) if text else column.profile

    def changed(table: Table) -> Table:
        if table.is_view or table.name in named:
            table = with_profiles(table, {column: profile(column) for column in table.askable})
        return with_table_facts(table, facts.get((table.name, None), ""))

    if not (named := {table for table, _ in facts}):
        return knowledge
    catalog = replace(knowledge.catalog, tables=tuple(map(changed, knowledge.catalog.tables)))
    return replace(knowledge.with_catalog(catalog, source), glossary=knowledge.glossary)


def with_column_facts(column: Column, text: str) -> Profile:
    profile = column.profile
    for fact in filter(None, map(str.strip, text.split(";"))):
        profile = Profile() if fact == "plain" else replace(profile, **_read(fact, profile, column))
    return replace(
        profile, inside=column.profile.inside, reasons=("the glossary says so",), undecided=()
    )


def with_table_facts(table: Table, text: str) -> Table:
    for fact in filter(None, map(str.strip, text.split(";"))):
        kind, _, name = fact.partition(" by ")
        column = table.column(name.strip('"'))
        if fact != "plain" and not (kind in _MARKERS and column):
            raise InputError(
                f"{fact!r} cannot be said of {table.name}. Write plain, or deleted by, current by "
                "or snapshot by and one of its columns."
            )
        changes: dict[str, Any] = (
            {_MARKERS[kind]: column.name} if column else dict.fromkeys(_MARKERS.values())
        )
        table = replace(table, **changes)
    return table


def _read(fact: str, profile: Profile, column: Column) -> dict[str, Any]:
    first, _, rest = fact.partition(" ")
    if fact in NUMBERED_DATES:
        return {
            "form": Form(fact),
            "pattern": "",
            "clock": Clock.UTC if fact in TICKS_A_SECOND else Clock.NONE,
        }
    if fact in (*DIGIT_PATTERNS, *DATE_PATTERNS):
        return {
            "form": Form.DATE_DIGITS if fact in DIGIT_PATTERNS else Form.DATE_TEXT,
            "pattern": fact,
        }
    if fact in ("day first", "month first"):
        known = profile.pattern if profile.form is Form.DATE_TEXT else "%d/%m/%Y"
        return {"form": Form.DATE_TEXT, "pattern": in_order(known, fact)}
    if fact in _NUMBERS:
        signs = profile.pattern[1:] if profile.form is Form.NUMBER_TEXT else ""
        return {"form": Form.NUMBER_TEXT, "pattern": _NUMBERS[fact] + signs}
    if fact == "whole units":
        return {"unit": None}
    if fact in tuple(Unit):
        return {"unit": Unit(fact)}
    if fact in (Clock.UTC, Clock.LOCAL):
        return {"clock": Clock(fact)}
    if codes := listed_codes(fact):
        return {"codes": codes}
    if first in ("missing", "true", "false") and rest:
        values = tuple(_stored(value.strip().strip("'"), column) for value in rest.split(","))
        return {first: values} | ({} if first == "missing" else {"form": Form.FLAG})
    raise InputError(
        f"{fact!r} is no stored form. Write one such as unix seconds, day first, %Y%m%d, cents, "
        "decimal comma, local time, missing -1, true Y, 1=open, or plain."
    )


def _stored(text: str, column: Column) -> Plain:
    return int(text) if column.holds is Holds.NUMBER and re.fullmatch("-?[0-9]+", text) else text
