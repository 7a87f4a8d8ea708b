"""Learns each column's stored form, unit and codes, and what a table's rows stand for."""

from collections import defaultdict
from dataclasses import replace

from rosesql.catalog.profile import Form, Profile
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing.profiling.codes import Lookups, codes_in_comment
from rosesql.indexing.profiling.dates import date_profile, with_shared_order
from rosesql.indexing.profiling.flags import flag_profile
from rosesql.indexing.profiling.missing import missing_marks
from rosesql.indexing.profiling.numbers import number_profile, unit_of
from rosesql.indexing.profiling.rows import with_row_facts
from rosesql.indexing.reading import Reader
from rosesql.indexing.samples import Sample, Samples

_FORMS = (flag_profile, date_profile, number_profile)


def profiled(catalog: Catalog, samples: Samples, reader: Reader) -> Catalog:
    lookups = Lookups(catalog, samples, reader)
    profiles = {
        column: _profile(column, samples.get((table.name, column.name), Sample()), lookups)
        for table in catalog.tables
        for column in table.askable
    }
    profiles = with_shared_order(profiles)
    profiles |= _passed_on_by_views(catalog, profiles)
    tables = (with_row_facts(_with(table, profiles), samples) for table in catalog.tables)
    return replace(catalog, tables=tuple(tables))


def _profile(column: Column, sample: Sample, lookups: Lookups) -> Profile:
    if column.profile.form is Form.JSON:
        return column.profile
    found = next(filter(None, (form(column, sample) for form in _FORMS)), Profile())
    missing = found.missing or missing_marks(column, found, sample)
    unit, why_unit = (None, "") if found.is_date else unit_of(column, found, sample)
    codes, why_codes = codes_in_comment(column, sample) or lookups.codes(column) or ({}, "")
    reasons = tuple(filter(None, (*found.reasons, why_unit, why_codes)))
    inside = column.profile.inside
    return replace(found, missing=missing, unit=unit, codes=codes, reasons=reasons, inside=inside)


def _passed_on_by_views(catalog: Catalog, profiles: dict[Column, Profile]) -> dict[Column, Profile]:
    """Views are not sampled. A column with the name and type of a table's is taken to be that."""
    sampled = {table.name for table in catalog.stored}
    alike: dict[tuple[str, str], list[Profile]] = defaultdict(list)
    for column in (column for column in profiles if column.table in sampled):
        alike[column.name, column.type].append(profiles[column])
    return {
        column: found[0]
        for column in profiles
        if column.table not in sampled and column.type
        if (found := alike.get((column.name, column.type)))
        and len({(profile.form, profile.pattern, profile.unit) for profile in found}) == 1
    }


def _with(table: Table, profiles: dict[Column, Profile]) -> Table:
    def described(column: Column) -> Column:
        profile, part = profiles[column], column.part
        if profile.is_date and part is not Part.KEY:
            part = Part.TIME
        elif profile.form is Form.NUMBER_TEXT and column.holds is Holds.TEXT:
            part = Part.MEASURE
        return replace(column, profile=profile, part=part)

    columns, fields = (tuple(map(described, each)) for each in (table.columns, table.json_fields))
    return replace(table, columns=columns, json_fields=fields)
