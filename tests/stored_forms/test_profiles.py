"""What is inferred, and above all what is not."""

from contextlib import closing

import pytest

from rosesql.catalog.profile_words import rows_of, stored_as
from rosesql.indexing import study
from rosesql.sources import open_source


@pytest.fixture
def catalog_of(make_database):
    def learn(script):
        with closing(open_source(make_database(script), 30)) as source:
            return study(source).catalog

    return learn


def many(template):
    return ", ".join(map(template.format, range(10, 31)))


@pytest.mark.parametrize(
    ("column", "values", "facts"),
    [
        ("phone INTEGER", "2125551234, 3105550000", ""),
        ("revenue INTEGER", "1738400000, 20250101", ""),
        ("created_by INTEGER", "1738400000, 1738400001", ""),
        ("revenue_day INTEGER", "45000, 45100", ""),
        ("start_salary INTEGER", "45000, 45100", ""),
        ("version TEXT", "'1.2.10', '3.4.11'", ""),
        ("zip TEXT", "'01234', '10115'", ""),
        ("grade TEXT", "'F', 'N'", ""),
        ("min_price INTEGER", "5, 7", ""),
        ("miles_per_hours INTEGER", "5, 7", ""),
        ("balance INTEGER", "-999, -20, 7", ""),
        ("born DATE", "'1900-01-01', '1899-05-01', '1950-01-01'", ""),
        ("closed DATE", "'1900-01-01', '2024-05-01'", "missing '1900-01-01'"),
        ("billed TEXT", "'01/02/2025', '01/03/2025'", "date text; %d/%m/%Y"),
        ("billed TEXT", "'02/01/2025', '03/01/2025'", "date text; %m/%d/%Y"),
        (
            "billed TEXT",
            "'02/03/2025', '04/05/2025'",
            "date text; %d/%m/%Y; day first or month first",
        ),
        ("billed TEXT -- mm/dd/yyyy", "'02/03/2025', '04/05/2025'", "date text; %m/%d/%Y"),
        (
            "billed TEXT",
            "'13/02/2025', '14/02/2025', '02/13/2025'",
            "date text; %d/%m/%Y or %m/%d/%Y; day first or month first",
        ),
        (
            "BUDAT TEXT",
            many("'202501{}'") + ", '00000000'",
            "date digits; %Y%m%d; missing '00000000'",
        ),
        ("cancelled INTEGER", many("17{}000000"), "unix seconds; utc"),
        ("barcode INTEGER", many("17000000{}"), ""),
        ("bytes INTEGER", many("17{}000000"), ""),
        ("ordered_on INTEGER", "45000, 45100", "spreadsheet date"),
        ("posted INTEGER -- Excel serial", "45000, 45100", "spreadsheet date"),
        ("ends DATE", "'2999-12-31', '2024-05-01'", "missing '2999-12-31'"),
        ("rating INTEGER -- -1 if unknown", "-1, 3, 5", "missing -1"),
        ("quantity INTEGER", "-1, 3, 5", ""),
        ("total INTEGER -- gross amount, cents", "5, 7", "cents"),
        ("discount INTEGER -- In %", "5, 7", "percent"),
        ("duration_s INTEGER", "5, 7", "seconds"),
        ("probability INTEGER", "10, 90", "percent"),
        ("price INTEGER", "1999, 4995, 500", "whole units or cents"),
        ("price INTEGER", "1200, 4310, 99", ""),
        ("kind TEXT -- H high, L low", "'H', 'L'", "H=high, L=low"),
        ("kind INTEGER -- 1 (retail), 2 (trade)", "1, 2", "1=retail, 2=trade"),
        ("stars INTEGER -- 1 to 5", "1, 5", ""),
        ("state INT CHECK (state IN (1 /* open */, 2 /* paid */))", "1, 1", "1=open, 2=paid"),
        ("sent TEXT CHECK (sent IN ('Y', 'N'))", "'N', 'N'", "flag"),
        ("sent TEXT CHECK (sent NOT IN ('Y', 'T'))", "'N', 'N'", ""),
        ("price INTEGER -- in US cents", "5, 7", "cents"),
        ("kind TEXT -- A = active, L = on leave", "'A', 'L'", "A=active, L=on leave"),
        ("kind INTEGER -- state (1: new; 2: done)", "1, 2", "1=new, 2=done"),
        ("note TEXT DEFAULT '-- in cents'", "'a', 'b'", ""),
    ],
)
def test_a_column(catalog_of, column, values, facts):
    rows = f"({values.replace(', ', '), (')})"
    catalog = catalog_of(f"CREATE TABLE t (\n{column}\n); INSERT INTO t VALUES {rows}")
    assert stored_as(catalog["t"].columns[0]).partition(": ")[0] == facts


