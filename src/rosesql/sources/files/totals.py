"""Leaves out the rows that are worked out from other rows, which would double every sum.

A row needs less proof the more it stands out: by a formula, by a label, or by blank labels.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from rosesql.errors import SourceError
from rosesql.sources.files.column_types import Typed
from rosesql.sources.files.grid import Grid, Row, quoted
from rosesql.sources.files.numbers import approximate_sql
from rosesql.sources.files.sums import Figures, Match, Sums
from rosesql.sources.files.total_labels import ADJUSTMENT, ONLY_STATISTIC, ONLY_TOTAL, TOTAL_LABEL

_MOST_FIGURES = 16
_MOST_LABELS = 24
# A longer table is looked at row by row only at its ends, and where a row stands out.
_SHORT_TABLE = 5_000
_ROWS_AT_EACH_END = 100
# With more than this, a label is an ordinary value of its column.
_MOST_MARKED = 20_000


def labelled_rows(grid: Grid) -> dict[int, Row]:
    cells = list(grid.names)
    any_labelled = " OR ".join(f"regexp_matches({c}, '{TOTAL_LABEL}')" for c in cells[:100])
    rows = grid.rows(f"WHERE {any_labelled} LIMIT {_MOST_MARKED}")
    return rows if len(rows) < _MOST_MARKED else {}


def leave_out_totals(grid: Grid, typed: Mapping[str, Typed], labelled: Mapping[int, Row]) -> None:
    figures = [cell for cell in grid.names if typed[cell].is_figure]
    if figures and grid.rows("LIMIT 1"):
        # Both ends, because a grand total may stand in the last column alone.
        _Totals(
            grid, typed, figures[: _MOST_FIGURES - 1] + figures[_MOST_FIGURES - 1 :][-1:], labelled
        ).leave_out()


class _Totals:
    def __init__(
        self,
        grid: Grid,
        typed: Mapping[str, Typed],
        figures: list[str],
        labelled: Mapping[int, Row],
    ) -> None:
        self._grid = grid
        labels = [cell for cell in grid.names if not typed[cell].is_figure][:_MOST_LABELS]
        counts = ", ".join(f"count({c})" for c in ["*", *labels])
        [(size, *filled)] = grid.fetch(f"SELECT {counts} FROM {grid.body}")
        usual = [
            c for c, n in zip(labels, filled, strict=True) if n > 0.55 * (size - len(labelled))
        ]
        entries = _entries(grid, typed, figures, usual, size, [*labelled, *grid.summing_cells])
        self._places = [entry[0] for entry in entries]
        values = np.nan_to_num(np.array([entry[3:] for entry in entries], dtype=float))
        self._sums = Sums([e[1] for e in entries], values, [typed[c].step for c in figures])
        self._lead = values[:, np.abs(values).sum(axis=0).argmax()]
        self._labels = {at: entry[2] for at, entry in enumerate(entries) if entry[2] is not None}
        self._is_dated = any(typed[cell].is_date for cell in usual)
        self._has_ids = any(typed[cell].is_number for cell in usual)
        self._without_figures = {at for at, e in enumerate(entries) if set(e[3:]) == {None}}
        self._words: dict[int, str] = {}
        self._lacking: set[int] = set()
        self._formulas: set[int] = set()
        for at, cells in self._labels.items():
            n = self._places[at]
            if word := next(
                (c for c in labelled.get(n, ()) if c and re.search(TOTAL_LABEL, c)), ""
            ):
                self._words[at] = word
            if None in cells and 2 * (cells.count(None) + bool(word)) >= len(cells):
                self._lacking.add(at)
            summing = len(set(figures) & set(grid.summing_cells.get(n, ())))
            if summing and (3 * summing >= np.count_nonzero(values[at]) or at in self._lacking):
                self._formulas.add(at)
        self._totals = set(self._formulas)

    def leave_out(self) -> None:
        self._find_total_categories()
        self._find_unmarked_subtotals()
        self._find_nested_totals()
        self._find_marked()
        repeats = self._find_at_the_ends() | self._find_after_totals() | self._find_closing_lines()
        grid = self._grid
        grid.leave_out(self._rows(self._totals), "as the total of other rows")
        grid.leave_out(self._rows(repeats - self._totals), "as a recap or an adjustment of a total")
        doubtful = {at for at, word in self._words.items() if re.search(ONLY_TOTAL, word)}
        if 0 < len(kept := doubtful - self._totals - repeats) < 200:
            [(n, row)] = self._rows({min(kept)}).items()
            grid.note(f"kept row {n + 1}{quoted(row)}, which is no sum of other rows")

    def _rows(self, places: set[int]) -> dict[int, Row]:
        numbers = sorted(self._places[at] for at in places)
        return self._grid.rows(f"WHERE n IN (SELECT unnest({numbers}))") if numbers else {}

    def _records(self) -> list[int]:
        return [at for at in range(len(self._places)) if at not in self._totals]

    def _both_ways(self) -> list[range]:
        return [range(len(self._places)), range(len(self._places))[::-1]]

    def _find_total_categories(self) -> None:
        """Such as "Total" beside "Male" and "Female", wherever those rows stand."""
        categories = defaultdict(list)
        for at, word in self._words.items():
            if word in self._labels[at]:
                categories[self._labels[at].index(word), word].append(at)
        whole = self._sums.of(self._records())
        for members in categories.values():
            own = self._sums.of(members)
            rest = whole - own
            if len(members) > 1 and rest[0] >= 2 * own[0] and self._sums.compare(own, rest, False):
                self._totals.update(members)

    def _find_unmarked_subtotals(self) -> None:
        """Groups that each have their sum above or below, as in a pivot table."""
        if self._is_dated:
            return
        known = self._totals | self._words.keys()
        for order in self._both_ways()[::-1]:
            found = list(self._sums.sweep(order, known, self._labels.keys() - known, False))
            groups = [match for match in found if match.rows > 1]
            left = [at for at in order if at not in known]
            beyond = len(left) - 1 - left.index(found[-1].at) if found else 0
            is_regular = (
                len(groups) > 1 and 2 * len(groups) > len(found) and 5 * beyond <= len(left)
            )
            if is_regular and self._are_no_chance(groups, set(left) - {m.at for m in found}):
                self._totals.update(match.at for match in found)
                if order.step < 0 and not self._grid.headings:
                    self._keep_as_headings(found)
                return

    def _are_no_chance(self, groups: list[Match], records: set[int]) -> bool:
        """Small and round figures often add up by chance, unless a grand total bears them out."""
        if all(match.at in self._lacking for match in groups):
            return True
        whole = self._sums.of(sorted(records))
        is_exact = sum(match.digits for match in groups) >= 2.5 * len(groups)
        return is_exact or any(self._sums.match(at, whole, False) for at in self._words)

    def _find_nested_totals(self) -> None:
        """Unmarked sums in no regular pattern. They count only if they lead up to the first row."""
        if self._is_dated or np.abs(self._lead).argmax() != 0 or 0 in self._totals:
            return
        found = list(self._sums.nested(self._totals | self._words.keys()))
        if len(found) > 2 and found[-1].at == 0:
            self._totals.update(match.at for match in found)

    def _keep_as_headings(self, found: list[Match]) -> None:
        """Where groups and records share one column, the records would lose their group's name."""
        for match in found:
            if len(cells := self._labels[match.at]) == 1 and cells[0]:
                self._grid.headings[self._places[match.at]] = cells[0]

    def _find_marked(self) -> None:
        plain = {at for at, word in self._words.items() if re.search(ONLY_TOTAL, word)}
        certain = plain & self._lacking
        for order in self._both_ways():
            suspects = (self._words.keys() | self._lacking) - self._totals
            for match in list(self._sums.sweep(order, self._totals | certain, suspects, True)):
                if self._is_marked_total(match, plain):
                    self._totals.add(match.at)
        if self._totals & self._words.keys():
            certain |= self._words.keys() & self._lacking
        self._totals |= certain
        # A total is not always the sum: rows may have been withheld, or added later.
        others = [other for other in self._records() if other not in plain]
        for at in plain - self._totals if len(plain) < 3 else ():
            is_outside = len(others) > 2 and not others[0] < at < others[-1]
            if is_outside and abs(self._lead[at]) >= 0.8 * abs(self._lead[others].sum()):
                self._totals.add(at)
        self._find_statistics()

    def _is_marked_total(self, match: Match, plain: set[int]) -> bool:
        if match.at not in self._words:
            is_last = match.at == len(self._places) - 1 and match.rows > 2
            is_clear = match.digits > 2 or is_last or not any(self._labels[match.at])
            return match.rows > 1 and is_clear
        if match.at in self._lacking:
            return True
        is_clear = match.at in plain or match.is_full or match.digits > 3
        return is_clear and (match.rows > 1 or len(self._words) > 1)

    def _find_statistics(self) -> None:
        records = self._records()
        while records and any(
            re.search(ONLY_STATISTIC, c or "") for c in self._labels.get(records[-1], ())
        ):
            records.pop()
        block = self._records()[len(records) :]
        whole = self._sums.of(records)
        if any(at in self._lacking or self._sums.is_mean(at, whole) for at in block):
            self._totals.update(block)

    def _find_at_the_ends(self) -> set[int]:
        """A total in the first or last row. Returns the rows that break it down a second way."""
        for order in self._both_ways():
            at, rest = order[0], [other for other in order[1:] if other not in self._totals]
            is_marked = at in self._words or at in self._lacking or at in self._formulas
            if not rest or (self._is_dated and not is_marked):
                continue
            runs = self._sums.runs(at, rest, is_marked and at in self._totals)
            match = runs and self._sums.match(at, self._sums.of(runs[0]), True)
            if not match or not (at in self._totals or self._is_total(match, runs, rest)):
                continue
            self._totals.add(at)
            # Two sides that each have a total, as in a balance sheet, are no repetition.
            other_totals = (self._totals - {at}) & (self._words.keys() | self._formulas)
            if match.digits > 2 and not other_totals:
                runs.remove(max(runs, key=lambda run: self._sums.of(run)[0]))
                return {other for run in runs for other in run}
        return set()

    def _is_total(self, match: Match, runs: list[list[int]], rest: list[int]) -> bool:
        """For a row that looks like any other."""
        beyond = len(rest) - sum(map(len, runs))
        if match.rows < 2 + self._has_ids or not match.is_full:
            return False
        if (match.rows == 2 and match.digits < 6) or match.digits < 3 * match.other_digits < 20:
            return False
        if beyond:
            return match.digits > 5 and 5 * beyond <= len(rest)
        if (match.digits > 1 and match.digits + match.rows > 6) or (
            match.digits > 3 and len(runs) > 1
        ):
            return True
        if match.rows < 3 or len(runs) > 1 or self._has_ids or abs(self._lead[match.at]) < 100:
            return False
        # The greatest of a ranking stands at one end anyway.
        is_ranking = all(a >= b for a, b in pairwise(self._lead[rest]))
        if is_ranking and self._grid.shop.reading.total_rows is None:
            raise SourceError(
                f"In {self._grid.label}, row {self._places[match.at] + 1} is the sum of the other "
                "rows, and nothing tells whether it is their total or a record. "
                "Pass --total-rows drop or --total-rows keep."
            )
        return True

    def _find_after_totals(self) -> set[int]:
        """What follows a total and holds no record: a tax line, or the same figures in brief."""
        found: set[int] = set()
        first_record = min(self._records(), default=0)
        totals = sorted(at for at in self._totals if at > first_record)
        for total, following in pairwise([*totals, len(self._places)]):
            if not (section := range(total + 1, following)):
                continue
            span = self._sums.of(section)
            is_last = following == len(self._places)
            repeats = self._sums.match(total, span, True)
            if not repeats and not is_last and self._sums.match(following, span, True):
                continue
            is_recap = repeats and is_last and self._sums.match(total, self._above(total), True)
            if is_recap or all(map(self._is_no_record, section)):
                found.update(section)
        return found

    def _find_closing_lines(self) -> set[int]:
        """After the last record, with no subtotal between: a recap, or a tax line."""
        lines = list(takewhile(self._is_no_record, reversed(self._records())))
        if len(lines) > 1:
            recap = self._sums.compare(self._sums.of(lines), self._above(lines[-1]), False)
            if recap and recap.rows > len(lines):
                return set(lines)
        # On its own line in a budget, tax is a record.
        return {
            at
            for at in lines
            for label in filter(None, self._labels.get(at, ()))
            if re.search(ADJUSTMENT, label) and (at in self._lacking or "%" in label)
        }

    def _above(self, place: int) -> Figures:
        return self._sums.of([at for at in self._records() if at < place])

    def _is_no_record(self, at: int) -> bool:
        cells = self._labels.get(at, ())
        is_adjustment = len(cells) == 1 and re.search(ADJUSTMENT, cells[0] or "")
        return at in self._lacking or at in self._without_figures or bool(is_adjustment)


