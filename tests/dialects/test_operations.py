"""Each operation, on each engine, against figures worked out in Python from the plain rows."""

from collections import defaultdict, namedtuple
from datetime import date, timedelta
from itertools import accumulate
from statistics import median

import pytest
from five_engines import loaded_shop, plain
from scratch import ALL_ENGINES

from rosesql.state.periods import Span
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Difference,
    Field,
    Nested,
    Ordering,
    Rate,
    Ratio,
    Running,
    Share,
    Shown,
    Source,
    Subtotal,
    Value,
)

Sale = namedtuple("Sale", "id customer_id product_id sold_on paid_at quantity unit_price")
ID, CUSTOMER, PRODUCT, SOLD, PAID, QUANTITY, PRICE = (Field("sales", c) for c in Sale._fields)
UNITS, COUNT = Aggregate("sum", QUANTITY), Aggregate("count")
MONTH, YEAR = Bucket(SOLD, "month"), Bucket(SOLD, "year")
GRAINS = {
    "day": date.isoformat,
    "week": lambda day: str(day - timedelta(day.weekday())),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month - 1) // 3 + 1}",
    "year": lambda day: str(day.year),
    "weekday": lambda day: f"{day.isoweekday()} {day:%a}",
}


@pytest.fixture(scope="module", params=ALL_ENGINES)
def engine(request):
    with loaded_shop(request.param) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def sales(reference):
    return [Sale(*row) for row in reference.source.run("SELECT * FROM sales", 1000).rows]


def query(groups, *figures, **rest):
    shown = tuple(map(Shown, (*groups, *figures)))
    return Block(shown, (Source("sales", "sales"),), groups=tuple(groups), **rest)


def during(first, after):
    return Span(SOLD, date.fromisoformat(first), date.fromisoformat(after)).condition


def period(cell, grain):
    return GRAINS[grain](date.fromisoformat(str(cell)[:10])) if cell else None


def grouped(sales, key):
    groups = defaultdict(list)
    for sale in sales:
        groups[key(sale)].append(sale)
    return groups


def units(sales):
    known = [sale.quantity for sale in sales if sale.quantity is not None]
    return sum(known) if known else None


def units_by(sales, grain):
    groups = grouped(sales, lambda sale: period(sale.sold_on, grain))
    return {name: units(groups[name]) for name in sorted(filter(None, groups))}


def change(later, earlier, percent=False):
    if later is None or earlier is None:
        return None
    return 100 * (later - earlier) / abs(earlier) if percent else later - earlier


def check(engine, state, expected):
    expected = list(expected)
    assert expected
    sql = engine.source.compile(state, engine.catalog)
    in_order = state.order and not state.limit_within
    assert plain(engine.rows(state), in_order) == plain(expected, in_order), sql


@pytest.mark.parametrize("time", [SOLD, PAID], ids=["date", "timestamp"])
@pytest.mark.parametrize("grain", GRAINS)
def test_a_grain(engine, sales, grain, time):
    groups = grouped(sales, lambda sale: period(getattr(sale, time.column), grain))
    check(engine, query([Bucket(time, grain)], COUNT), ((k, len(v)) for k, v in groups.items()))


def test_a_ratio_of_integers_keeps_its_fraction(engine, sales):
    none = Subtotal(COUNT, Comparison(ID, "<", (Value(0),)))
    groups = grouped(sales, lambda sale: sale.product_id)
    expected = ((key, units(rows) / len(rows), None) for key, rows in groups.items())
    check(engine, query([PRODUCT], Ratio(UNITS, COUNT), Ratio(UNITS, none)), expected)


def middle(sales, column):
    known = [cell for sale in sales if (cell := getattr(sale, column)) is not None]
    return median(known) if known else None