GRID = "('2025-01-31','a',1), ('2025-01-31','b',2), ('2025-02-28','a',3), ('2025-02-28','b',4)"


@pytest.mark.parametrize(
    ("table", "rows", "facts"),
    [
        ("daily_sales (day DATE, shop TEXT, amount INT)", GRID, {}),
        ("inventory_moves (day DATE, sku TEXT, qty INT)", GRID, {}),
        ("inventory (day DATE, sku TEXT, qty INT)", GRID, {"snapshot": "day"}),
        ("acct (day DATE, name TEXT, closing_balance INT)", GRID, {"snapshot": "day"}),
        ("people (as_of_date DATE, team TEXT, n INT)", GRID, {"snapshot": "as_of_date"}),
        ("fact_inventory_daily (day DATE, sku TEXT, qty INT)", GRID, {"snapshot": "day"}),
        ("ledger (day DATE, name TEXT, balance INT)", GRID.replace("31','b", "31','a"), {}),
        ("t (\nloekz TEXT -- deletion flag\n)", "('X'), ('')", {"deleted_marker": "loekz"}),
        (
            "reps (rep_key INT, employee_id INT, eff_end_dt DATE)",
            "(1, 7, '2025-01-01'), (2, 7, '2999-12-31')",
            {"current_marker": "eff_end_dt"},
        ),
        ("deletions (deleted_at DATE, what TEXT, n INT)", GRID, {}),
        ("orders (del_dt DATE)", "('2025-01-01'), (NULL)", {}),
        ("seasons (name TEXT, is_current INT)", "('a', 0), ('b', 1)", {}),
        ("coupons (coupon_id INT, valid_to DATE)", "(1, '2025-01-01'), (2, NULL)", {}),
        (
            "items (item_id INT, valid_to DATE)",
            "(1, '2025-01-01'), (1, '9999-12-31')",
            {"current_marker": "valid_to"},
        ),
        ("t (_fivetran_deleted BOOLEAN)", "(0)", {"deleted_marker": "_fivetran_deleted"}),
        ("t (deleted_at INTEGER)", "(0), (1738400000)", {"deleted_marker": "deleted_at"}),
    ],
)
def test_a_table(catalog_of, table, rows, facts):
    name = table.partition(" ")[0]
    found = catalog_of(f"CREATE TABLE {table}; INSERT INTO {name} VALUES {rows}")[name]
    names = ("snapshot", "deleted_marker", "current_marker")
    assert {n: getattr(found, n) for n in names if getattr(found, n)} == facts


def test_keys_of_a_legacy_schema_with_none_declared(catalog_of):
    catalog = catalog_of("""
        CREATE TABLE CUST_MSTR (cust_nbr INT, cust_nm TEXT);
        CREATE TABLE ORD_HDR (ord_no INT, ship_cust_nbr INT, bill_cust_nbr INT);
        CREATE TABLE ORD_LN (ord_no INT, ln_no INT, qty INT, PRIMARY KEY (ord_no, ln_no));
        CREATE TABLE RTN (rtn_id INT, ord_no INT, ln_no INT);
        INSERT INTO CUST_MSTR VALUES (1, 'a'), (2, 'b');
        INSERT INTO ORD_HDR VALUES (10, 1, 2), (11, 1, 2);
        INSERT INTO ORD_LN VALUES (10, 1, 5), (10, 2, 5), (11, 1, 5);
        INSERT INTO RTN VALUES (1, 10, 2), (2, 10, 2);
    """)
    assert {(key.table, *key.columns, key.target) for key in catalog.foreign_keys} == {
        ("ORD_HDR", "ship_cust_nbr", "CUST_MSTR"),
        ("ORD_HDR", "bill_cust_nbr", "CUST_MSTR"),
        ("ORD_LN", "ord_no", "ORD_HDR"),
        ("RTN", "ord_no", "ORD_HDR"),
        ("RTN", "ord_no", "ln_no", "ORD_LN"),
    }


