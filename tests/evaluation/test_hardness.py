import pytest

from rosesql.evaluation.hardness import hardness

CASES = [
    ("easy", "SELECT count(*) FROM t"),
    ("easy", "SELECT a FROM t WHERE b > = 1"),
    ("easy", "SELECT a FROM t WHERE b BETWEEN 1 AND 2"),
    ("easy", "SELECT a FROM t GROUP BY a HAVING count(*) > 1"),
    ("easy", "SELECT count(*) FROM (SELECT a FROM t WHERE b = 1 UNION SELECT a FROM u)"),
    ("medium", "SELECT a, b FROM t"),
    ("medium", "SELECT a FROM t WHERE b = 1 AND c = 2"),
    ("medium", "SELECT a FROM t WHERE b LIKE 'x%'"),
    ("medium", "SELECT a FROM t ORDER BY b LIMIT 1"),
    ("medium", "SELECT a, count(*) FROM t JOIN u ON t.k = u.k GROUP BY a"),
    ("hard", "SELECT a FROM t GROUP BY a ORDER BY count(*) DESC LIMIT 1"),
    ("hard", "SELECT a FROM t, u, v WHERE b = 1"),
    ("hard", "SELECT min(a), max(a) FROM t WHERE b = 1 AND c = 2"),
    ("hard", "SELECT a FROM t WHERE b > (SELECT avg(b) FROM t WHERE c = 1 OR c = 2)"),
    ("hard", "SELECT a FROM t WHERE k NOT IN (SELECT k FROM u)"),
    ("hard", "SELECT a FROM t EXCEPT SELECT a FROM u UNION SELECT a FROM v"),
    ("extra", "SELECT count(*) FROM t WHERE k NOT IN (SELECT k FROM u)"),
    ("extra", "SELECT a, b FROM t WHERE c = 1 OR c = 2"),
    ("extra", "SELECT a FROM t JOIN u ON t.k = u.k GROUP BY a ORDER BY count(*) LIMIT 1"),
    ("extra", "SELECT a FROM t JOIN u ON t.k = u.k WHERE b = 1 INTERSECT SELECT a FROM t"),
    (None, "Which one do you mean?"),
    (None, "hello"),
    (None, ""),
]


@pytest.mark.parametrize(("level", "sql"), CASES)
def test_level(level, sql):
    assert hardness(sql) == level