@pytest.mark.parametrize("last", [0, 1, 4, 17, 120])
def test_a_median_of_any_number_of_rows(engine, sales, last):
    rows = [sale for sale in sales if sale.id <= last]
    figures = (Aggregate("median", QUANTITY), Aggregate("median", PRICE), COUNT)
    state = query([], *figures, filters=(Comparison(ID, "<=", (Value(last),)),))
    check(engine, state, [(middle(rows, "quantity"), middle(rows, "unit_price"), len(rows))])


def test_medians_filter_and_sort_their_groups(engine, sales):
    typical, quarter = Aggregate("median", ID), Bucket(SOLD, "quarter")
    large = Subtotal(Aggregate("median", PRICE), Comparison(QUANTITY, ">", (Value(3),)))
    expected = [
        (name, middle(rows, "id"), middle([s for s in rows if (s.quantity or 0) > 3], "unit_price"))
        for name, rows in grouped(sales, lambda sale: period(sale.sold_on, "quarter")).items()
        if middle(rows, "id") < 90
    ]
    rest = {"group_filters": (Comparison(typical, "<", (Value(90),)),), "limit": 7}
    state = query([quarter], typical, large, order=(Ordering(typical, True),), **rest)
    check(engine, state, sorted(expected, key=lambda row: -row[1])[:7])


def test_a_median_beside_a_name_that_its_key_settles(engine, sales):
    key, name = Field("products", "id"), Field("products", "name")
    products = Source("products", "products", on=(Comparison(PRODUCT, "=", (key,)),))
    shown = (Shown(name), Shown(Aggregate("median", ID)))
    state = Block(shown, (Source("sales", "sales"), products), groups=(key,))
    groups = grouped(sales, lambda sale: ["Kettle", "Lamp", "Mug", "Rug"][sale.product_id - 1])
    check(engine, state, ((name, middle(rows, "id")) for name, rows in groups.items()))
    sql = engine.source.compile(state, engine.catalog)
    assert engine.source.run(sql, 1).columns == ["name", "median_id"]


