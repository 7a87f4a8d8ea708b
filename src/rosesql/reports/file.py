"""A report as TOML text."""

import json
import re
import textwrap
import tomllib
from dataclasses import dataclass
from typing import Any

import msgspec

from rosesql.catalog.schema import Holds
from rosesql.errors import InputError, StateError
from rosesql.indexing.glossary_places import is_same_place
from rosesql.live.settings import SourceSettings
from rosesql.reports.fitting import Columns
from rosesql.reports.terms import Terms
from rosesql.state.describe import describe
from rosesql.state.query import Expression, Query
from rosesql.state.roles import RoleState, from_json, state_of_sql, to_json

FORMAT_VERSION = 2

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


@dataclass(frozen=True)
class Report:
    question: str
    database: str | None
    parameters: dict[str, Any]
    columns: Columns
    query: Query
    source: dict[str, Any]
    """The reading options and the glossary that it was opened with."""
    warnings: tuple[str, ...]
    terms: Terms
    included: tuple[str, ...] = ()
    """The glossary's exclusions that were lifted."""

    def settings_for(self, location: str | None) -> dict[str, Any]:
        """Other data is read in the same way, but has a glossary of its own."""
        is_same = self.is_from(location or self.database)
        return {name: v for name, v in self.source.items() if is_same or name != "glossary"}

    def is_from(self, location: str | None) -> bool:
        return bool(self.database and location and is_same_place(location, self.database))


class _State(msgspec.Struct, forbid_unknown_fields=True):
    json: str
    terms: str = "{}"


class _File(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    columns: dict[str, dict[str, Holds]]
    state: _State
    question: str = ""
    database: str | None = None
    warnings: tuple[str, ...] = ()
    included: tuple[str, ...] = ()
    source: dict[str, str | int | bool] = {}
    parameters: dict[str, Any] = {}


def as_toml(report: Report) -> str:
    reading = "".join(c if c.isprintable() else " " for c in describe(report.query))
    head: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "question": report.question,
        "database": report.database,
    }
    bare = RoleState(state_of_sql(report.query).version, report.query)
    # With no apostrophe in it, nothing can end the literal string.
    state = json.dumps(to_json(bare), indent=1).replace("'", r"\u0027").replace("\x7f", r"\u007f")
    lines = [
        *(f"# {line}" for line in textwrap.wrap(reading, 98)),
        *_pairs(head | {"warnings": report.warnings or None}),
        *_pairs({"included": report.included or None}),
        *(["\n[source]", *_pairs(report.source)] if report.source else []),
        "\n[parameters]",
        *_pairs(report.parameters),
        "\n# The rest is for rosesql: the columns that must still fit, and the query.",
    ]
    for table, columns in report.columns.items():
        lines += [f"[columns.{_key(table)}]", *_pairs(dict(columns)), ""]
    lines += [] if report.columns else ["[columns]"]
    terms = {"terms": msgspec.json.encode(report.terms).decode() if report.terms else None}
    return "\n".join([*lines, "[state]", *_pairs(terms), f"json = '''\n{state}\n'''\n"])


def from_toml(data: bytes, name: object) -> Report:
    try:
        content = tomllib.loads(data.decode("utf-8-sig"))
        if isinstance(version := content.get("version"), int) and version > FORMAT_VERSION:
            raise InputError(f"{name} was written by a newer rosesql. Upgrade rosesql.")
        file = msgspec.convert(content, _File)
        query = from_json(json.loads(file.state.json)).query
        terms = msgspec.json.decode(file.state.terms, type=dict[str, Expression])
        source = SourceSettings.from_dict(file.source).to_dict()
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, msgspec.MsgspecError, RecursionError, StateError) as error:
        reason = textwrap.shorten(str(error), 200)
        raise InputError(f"{name} is not a report ({reason}). Mend it, or save it anew.") from error
    facts = (source, file.warnings, terms, file.included)
    return Report(file.question, file.database, file.parameters, file.columns, query, *facts)


def _pairs(values: dict[str, Any]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in values.items() if value is not None]


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _value(name)


def _value(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
