"""Adds the rows of a later export to the tables of the file that it continues."""

from collections.abc import Sequence

from rosesql.errors import SourceError
from rosesql.sources.duckdb_engine import quote_name
from rosesql.sources.files.grid import Workshop
from rosesql.sources.files.stacking import Part, comment_units, selected


def append_parts(shop: Workshop, parts: Sequence[Part], earlier: Sequence[Part]) -> list[Part]:
    """Gives the parts that were added to others, and so are tables no longer."""
    file, added = shop.file, []
    for part in parts:
        alike = [p for p in earlier if p.file.name == file.continues]
        alike = [p for p in alike if p.columns.keys() == part.columns.keys()]
        if alike[1:]:
            alike = [p for p in alike if p.sheet == part.sheet]
        if alike:
            _append(shop, part, alike[0], is_alone=len(parts) == 1)
            added.append(part)
    if not added:
        raise SourceError(
            f"{file.name} has other columns than {file.continues}, so its rows cannot be added "
            "to it. Correct how it is read, or add it as a table of its own."
        )
    return added


def _append(shop: Workshop, part: Part, base: Part, is_alone: bool) -> None:
    file, (old, new) = shop.file, (f"kept.{quote_name(p.table)}" for p in (base, part))
    old_rows, new_rows = (f"SELECT {selected(p, base.columns)} FROM " for p in (base, part))
    old_rows, new_rows = old_rows + old, new_rows + new
    for name, held in part.columns.items():
        if held[0] and base.columns[name][0] and held != base.columns[name]:
            raise SourceError(
                f'Column "{name}" has another type or unit in {file.name} than in '
                f"{file.continues}. Correct its type in one of them."
            )
        base.columns[name] = held if held[0] else base.columns[name]
    shared = len(shop.engine.sql(f"{old_rows} INTERSECT ALL {new_rows}"))
    # Such as a sheet of products, which comes with every month's sales.
    is_look_up = not is_alone and shared == len(shop.engine.table(old))
    if shared and not (file.shared_rows or is_look_up):
        raise SourceError(
            f"{shared:,} of the rows of {file.name} are in {file.continues} too. "
            "Choose whether to count them once or twice."
        )
    if shared and (is_look_up or file.shared_rows == "once"):
        new_rows = f"({new_rows} EXCEPT ALL {old_rows})"
        shop.note(file.name, f"{shared:,} of its rows are in {file.continues} too, and count once")
    shop.engine.execute(
        f"CREATE OR REPLACE TABLE {old} AS {old_rows} UNION ALL {new_rows}; DROP TABLE {new}"
    )
    comment_units(shop, old, base.columns)
