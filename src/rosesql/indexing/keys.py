"""Finds foreign keys that were never declared: proposed by names, confirmed by the data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds
from rosesql.indexing.reading import Reader, cell, first_rows
from rosesql.indexing.samples import Sample, Samples
from rosesql.state.query import Aggregate, Block, Comparison, Shown, Value

CHECKING_SECONDS = 30

_KEY_WORDS = ("id", "code", "key", "no", "number", "cd", "nbr", "num")
# Real data holds a few orphans.
_SHARE_THAT_MUST_MATCH = 0.9
_PROBES = 200
_FEWEST_IDS = 5
_IDENTIFIER = re.compile(r"(?=.*\d)\S{4,}")
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})")


def infer_keys(catalog: Catalog, samples: Samples, reader: Reader) -> tuple[ForeignKey, ...]:
    columns = [c for table in catalog.stored for c in table.columns if (c.table, c.name) in samples]
    targets: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        if column.unique or samples[column.table, column.name].all_differ:
            for name in _names_that_point_at(column, catalog):
                targets[name].append(column)
    # A table that is named after the key comes before one that merely begins with it.
    for name, found in targets.items():
        found.sort(key=lambda c: not name.startswith(singular("".join(table_words(c.table)))[:3]))
    declared = {(key.table, column) for key in catalog.foreign_keys for column in key.columns}
    linked = {frozenset((key.table, key.target)) for key in catalog.foreign_keys}
    keys = []
    for column in (c for c in columns if (c.table, c.name) not in declared):
        # ship_cust_id and bill_cust_id may both point at cust_id.
        parts = words(column.name)
        starts = range(max(len(parts) - 1, 1))
        for skipped, target in [(n, t) for n in starts for t in targets["".join(parts[n:])]]:
            pair = frozenset((column.table, target.table))
            # After other words, a table's name is no key: max_user, days_in_ward.
            is_loose = skipped and not column.name.lower().endswith(words(target.name)[-1])
            if (
                len(pair) < 2
                or pair in linked
                or is_loose
                or not _may_point(column, target, catalog)
            ):
                continue
            if _data_agree(samples[column.table, column.name], target, samples, reader):
                linked |= set() if skipped else {pair}
                keys.append(
                    ForeignKey(column.table, (column.name,), target.table, (target.name,), False)
                )
                break
    keys += _same_identifiers(columns, samples, [*catalog.foreign_keys, *keys], catalog)
    keys += _same_numbers(columns, samples, [*catalog.foreign_keys, *keys], catalog)
    return (*keys, *_shared_columns(columns, samples, [*catalog.foreign_keys, *keys]))


def _same_identifiers(
    columns: list[Column], samples: Samples, keys: list[ForeignKey], catalog: Catalog
) -> Iterator[ForeignKey]:
    """Values such as E1042 are in one table's key by no accident, whatever the column's name."""
    taken = {(key.table, name) for key in keys for name in key.columns}
    owners: dict[str, list[Column]] = defaultdict(list)
    others = []
    for column in columns:
        sample = samples[column.table, column.name]
        if column.holds is Holds.TEXT and column.name.lower().endswith(_KEY_WORDS):
            values = _comparable(sample)
            if column.unique and column == catalog[column.table].columns[0]:
                for value in values:
                    owners[value].append(column)
            elif (column.table, column.name) not in taken and len(values) > 1:
                others += [(column, values)] if all(map(_IDENTIFIER.fullmatch, values)) else []
    for column, values in others:
        found = Counter(owner for value in values for owner in owners.get(value, ()))
        targets = [t for t, count in found.items() if count >= _SHARE_THAT_MUST_MATCH * len(values)]
        if len(targets) == 1:
            yield ForeignKey(
                column.table, (column.name,), targets[0].table, (targets[0].name,), False
            )


def _same_numbers(
    columns: list[Column], samples: Samples, keys: list[ForeignKey], catalog: Catalog
) -> Iterator[ForeignKey]:
    """Ids that count from 1 all match. It is no accident to cover most of 701 to 740."""
    taken = {(key.table, name) for key in keys for name in key.columns}
    ids = {
        column: _comparable(sample)
        for column in columns
        if column.holds is Holds.NUMBER and column.name.lower().endswith(_KEY_WORDS)
        if (sample := samples[column.table, column.name]).complete
    }
    owners: dict[str, list[Column]] = defaultdict(list)
    for column, values in ids.items():
        is_own = column.unique and column == catalog[column.table].columns[0]
        if is_own and all(value.isdecimal() and int(value) > len(values) for value in values):
            for value in values:
                owners[value].append(column)
    for column, values in ids.items():
        if column.unique or (column.table, column.name) in taken or len(values) < _FEWEST_IDS:
            continue
        found = Counter(owner for value in values for owner in owners.get(value, ()))
        match [target for target, count in found.items() if count == len(values)]:
            case [target] if 2 * len(values) > len(ids[target]):
                yield ForeignKey(column.table, (column.name,), target.table, (target.name,), False)


def _shared_columns(
    columns: list[Column], samples: Samples, keys: list[ForeignKey]
) -> Iterator[ForeignKey]:
    """Two tables with no key at all may still meet in the one column that they share."""
    linked = {table for key in keys for table in (key.table, key.target)}
    by_name: dict[str, list[Column]] = defaultdict(list)
    for column in (column for column in columns if column.table not in linked):
        by_name["".join(words(column.name))].append(column)
    meetings: dict[frozenset[str], list[ForeignKey]] = defaultdict(list)
    for pair in (pair for pair in by_name.values() if len(pair) == 2):
        one, other = sorted(pair, key=lambda c: -samples[c.table, c.name].rows)
        own, known = samples[one.table, one.name], samples[other.table, other.name]
        # Most of its rows must differ, or the join would pair everything with everything.
        tells_apart = len(known.values) + known.has_null > max(3, 0.6 * known.rows)
        is_look_up = known.all_differ and len(known.values) > 1 and not own.all_differ
        tells_apart = tells_apart or (is_look_up and one.holds is Holds.TEXT)
        is_label = one.unique or one.holds is Holds.DATE
        if tells_apart and not is_label and known.complete and _is_contained(own, known):
            key = ForeignKey(one.table, (one.name,), other.table, (other.name,), False)
            meetings[frozenset((one.table, other.table))].append(key)
    return (found[0] for found in meetings.values() if len(found) == 1)


def _names_that_point_at(column: Column, catalog: Catalog) -> set[str]:
    name, table = "".join(words(column.name)), "".join(table_words(column.table))
    is_primary = catalog[column.table].primary_key == (column.name,)
    if not (is_primary or name.endswith(_KEY_WORDS) or words(column.name)[-1:] == ("sk",)):
        return set()
    names = {table + name, singular(table) + name, *[singular(table)] * is_primary}
    is_first = column == catalog[column.table].columns[0] and len(words(column.name)) > 1
    # cust_no leads CUST_MSTR, and emp_no the staff list.
    is_own = name.startswith(singular(table)) or is_first
    if name not in (*_KEY_WORDS, "name") and (is_primary or is_own):
        names.add(name)
    return names


def _may_point(column: Column, target: Column, catalog: Catalog) -> bool:
    """Two tables that both number their rows as `row_id` match perfectly, and are not related."""
    own = catalog[column.table]
    if own.primary_key != (column.name,) and not (column.unique and column == own.columns[0]):
        return True
    name, table = "".join(words(column.name)), "".join(table_words(target.table))
    is_abbreviated = not own.primary_key and table.startswith("".join(words(column.name)[:-1]))
    return is_abbreviated or name.startswith((table, singular(table)))


def _data_agree(own: Sample, target: Column, samples: Samples, reader: Reader) -> bool:
    """Where samples cannot tell, the engine must find some of the values, each in just one row."""
    known = samples[target.table, target.name]
    if target.unique and (known.complete or _is_contained(own, known)):
        return _is_contained(own, known)
    values = sorted(_comparable(own))
    probes = values[:: len(values) // _PROBES + 1]
    literals = [Value(probe) for probe in probes]
    if target.holds is Holds.NUMBER:
        literals = [Value(int(probe)) for probe in probes if _WHOLE_NUMBER.fullmatch(probe)]
    if not literals:
        return False
    counts = tuple(Shown(Aggregate("count", cell(target), distinct)) for distinct in (False, True))
    is_probed = Comparison(cell(target), "in", tuple(literals))
    result = reader.read(Block(counts, first_rows([target]), (is_probed,)), 1)
    if result is None:
        return target.unique and not _comparable(own).isdisjoint(_comparable(known))
    rows, found = result.rows[0]
    return bool(rows == found >= _SHARE_THAT_MUST_MATCH * len(probes))


def _comparable(sample: Sample) -> set[str]:
    """Imported files store a key as 7, 7.0 or '7', and its absence as NULL or ''."""
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in sample.values)
    return {str(value) for value in whole if value != ""}


def _is_contained(own: Sample, target: Sample) -> bool:
    values, known = _comparable(own), _comparable(target)
    return bool(values) and len(values & known) >= _SHARE_THAT_MUST_MATCH * len(values)
