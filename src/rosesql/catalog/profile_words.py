"""Says what was inferred about a column or a table, and why."""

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
        "(a guess)" if profile.doubt else "",
        profile.clock if profile.clock in (Clock.UTC, Clock.LOCAL) else "",
        profile.unit or "",
        ", ".join(codes[:_MOST_CODES] + ["..."] * (len(codes) > _MOST_CODES)),
        "missing " + ", ".join(map(repr, profile.missing)) if profile.missing else "",
    ]
    said = "; ".join(filter(None, facts))
    return f"{said}: {'; '.join(profile.reasons)}" if said and profile.reasons else said


def rows_of(table: Table) -> str:
    facts = {
        f"Deleted rows, marked by {table.deleted_marker}, are left out.": table.deleted_marker,
        f"Only current rows, going by {table.current_marker}, count.": table.current_marker,
        f"It holds a snapshot for each {table.snapshot}.": table.snapshot,
    }
    return " ".join(sentence for sentence, column in facts.items() if column)
