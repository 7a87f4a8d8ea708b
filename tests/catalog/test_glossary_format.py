import pytest
from hypothesis import given
from hypothesis import strategies as st

from rosesql.catalog.glossary import (
    Description,
    Hiding,
    Link,
    Synonyms,
    Term,
    Values,
    parse_glossary,
    plain,
    written,
)

READ = [
    ("describe a.b: Order # on it: 5", Description(("a", "b"), "Order # on it: 5")),
    ('DESCRIBE\t"a b" . [c.d]:x', Description(("a b", "c.d"), "x")),
    ("describe “a b”.`c`: It’s", Description(("a b", "c"), "It's")),
    ('synonym a: C#, rep\'s pay,, C#; "x y" # why', Synonyms(("a",), ("C#", "rep's pay", "x y"))),
    ("metric net  pay=SUM(a.b) # why", Term("net pay", "SUM(a.b)", "metric")),
    ("filter “no 1” = a.b\xa0= ‘#1  x’ # it's so", Term("no 1", "a.b = '#1  x'", "filter")),
    (
        "filter irish = a.b = 'O’Brien' OR \"#\" = 1",
        Term("irish", "a.b = 'O’Brien' OR \"#\" = 1", "filter"),
    ),
    (
        'metric cash = SUM(a.b) ;BY a."c d"; in US $;balance; # why',
        Term("cash", "SUM(a.b)", "metric", ("a", "c d"), "US $", True),
    ),
    ("exclude odd = a.b = 'x;y';", Term("odd", "a.b = 'x;y'", "exclude")),
    ("values a.b: x y, 'p, q','it''s' # why", Values(("a", "b"), ("x y", "p, q", "it's"))),
    ("join a.b=c.d and e = f # why", Link(((("a", "b"), ("c", "d")), (("e",), ("f",))))),
    ('  hide a."b""c" # why', Hiding(("a", 'b"c'))),
]
REFUSED = [
    ("hdie a.b", "Did you mean hide?"),
    ("SELECT 1", "Start it with"),
    ("hide a.b, a.c", "hide TABLE.COLUMN"),
    ("hide a.b c", "double quotes"),
    ("hide a.b.c", "hide TABLE.COLUMN"),
    ("describe a.b:", "what it holds"),
    ("synonym a: , # none", "one word"),
    ("metric = SUM(a)", "metric PHRASE"),
    ("filter x = # none", "filter PHRASE"),
    ("join a.b = c.d AND", "join TABLE"),
    ("metric x = SUM(a); monthly", "by TABLE.DATE"),
    ("filter x = a > 1; in EUR", "A metric takes"),
    ("format one", "format 1"),
    ("format 0", "format 1"),
]
PIECES = st.sampled_from([*"\"'`[]“”’.:=#, \tab1é\0", " AND "]) | st.characters()
STARTS = st.sampled_from(["describe", "synonym", "metric", "filter", "join", "hide", "x"])
NAMES = st.text(PIECES.filter(lambda piece: len(piece) == 1), min_size=1).filter(plain)


@pytest.mark.parametrize(("line", "entry"), READ)
def test_a_line_is_read(line, entry):
    assert parse_glossary(f"format 1\r\n\r# note\n{line}") == ({4: entry}, [])


@pytest.mark.parametrize(("line", "advice"), REFUSED)
def test_a_bad_line_says_what_to_do_and_spares_the_next(line, advice):
    entries, (mistake,) = parse_glossary(f"{line}\nhide a.b")
    assert (mistake.line, list(entries)) == (1, [2])
    assert advice in mistake.message


def test_a_newer_format_gets_only_the_advice_to_upgrade():
    entries, (mistake,) = parse_glossary("mask a.b\nformat 2\nhide a.c")
    assert (entries, mistake.line) == ({}, 2)
    assert "Upgrade" in mistake.message


@given(st.lists(st.tuples(STARTS, st.lists(PIECES.filter(lambda p: p not in "\r\n")))))
def test_no_line_is_silently_skipped(lines):
    text = "\n".join(f"{start} {''.join(rest)}" for start, rest in lines)
    entries, mistakes = parse_glossary(text)
    assert sorted([*entries, *(m.line for m in mistakes)]) == list(range(1, len(lines) + 1))


@given(NAMES, NAMES)
def test_any_name_can_be_written(table, column):
    expected = Hiding((plain(table), plain(column)))
    assert parse_glossary(f"hide {written(table, column)}") == ({1: expected}, [])
