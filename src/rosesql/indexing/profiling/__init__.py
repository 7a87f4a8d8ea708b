"""Learns each column's stored form, unit and codes, and what a table's rows stand for."""

from collections.abc import Mapping
from dataclasses import replace

from rosesql.catalog.profile import Form, Profile
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing.profiling.codes import Lookups, allowed_values, declared_codes
from rosesql.indexing.profiling.dates import date_profile, with_shared_order
from rosesql.indexing.profiling.flags import flag_profile
from rosesql.indexing.profiling.missing import missing_marks
from rosesql.indexing.profiling.numbers import number_profile, unit_of, with_doubts_of_cents
from rosesql.indexing.profiling.rows import with_row_facts
from rosesql.indexing.profiling.views import passed_on_by_views
from rosesql.indexing.reading import Reader
from rosesql.indexing.samples import Sample, Samples, with_values

_FORMS = (flag_profile, date_profile, number_profile)


def profiled(
    catalog: Catalog, samples: Samples, reader: Reader, views: Mapping[str, str]
) -> Catalog:
    """Adds to `samples` the values that a check allows."""
    lookups = Lookups(catalog, samples, reader)
    profiles = {
        column: _profile(column, samples, lookups, catalog.dialect)
        for table in catalog.tables
        for column in table.askable
    }
    profiles = with_doubts_of_cents(with_shared_order(profiles), samples)
    profiles |= passed_on_by_views(catalog, profiles, views)
    tables = (
        with_row_facts(with_profiles(table, profiles), samples, reader) for table in catalog.tables
    )
    return replace(catalog, tables=tuple(tables))


def unprofiled(catalog: Catalog) -> Catalog:
    """To measure what the profile is worth: it knows only the dates that need no conversion."""
    columns = (column for table in catalog.tables for column in table.columns)
    plain = {c: Profile(Form.DATE if c.holds is Holds.DATE else Form.PLAIN) for c in columns}
    return replace(catalog, tables=tuple(with_profiles(table, plain) for table in catalog.tables))


def _profile(column: Column, samples: Samples, lookups: Lookups, dialect: str) -> Profile:
    if column.profile.form is Form.JSON:
        return column.profile
    sample = samples.get((column.table, column.name), Sample())
    if allowed := allowed_values(column, dialect) if column.check else {}:
        sample = samples[column.table, column.name] = with_values(sample, allowed, sample.complete)
    found = next(filter(None, (form(column, sample) for form in _FORMS)), Profile())
    missing = found.missing or missing_marks(column, found, sample)
    unit, why_unit = (None, "") if found.is_date else unit_of(column, found, sample)
    codes, why_codes = declared_codes(column, sample, allowed) or lookups.codes(column) or ({}, "")
    reasons = tuple(filter(None, (*found.reasons, why_unit, why_codes)))
    inside = column.profile.inside
    return replace(found, missing=missing, unit=unit, codes=codes, reasons=reasons, inside=inside)


def with_profiles(table: Table, profiles: dict[Column, Profile]) -> Table:
    def described(column: Column) -> Column:
        profile, part = profiles[column], column.part
        if profile.is_date and part is not Part.KEY:
            part = Part.TIME
        elif profile.unit or (profile.form is Form.NUMBER_TEXT and column.holds is Holds.TEXT):
            part = Part.MEASURE
        return replace(column, profile=profile, part=part)

    columns, fields = (tuple(map(described, each)) for each in (table.columns, table.json_fields))
    return replace(table, columns=columns, json_fields=fields)
