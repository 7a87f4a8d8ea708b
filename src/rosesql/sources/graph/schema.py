"""A graph's labels and relationships as tables, and where each column's values lie."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table
from rosesql.sources.graph.syntax import name, string
from rosesql.sources.graph.terms import TYPES, Kind, Term

Ask = Callable[[str], list[list[Any]]]

_KINDS = {
    Kind.BOOLEAN: "BOOL",
    Kind.INTEGER: r"U?INT\d+|SERIAL",
    Kind.FLOAT: r"DOUBLE|FLOAT|DECIMAL\(\d+, ?\d+\)",
    Kind.TEXT: "STRING|UUID",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: r"TIMESTAMP(_\w+)?",
}
_SQL_TYPES = {"STRING": "TEXT", "INT64": "BIGINT", "BOOL": "BOOLEAN"}


@dataclass(frozen=True)
class Property:
    name: str
    type: str

    def of(self, variable: str, nullable: bool = True) -> Term:
        kinds = (kind for kind, types in _KINDS.items() if re.fullmatch(types, self.type))
        kind = next(kinds, Kind.OTHER)
        needs_cast = self.type not in ("SERIAL", TYPES.get(kind, self.type))
        return Term(f"{variable}.{name(self.name)}", kind, nullable, True, needs_cast)


@dataclass(frozen=True)
class Link:
    """A column that holds the key of another node."""

    name: str
    label: str
    key: Property
    relationship: str = ""
    """What leads there. It is empty for an end of the table's own relationship."""


@dataclass
class Layout:
    label: str
    """Of the nodes or relationships that are the table's rows."""
    columns: dict[str, Property | Link] = field(default_factory=dict)
    """By name in lower case."""
    key: Property | None = None
    ends: tuple[Link, ...] = ()
    comment: str = ""

    def add(self, column: Property | Link) -> None:
        self.columns[column.name.lower()] = column


@dataclass(frozen=True)
class Graph:
    catalog: Catalog
    layouts: dict[str, Layout]
    """By table name in lower case."""


def read_graph(ask: Ask) -> Graph:
    listed = sorted(ask("CALL show_tables() RETURN id, name, type, comment"))
    nodes = {row[1]: _layout(ask, row[1], row[3]) for row in listed if row[2] == "NODE"}
    tables = dict(nodes)
    for _, label, kind, comment in listed:
        if kind == "REL":
            _add_relationship(ask, _layout(ask, label, comment), nodes, tables)
    links = [
        (table, column)
        for table, layout in tables.items()
        for column in layout.columns.values()
        if isinstance(column, Link)
    ]
    for label, layout in nodes.items():
        if _is_private(layout) and layout.key and all(link.label != label for _, link in links):
            del layout.columns[layout.key.name.lower()]
    keys = (ForeignKey(t, (link.name,), link.label, (link.key.name,)) for t, link in links)
    catalog = Catalog(tuple(_table(*item) for item in tables.items()), tuple(keys))
    return Graph(catalog, {table.lower(): layout for table, layout in tables.items()})


def _layout(ask: Ask, label: str, comment: str) -> Layout:
    layout = Layout(label, comment=comment)
    for _, title, type_name, _, last in ask(f"CALL table_info({string(label)}) RETURN *"):
        layout.add(column := Property(title, type_name))
        if last is True:
            layout.key = column
    return layout


def _is_private(layout: Layout) -> bool:
    """Every node needs a key, so rows that have none are given a counter such as `_row`."""
    key = layout.key
    return bool(key and key.type == "SERIAL" and key.name[0] == "_" and len(layout.columns) > 1)


def _add_relationship(
    ask: Ask, whole: Layout, nodes: dict[str, Layout], tables: dict[str, Layout]
) -> None:
    pairs = ask(f"CALL show_connection({string(whole.label)}) RETURN *")
    starts = Counter(pair[0] for pair in pairs)
    for start, end, *_ in pairs:
        keys = [key for label in (start, end) if (key := nodes[label].key)]
        title = whole.label.lower() if whole.label.isupper() else whole.label
        title = f"{title}_{end.lower()}" if starts[start] > 1 else title
        if not whole.columns and _is_to_one(ask, start, whole.label, end):
            title = _free(title, nodes[start].columns)
            nodes[start].add(Link(title, end, keys[1], whole.label))
            continue
        titles = [_end_name(label, key) for label, key in zip((start, end), keys, strict=True)]
        if titles[0] == titles[1]:
            titles = [f"from_{titles[0]}", f"to_{titles[1]}"]
        ends = tuple(
            Link(_free(column, whole.columns), label, key)
            for column, label, key in zip(titles, (start, end), keys, strict=True)
        )
        columns = {link.name.lower(): link for link in ends} | whole.columns
        title = f"{start.lower()}_{title}" if len(starts) > 1 else title
        title = _free(title, [table.lower() for table in tables])
        tables[title] = Layout(whole.label, columns, ends=ends, comment=whole.comment)


def _is_to_one(ask: Ask, start: str, relationship: str, end: str) -> bool:
    """From the data, since the engine does not say which multiplicity was declared."""
    edges = f"MATCH (a:{name(start)})-[:{name(relationship)}]->(:{name(end)})"
    count = ask(f"{edges} RETURN count(*)")[0][0]
    if count > ask(f"MATCH (a:{name(start)}) RETURN count(*)")[0][0]:
        return False
    return bool(count == ask(f"{edges} RETURN count(DISTINCT id(a))")[0][0])


def _end_name(label: str, key: Property) -> str:
    is_prefixed = key.name.lower().startswith(label.lower())
    return (key.name if is_prefixed else f"{label}_{key.name.lstrip('_')}").lower()


def _free(title: str, taken: Collection[str]) -> str:
    return _free(f"{title}_key", taken) if title.lower() in taken else title


def _table(title: str, layout: Layout) -> Table:
    def column(stored: Property | Link) -> Column:
        type_name = (stored if isinstance(stored, Property) else stored.key).type
        nullable = stored != layout.key and stored not in layout.ends
        return Column(title, stored.name, _SQL_TYPES.get(type_name, type_name), nullable=nullable)

    key = tuple(stored.name for stored in layout.columns.values() if stored == layout.key)
    return Table(title, tuple(map(column, layout.columns.values())), key, comment=layout.comment)
