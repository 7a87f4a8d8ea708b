"""Makes one table of the sheets or files that hold the same columns for other periods or places.

Each part stays as a view, so a query can still name it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rosesql.sources.duckdb_engine import quote_name, quote_text
from rosesql.sources.files.grid import Workshop, unique_names

_PERIOD = re.compile(
    r"\d+|(?<![a-z])(jan(uary?)?|feb(ruary?)?|mar(ch)?|märz|apr(il)?|ma[yi]|ju[nl][eyi]?|aug(ust)?"
    r"|sep(t|tember)?|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?)(?![a-z])"
)
# Such sheets are compared with the others, or repeat them. They are never added to them.
_NO_PART = re.compile(
    r"(?<![a-z])(budget|actual|plan|forecast|target|estimate|income|expense|revenue|cost|sale|"
    r"purchase|return|refund|asset|liabilitie|summary|total|all|copy|old|new|backup|draft|final|"
    r"template|before|after|in|out|v|ver|version|rev)s?(?![a-z])|\(\d+\)"
)
_VERSION = re.compile(r"(?<![a-z])(v|ver|version|rev|copy|draft)\W?\d|\(\d+\)")
_KEY = re.compile(r"(^|[ _])(id|code|key|no|number)$|[a-z]Id$", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    table: str
    file: Path
    sheet: str
    columns: dict[str, tuple[str, str]]
    """The kind and the unit of each."""
    may_stack: bool = True


def stack_parts(shop: Workshop, parts: Sequence[Part], tables: list[str]) -> None:
    alike = defaultdict(list)
    for part in (part for part in parts if part.may_stack):
        alike[part.file if part.sheet else None, frozenset(part.columns)].append(part)
    for (file, _), group in alike.items():
        for members in _series(group) or (_places(shop, group) if file else []):
            kinds = [{p.columns[name] for p in members} - {("", "")} for name in members[0].columns]
            if all(len(kind) < 2 for kind in kinds):
                _stack(shop, members, file, tables)


def selected(part: Part, columns: Iterable[str]) -> str:
    """A column with no value has no type of its own."""
    cells = (
        f"{quote_name(c) if part.columns[c][0] else 'NULL'} AS {quote_name(c)}" for c in columns
    )
    return ", ".join(cells)


def comment_units(shop: Workshop, table: str, columns: Mapping[str, tuple[str, str]]) -> None:
    for column, (_, unit) in columns.items():
        if unit:
            comment = quote_text(f"In {unit}")
            shop.engine.execute(f"COMMENT ON COLUMN {table}.{quote_name(column)} IS {comment}")


def _stem(part: Part) -> str:
    return _PERIOD.sub("", (part.sheet or part.file.stem).lower()).strip(" _-.")


def _series(group: list[Part]) -> list[list[Part]]:
    """Those whose names differ only in a number or a month."""
    by_stem = defaultdict(list)
    for part in group:
        if not _VERSION.search((part.sheet or part.file.stem).lower()):
            by_stem[_stem(part)].append(part)
    dated = [
        [p for p in same if _PERIOD.search((p.sheet or p.file.stem).lower())]
        for same in by_stem.values()
    ]
    return [same for same in dated if len({p.sheet or p.file.stem for p in same}) == len(same) > 1]


def _places(shop: Workshop, group: list[Part]) -> Iterator[list[Part]]:
    """Sheets of figures under any names, unless they share ids or rows, or one sums the others."""
    members = [part for part in group if not _NO_PART.search(part.sheet.lower())]
    columns = group[0].columns
    figures = [name for name, (kind, _) in columns.items() if kind == "figure"]
    if (
        not (1 < len(members) <= 60 and figures)
        or len({p.columns[figures[-1]] for p in members}) > 1
    ):
        return
    keys = [name for name in list(columns)[:1] if _KEY.search(name)] or columns
    shared = ", ".join(f"{quote_name(name)}::VARCHAR" for name in keys)
    rows = " UNION ALL ".join(
        f"SELECT {at} AS part, ({shared}, 0) AS row, {quote_name(figures[-1])} AS figure "
        f"FROM kept.{quote_name(part.table)}"
        for at, part in enumerate(members)
    )
    facts = shop.engine.execute(
        "SELECT avg(is_shared::INTEGER), coalesce(sum(figure), 0)::DOUBLE FROM (SELECT *, "
        f"count(DISTINCT part) OVER (PARTITION BY row) > 1 AS is_shared FROM ({rows})) "
        "GROUP BY part"
    ).fetchall()
    whole = sum(total for _, total in facts)
    sums_others = len(facts) > 2 and any(abs(2 * total - whole) < 0.01 for _, total in facts)
    if all(overlap < 0.5 for overlap, _ in facts) and not sums_others:
        yield members


def _stack(shop: Workshop, members: list[Part], file: Path | None, tables: list[str]) -> None:
    stem = _stem(members[0])
    is_word = len(stem) > 2 and all(_stem(part) == stem for part in members) and stem != "sheet"
    wanted = stem if is_word else file.stem if file else members[0].file.parent.name
    taken = wanted.lower() in map(str.lower, tables)
    tables[:] = unique_names([*tables, f"{wanted}_all" if taken else wanted or "all"])
    name, kind = tables[-1], "sheet" if file else "file"
    table, columns = quote_name(name), members[0].columns
    origin = quote_name(unique_names([*columns, kind])[-1])
    labels = [quote_text(part.sheet or part.file.stem) for part in members]
    union = " UNION ALL ".join(
        f"SELECT {selected(part, columns)}, {label} AS {origin} FROM kept.{quote_name(part.table)}"
        for part, label in zip(members, labels, strict=True)
    )
    shop.engine.execute(f"CREATE TABLE kept.{table} AS {union}; USE kept")
    about = quote_text(f"The rows of all {len(members)} {kind}s")
    shop.engine.execute(f"COMMENT ON TABLE {table} IS {about}")
    comment_units(shop, table, columns)
    for part, label in zip(members, labels, strict=True):
        view, listed = quote_name(part.table), ", ".join(map(quote_name, part.columns))
        shop.engine.execute(
            f"DROP TABLE {view}; "
            f"CREATE VIEW {view} AS SELECT {listed} FROM {table} WHERE {origin} = {label}"
        )
        shop.copies += [((part.table, column), (name, column)) for column in columns]
    shop.engine.execute("USE scratch")
    names = ", ".join(part.sheet or part.file.name for part in members[:3]) + ", …" * bool(
        members[3:]
    )
    shop.note(
        file.name if file else members[0].file.parent.name,
        f'{len(members)} {kind}s ({names}) have the same columns, so "{name}" holds them all',
    )
