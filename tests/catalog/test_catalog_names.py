import pytest

from rosesql.catalog.names import fold, singular, spoken, words


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("InvoiceLineID", "invoice line id"),
        ("invoice_line_id", "invoice line id"),
        ("HTMLPage", "html page"),
        ("UserIDs", "user ids"),
        ("Unit Price (2020)", "unit price 2020"),
        ("address2", "address 2"),
    ],
)
def test_a_name_is_split_into_words(name, expected):
    assert " ".join(words(name)) == spoken(name) == expected


@pytest.mark.parametrize("name", ["prénom", "pre\u0301nom", "किताब", "%"])
def test_a_spoken_name_keeps_its_letters(name):
    assert spoken(name) == name


def test_folding_drops_case_and_accents():
    assert fold("São STRAßE") == "sao strasse"


@pytest.mark.parametrize(
    "pair",
    "orders:order cities:city addresses:address boxes:box matches:match statuses:status "
    "courses:course warehouses:warehouse causes:cause movies:movie people:person buses:bus "
    "series:series status:status class:class analysis:analysis ties:tie".split(),
)
def test_singular(pair):
    plural, expected = pair.split(":")
    assert singular(plural) == expected