def _entries(
    grid: Grid,
    typed: Mapping[str, Typed],
    figures: list[str],
    labels: list[str],
    size: int,
    marked: list[int],
) -> list[tuple[Any, ...]]:
    """Position, count, labels and figures: of each row that may be a total, and of the rest."""
    # A word in place of a date, as in "January" under its days, is as telling as a blank.
    known = (f"if({typed[c].sql} IS NULL, NULL, {c})" if typed[c].is_date else c for c in labels)
    cells = f"[{', '.join(known)}]::VARCHAR[]"
    numbers = [approximate_sql(cell, typed[cell].mark) for cell in figures]
    if size <= _SHORT_TABLE:
        return grid.fetch(f"SELECT n, 1, {cells}, {', '.join(numbers)} FROM {grid.body} ORDER BY n")
    [(first, last)] = grid.fetch(f"SELECT min(n), max(n) FROM {grid.body}")
    lacking = f"2 * list_count({cells}) <= {len(labels)} AND {len(labels)} > 0"
    odd = grid.fetch(f"SELECT n FROM {grid.body} WHERE {lacking} LIMIT {_MOST_MARKED}")
    ends = [*range(first, first + _ROWS_AT_EACH_END), *range(last - _ROWS_AT_EACH_END, last + 1)]
    places = sorted(
        {*ends, *marked[:_MOST_MARKED], *(n for (n,) in odd if len(odd) < _MOST_MARKED)}
    )
    return grid.fetch(
        f"SELECT min(n), count(*), any_value({cells}) FILTER (n = place), "
        f"{', '.join(f'sum({number})' for number in numbers)} FROM {grid.body} AS body ASOF JOIN "
        f"(SELECT unnest({places}::BIGINT[]) AS place) AS places ON n >= place "
        "GROUP BY place, n = place ORDER BY 1"
    )