def test_keys_whose_names_do_not_say_where_they_point(catalog_of):
    catalog = catalog_of("""
        CREATE TABLE "Staff List" ("Emp No" INT, name TEXT);
        CREATE TABLE absences (day DATE, "Emp No" INT, reason TEXT);
        CREATE TABLE reasons (code TEXT PRIMARY KEY, meaning TEXT);
        CREATE TABLE User (Id TEXT PRIMARY KEY, ManagerId TEXT);
        CREATE TABLE Deal (Id TEXT PRIMARY KEY, OwnerId TEXT, ImportId TEXT);
        CREATE TABLE left_rows (row_id INT, a INT);
        CREATE TABLE right_rows (row_id INT, b INT, c INT);
        INSERT INTO "Staff List" VALUES (1, 'a'), (2, 'b');
        INSERT INTO absences VALUES ('2025-01-01', 1, 'S'), ('2025-01-01', 2, 'S');
        INSERT INTO reasons VALUES ('S', 'Sick'), ('H', 'Holiday');
        INSERT INTO User VALUES ('005A', NULL), ('005B', '005A'), ('005C', '005B');
        INSERT INTO Deal VALUES ('006A', '005A', '005A'), ('006B', '005C', '007B');
        INSERT INTO left_rows VALUES (1, 1), (2, 1);
        INSERT INTO right_rows VALUES (1, 1, 1), (2, 1, 1);
    """)
    assert {(key.table, *key.columns, key.target) for key in catalog.foreign_keys} == {
        ("absences", "Emp No", "Staff List"),
        ("absences", "reason", "reasons"),
        ("User", "ManagerId", "User"),
        ("Deal", "OwnerId", "User"),
    }


def test_a_length_of_time_is_a_measure(catalog_of):
    catalog = catalog_of('CREATE TABLE t ("Reply Time (min)" INT); INSERT INTO t VALUES (5), (7)')
    assert catalog["t"].columns[0].part == "measure"


def test_two_figures_for_each_shop_and_year_are_no_parent_and_child(catalog_of):
    rows = "(1, 2022, 5), (1, 2023, 5), (1, 2024, 5), (2, 2024, 5)"
    catalog = catalog_of(f"""
        CREATE TABLE shops (id INTEGER PRIMARY KEY);
        CREATE TABLE rents (shop_id INT, year INT, rent INT);
        CREATE TABLE wages (shop_id INT, year INT, wage INT);
        INSERT INTO shops VALUES (1), (2);
        INSERT INTO rents VALUES {rows};
        INSERT INTO wages VALUES {rows};
    """)
    assert {key.target for key in catalog.foreign_keys} == {"shops"}


def test_it_says_what_one_row_is(make_database):
    path = make_database(
        """
        CREATE TABLE branches (id INTEGER PRIMARY KEY, size INTEGER);
        CREATE TABLE parcels (parcel_no TEXT, weight INTEGER);
        CREATE TABLE rates (zone TEXT, day DATE, rate REAL, PRIMARY KEY (zone, day));
        CREATE TABLE scans (parcel_no TEXT, size INTEGER);
        INSERT INTO parcels VALUES ('P1', 2), ('P2', 2);
        INSERT INTO scans VALUES ('P1', 1), ('P1', 1);
        """
    )
    with closing(open_source(path, 30)) as source:
        assert list(map(rows_of, study(source).catalog.tables)) == [
            "There is one row for each branch, known by its id.",
            "There is one row for each parcel_no.",
            "There is one row for each zone and day.",
            "No known key tells its rows apart.",
        ]