def test_rows_above_the_median(engine, sales):
    above = Comparison(ID, ">", (Nested(query([], Aggregate("median", ID))),))
    check(engine, query([], COUNT, filters=(above,)), [[len(sales) // 2]])


def test_a_subtotal_and_a_rate(engine, sales):
    is_large = Comparison(QUANTITY, ">", (Value(3),))
    expected = []
    for key, rows in grouped(sales, lambda sale: sale.product_id).items():
        large = [sale for sale in rows if (sale.quantity or 0) > 3]
        rates = (100 * len(large) / len(rows), 100 * units(large) / units(rows))
        expected.append((key, units(large), *rates))
    figures = (Subtotal(UNITS, is_large), Rate(COUNT, is_large), Rate(UNITS, is_large))
    check(engine, query([PRODUCT], *figures), expected)


def test_a_difference_between_two_periods(engine, sales):
    later, earlier = (Subtotal(UNITS, during(f"{y}-01-01", f"{y + 1}-01-01")) for y in (2024, 2023))
    years = units_by(sales, "year")
    expected = [change(years["2024"], years["2023"], percent) for percent in (False, True)]
    figures = (Difference(later, earlier, percent) for percent in (False, True))
    check(engine, query([], *figures), [expected])


def test_a_share_is_of_the_total_before_the_limit(engine, sales):
    groups = grouped(sales, lambda sale: sale.product_id)
    expected = [(key, 100 * units(groups[key]) / units(sales)) for key in sorted(groups)]
    check(engine, query([PRODUCT], Share(UNITS), order=(Ordering(PRODUCT),), limit=2), expected[:2])


def test_a_share_within_each_year(engine, sales):
    years = grouped(sales, lambda sale: period(sale.sold_on, "year"))
    expected = (
        (year, product, 100 * len(part) / len(rows))
        for year, rows in years.items()
        for product, part in grouped(rows, lambda sale: sale.product_id).items()
    )
    check(engine, query([YEAR, PRODUCT], Share(COUNT, (YEAR,))), expected)


def test_a_running_total_for_each_product(engine, sales):
    expected = []
    for product, rows in grouped(sales, lambda sale: sale.product_id).items():
        months = units_by(rows, "month")
        totals = accumulate(months.values(), lambda total, more: (total or 0) + (more or 0))
        expected += [(product, *pair) for pair in zip(months, totals, strict=True)]
    check(engine, query([PRODUCT, MONTH], Running(UNITS, MONTH)), expected)


@pytest.mark.parametrize("percent", [False, True])
@pytest.mark.parametrize("grain", ["week", "month", "quarter", "year"])
def test_a_change_does_not_step_over_a_missing_period(engine, sales, grain, percent):
    days = (date(2020, 1, 1) + timedelta(number) for number in range(2000))
    calendar = sorted(set(map(GRAINS[grain], days)))
    totals, bucket = units_by(sales, grain), Bucket(SOLD, grain)
    expected = (
        (name, change(total, totals.get(calendar[calendar.index(name) - 1]), percent))
        for name, total in totals.items()
    )
    state = query([bucket], Change(UNITS, bucket, 1, percent), order=(Ordering(bucket),))
    check(engine, state, expected)


def test_a_year_before_reaches_past_the_filter_and_other_windows_do_not(engine, sales):
    months = units_by([sale for sale in sales if sale.product_id != 1], "month")
    shown = {name: total for name, total in months.items() if name.startswith("2024")}
    expected = (
        (name, change(total, months.get(f"2023{name[4:]}")), so_far)
        for (name, total), so_far in zip(shown.items(), accumulate(shown.values()), strict=True)
    )
    filters = (during("2024-01-01", "2025-01-01"), Comparison(PRODUCT, "!=", (Value(1),)))
    figures = (Change(UNITS, MONTH, 12), Running(UNITS, MONTH))
    check(engine, query([MONTH], *figures, filters=filters), expected)


def test_the_top_of_each_group_keeps_ties(engine, sales):
    expected = []
    for product, rows in grouped(sales, lambda sale: sale.product_id).items():
        counts = {k: len(v) for k, v in grouped(rows, lambda sale: sale.customer_id).items()}
        second = sorted(counts.values())[-2]
        expected += [(product, key, count) for key, count in counts.items() if count >= second]
    assert len(expected) > 2 * 4, "the data has no tie"
    top = {"order": (Ordering(COUNT, True),), "limit": 2, "limit_within": (PRODUCT,)}
    check(engine, query([PRODUCT, CUSTOMER], COUNT, **top), expected)


def test_an_empty_period_has_no_total_and_no_maximum(engine, sales):
    months = grouped(sales, lambda sale: period(sale.sold_on, "month"))
    june, august = months["2023-06"], months["2023-08"]
    expected = [
        ("2023-06", units(june), max(sale.id for sale in june), None),
        ("2023-07", 0, None, -units(june)),
        ("2023-08", units(august), max(sale.id for sale in august), units(august)),
    ]
    state = query(
        [MONTH],
        *(UNITS, Aggregate("max", ID), Change(UNITS, MONTH)),
        filters=(during("2023-06-01", "2023-09-01"),),
        order=(Ordering(MONTH),),
        empty_periods=("2023-07",),
    )
    check(engine, state, expected)


def test_in_this_period_but_not_that(engine, sales):
    def buyers(first, after):
        known = Comparison(CUSTOMER, "is not", (Value(None),))
        return (Nested(query([CUSTOMER], filters=(during(first, after), known))),)

    months = grouped(sales, lambda sale: period(sale.sold_on, "month"))
    this, that = ({sale.customer_id for sale in months[m]} for m in ("2022-01", "2022-02"))
    key = Field("customers", "id")
    filters = (
        Comparison(key, "in", buyers("2022-01-01", "2022-02-01")),
        Comparison(key, "not in", buyers("2022-02-01", "2022-03-01")),
    )
    state = Block((Shown(key),), (Source("customers", "customers"),), filters)
    check(engine, state, ((buyer,) for buyer in this - that - {None}))
