from datetime import date

import pytest

import rosesql
from rosesql.linking import Linker
from rosesql.linking.mentions import Name, Number, Period

SCHEMA = """
CREATE TABLE staff_members (
    id INTEGER PRIMARY KEY, fname TEXT, surname TEXT, deptName TEXT, salary REAL, birthdate DATE,
    qty INTEGER, "Café" TEXT
);
"""
TODAY = date(2025, 3, 30)


@pytest.fixture
def link(make_database):
    with rosesql.connect(make_database(SCHEMA)) as database:
        knowledge = database._knowledge
    return lambda text, literal=False: Linker(knowledge, literal).link(text, TODAY)


@pytest.mark.parametrize(
    ("words", "column"),
    [
        ("salaries", "salary"),
        ("wage", "salary"),
        ("salery", "salary"),
        ("department name", "deptName"),
        ("deptname", "deptName"),
        ("first name", "fname"),
        ("last name", "surname"),
        ("birth date", "birthdate"),
        ("quantity", "qty"),
        ("cafe", "Café"),
    ],
)
def test_words_link_to_a_column(words, column, link):
    [name] = link(f"show the {words}").all(Name)
    assert max(name.columns, key=name.columns.get).name == column


def test_a_literal_linker_knows_no_synonym_or_date(link):
    links = link("the wage last month", literal=True)
    assert not links.all(Name)
    assert not links.all(Period)


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("twenty-one", 21),
        ("1,250.5", 1250.5),
        ("3k", 3000),
        ("two hundred thousand", 200_000),
        ("1.5 million", 1_500_000),
        ("-4", -4),
        ("a dozen", 12),
    ],
)
def test_numbers_are_read(words, value, link):
    assert [number.value for number in link(f"salary above {words}").all(Number)] == [value]


@pytest.mark.parametrize(
    ("words", "first", "after"),
    [
        ("last month", "2025-02-01", "2025-03-01"),
        ("this week", "2025-03-24", "2025-03-31"),
        ("Q4 2023", "2023-10-01", "2024-01-01"),
        ("may 4 1998", "1998-05-04", "1998-05-05"),
        ("29 February 2024", "2024-02-29", "2024-03-01"),
        ("25/12/2020", "2020-12-25", "2020-12-26"),
        ("the 1990s", "1990-01-01", "2000-01-01"),
        ("the last 3 days", "2025-03-28", "2025-03-31"),
        ("December", "2024-12-01", "2025-01-01"),
    ],
)
def test_periods_are_read(words, first, after, link):
    [period] = link(f"born in {words}").all(Period)
    assert (str(period.first), str(period.after)) == (first, after)


def test_a_date_that_could_be_either_way_round_is_not_guessed(link):
    assert not link("born on 03/04/2024").all(Period)


@pytest.mark.parametrize(
    ("word", "column"), [("active", "actv_flg"), ("charge", "chg"), ("specialty", "spclty")]
)
def test_a_name_without_its_vowels_is_linked(make_database, word, column):
    script = "CREATE TABLE crew (id INTEGER PRIMARY KEY, actv_flg TEXT, chg REAL, spclty TEXT);"
    with rosesql.connect(make_database(script)) as database:
        links = Linker(database._knowledge).link(f"the {word}", TODAY)
    assert [c.name for name in links.all(Name) for c in name.columns] == [column]


@pytest.mark.parametrize(
    ("words", "firsts"),
    [
        ("from January to June 2023", ["2023-01-01", "2023-06-01"]),
        ("from November to February 2024", ["2023-11-01", "2024-02-01"]),
        ("in December 2022 and again in January", ["2022-12-01", "2023-01-01"]),
        ("in October 2023 compared with September", ["2023-10-01", "2023-09-01"]),
        ("between April 1 and June 30 this year", ["2025-04-01", "2025-06-30"]),
        ("in November and last month", ["2024-11-01", "2025-02-01"]),
    ],
)
def test_a_year_that_is_given_once_holds_for_each_period(words, firsts, link):
    assert [str(period.first) for period in link(words).all(Period)] == firsts
