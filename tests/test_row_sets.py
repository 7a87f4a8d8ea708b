import pytest
from row_sets import same_rows

EXPECTED = [("a", 1, 2), ("b", 2, 1)]


@pytest.mark.parametrize(
    ("rows", "in_order", "is_the_same"),
    [
        ([[1, "a", 2], [2, "b", 1.0000000001]], True, True),
        ([["b", 2, 1], ["a", 1, 2]], False, True),
        ([["b", 2, 1], ["a", 1, 2]], True, False),
        ([["a", 1, 2], ["b", 1, 2]], False, False),
        ([["a", 1, 2], [2, "b", 1]], False, False),
        ([["a", 1], ["b", 2]], False, False),
        ([], False, False),
    ],
)
def test_columns_may_move_but_cells_may_not(rows, in_order, is_the_same):
    assert same_rows(rows, EXPECTED, in_order) == is_the_same
