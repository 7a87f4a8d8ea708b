"""Reads descriptions, keys, accepted values, dimensions and metrics from dbt's manifest.json."""

import json
import re
from collections.abc import Iterator
from typing import Any

import sqlglot
from sqlglot import exp

from rosesql.catalog.glossary import plain, written
from rosesql.catalog.names import spoken, words
from rosesql.catalog.schema import Catalog
from rosesql.errors import InputError

_Json = dict[str, Any]
_AGGREGATES = {
    "sum": "SUM({})", "count": "COUNT({})", "count_distinct": "COUNT(DISTINCT {})",
    "average": "AVG({})", "min": "MIN({})", "max": "MAX({})",
    "sum_boolean": "SUM(CASE WHEN {} THEN 1 ELSE 0 END)",
}  # fmt: skip
_DIMENSION = re.compile(r"""\{\{\s*Dimension\(\s*['"](\w+)__(\w+)['"]\s*\)\s*\}\}""")


class _UnsupportedError(Exception):
    pass


def lines_from_manifest(text: str, catalog: Catalog) -> list[str]:
    try:
        manifest = _Manifest(json.loads(text), catalog)
        return [*manifest.descriptions(), *manifest.tests(), *manifest.semantics()]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            "This is no dbt manifest. Run dbt parse, and pass target/manifest.json."
        ) from error


