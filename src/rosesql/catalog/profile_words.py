"""Says what was inferred about a column or a table, and why."""

from rosesql.catalog.names import singular, spoken
from rosesql.catalog.profile import Clock, Form
from rosesql.catalog.schema import Column, Table

_MOST_CODES = 8


def stored_as(column: Column) -> str:
    """Empty for a column that is just what it seems."""
    profile = column.profile
    codes = [f"{code}={meaning}" for code, meaning in profile.codes.items()]
    facts = [
        f"field of {profile.inside[0]}" if profile.inside else "",
        "" if profile.form in (Form.PLAIN, Form.DATE) else profile.form,
        profile.pattern if profile.form in (Form.DATE_TEXT, Form.DATE_DIGITS) else "",
        " or ".join(profile.undecided),
        profile.clock if profile.clock in (Clock.UTC, Clock.LOCAL) else "",
        profile.unit or "",
        ", ".join(codes[:_MOST_CODES] + ["..."] * (len(codes) > _MOST_CODES)),
        "missing " + ", ".join(map(repr, profile.missing)) if profile.missing else "",
    ]
    said = "; ".join(filter(None, facts))
    return f"{said}: {'; '.join(profile.reasons)}" if said and profile.reasons else said


def guess_about(column: Column) -> str:
    taken = column.profile.undecided[0]
    return f"The data does not show how to read {spoken(column.name)}, so I took it as {taken}."


def rows_of(table: Table) -> str:
    columns = table.identity or [label for label in table.labels if label.unique][:1]
    key = " and ".join(table.primary_key or (column.name for column in columns))
    thing = f"{singular(spoken(table.name))}, known by its " * (key.lower() in ("id", "name"))
    facts = {
        f"There is one row for each {thing}{key}.": key,
        "No known key tells its rows apart.": not (key or table.is_view),
        f"Deleted rows, marked by {table.deleted_marker}, are left out.": table.deleted_marker,
        f"Only current rows, going by {table.current_marker}, count.": table.current_marker,
        f"It holds a snapshot for each {table.snapshot}.": table.snapshot,
    }
    return " ".join(sentence for sentence, column in facts.items() if column)