class _Manifest:
    def __init__(self, data: _Json, catalog: Catalog) -> None:
        self._dialect = catalog.dialect
        self._nodes: _Json = data["nodes"] | data.get("sources", {})
        self._metrics: list[_Json] = list(data.get("metrics", {}).values())
        self._tables: dict[str, str] = {}
        """By the node's id, for those that this database has."""
        for id, node in self._nodes.items():
            name = node.get("identifier") or node.get("alias") or node["name"]
            table = catalog.table(f"{node.get('schema')}_{name}") or catalog.table(name)
            is_elsewhere = (
                table and table.address and table.address[0].lower() != node["schema"].lower()
            )
            if table and not is_elsewhere and node["resource_type"] != "test":
                self._tables[id] = table.name
        models = (
            (m, m["depends_on"]["nodes"][0]) for m in data.get("semantic_models", {}).values()
        )
        self._models = [(model, self._tables[id]) for model, id in models if id in self._tables]

    def descriptions(self) -> Iterator[str]:
        for id, table in self._tables.items():
            node = self._nodes[id]
            columns = (((table, c["name"]), c) for c in node.get("columns", {}).values())
            for name, each in (((table,), node), *columns):
                if text := plain(each.get("description") or ""):
                    yield f"describe {written(*name)}: {text}"

    def tests(self) -> Iterator[str]:
        for node in (each for each in self._nodes.values() if each.get("test_metadata")):
            kind, given = node["test_metadata"]["name"], node["test_metadata"]["kwargs"]
            # A source's test is attached to nothing. dbt lists the tested node last.
            needed = node["depends_on"]["nodes"]
            own = node.get("attached_node") or next(reversed(needed), "")
            other = next((id for id in needed if id != own), own)
            if (
                own not in self._tables
                or not node.get("column_name")
                or node["config"].get("where")
            ):
                continue
            column = written(self._tables[own], node["column_name"].strip('"`'))
            if kind == "relationships" and other in self._tables:
                target = written(self._tables[other], given["field"].strip('"`'))
                yield f"join {column} = {target}"
            elif kind == "accepted_values" and all(isinstance(v, str) for v in given["values"]):
                yield f"values {column}: {', '.join(exp.convert(v).sql() for v in given['values'])}"

    def semantics(self) -> Iterator[str]:
        owners = self._owners()
        for model, table in self._models:
            for entity in model["entities"]:
                owner, key = owners.get(entity["name"], (table, {}))
                if entity["type"] == "foreign" and owner != table:
                    yield f"join {self._sql(entity, table)} = {self._sql(key, owner)}"
            for each in model["dimensions"]:
                if each["type"] == "categorical" and not (each["expr"] or "_").isidentifier():
                    yield f"dimension {spoken(each['name'])} = {self._sql(each, table)}"
        for metric in self._metrics:
            phrase, label = spoken(metric["name"]), " ".join(words(metric.get("label") or ""))
            try:
                yield f"metric {phrase} = {self._metric(metric)}"
                yield from [f"metric {label} = {metric['name']}"] * (label not in ("", phrase))
            except _UnsupportedError as error:
                yield f"# metric {phrase} =  # Write it yourself: {error}."

    def _owners(self) -> dict[str, tuple[str, _Json]]:
        entities = ((table, e) for model, table in self._models for e in model["entities"])
        return {
            e["name"]: (table, e) for table, e in entities if e["type"] in ("primary", "unique")
        }

    def _metric(self, metric: _Json) -> str:
        given = metric["type_params"]
        if metric["type"] == "simple" and given.get("measure"):
            return self._measure(given["measure"], [metric["filter"], given["measure"]["filter"]])
        inputs = given.get("metrics") or [given.get("numerator"), given.get("denominator")]
        if metric["type"] not in ("ratio", "derived"):
            raise _UnsupportedError(f"it is a {metric['type']} metric")
        changes = ("filter", "offset_window", "offset_to_grain")
        if metric["filter"] or any(each.get(key) for each in inputs for key in changes):
            raise _UnsupportedError("it filters or shifts the metrics that it is built on")
        if metric["type"] == "ratio":
            return " / ".join(each["name"] for each in inputs)
        names = {each["alias"]: each["name"] for each in inputs if each["alias"]}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), given["expr"])

    def _measure(self, wanted: _Json, filters: list[_Json | None]) -> str:
        every = ((m, model, table) for model, table in self._models for m in model["measures"])
        if not (found := next((each for each in every if each[0]["name"] == wanted["name"]), None)):
            raise _UnsupportedError("its table is not in this database")
        measure, model, table = found
        kind, value, level = (
            measure["agg"],
            self._sql(measure, table),
            measure["non_additive_dimension"],
        )
        if kind not in _AGGREGATES or (
            level and (level["window_choice"] != "max" or level["window_groupings"])
        ):
            raise _UnsupportedError("a glossary has no such way to add up")
        keys = [entity for entity in model["entities"] if entity["type"] == "primary"]
        if value == "1" and keys and kind in ("sum", "count"):
            kind, value = "count", self._sql(keys[0], table)
        tests = (w["where_sql_template"] for each in filters if each for w in each["where_filters"])
        if condition := " AND ".join(f"({_DIMENSION.sub(self._dimension, t)})" for t in tests):
            if "{{" in condition:
                raise _UnsupportedError("its filter is on more than dimensions")
            value = f"CASE WHEN {condition} THEN {value} END"
        time = measure["agg_time_dimension"] or (model["defaults"] or {}).get("agg_time_dimension")
        time = level["name"] if level else time
        dates = (f"; by {self._sql(d, table)}" for d in model["dimensions"] if d["name"] == time)
        return _AGGREGATES[kind].format(value) + "".join(dates) + "; balance" * bool(level)

    def _dimension(self, named: re.Match[str]) -> str:
        for model, table in self._models:
            own = (e["name"] for e in model["entities"] if e["type"] != "foreign")
            for each in model["dimensions"] if named[1] in (*own, model["primary_entity"]) else ():
                if each["name"] == named[2]:
                    return self._sql(each, table)
        return named[0]

    def _sql(self, part: _Json, table: str) -> str:
        """With the table before each column. The check reports what does not parse."""
        text = str(part["expr"] or part["name"])
        try:
            tree = sqlglot.parse_one(text, self._dialect)
        except sqlglot.errors.SqlglotError:
            return text
        for column in tree.find_all(exp.Column):
            column.set("table", exp.to_identifier(table))
        return tree.sql(self._dialect, comments=False)
