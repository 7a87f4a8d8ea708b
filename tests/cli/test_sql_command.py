import subprocess
import sys

import pytest

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.mark.parametrize(
    ("query", "kind", "status", "rows"),
    [
        ("SELECT COUNT(*) FROM employees", "answer", 0, [[12]]),
        ("SELECT x'00ff', 1e999, NULL", "answer", 0, [["00ff", "Infinity", None]]),
        ("DELETE FROM employees", "refused", 1, []),
        ("SELECT nothing FROM", "error", 1, []),
        (ENDLESS.format("COUNT(*)"), "error", 1, []),
    ],
)
def test_json_and_exit_status(rosesql, query, kind, status, rows):
    run = rosesql("sql", "--json", "--timeout", 1, query)
    (reply,) = run.objects
    assert (reply["kind"], run.status, reply["rows"]) == (kind, status, rows)


def test_a_refusal_stays_out_of_standard_output(rosesql):
    run = rosesql("sql", "DROP TABLE employees")
    assert (run.status, run.out) == (1, "")
    assert "only reads" in run.err


def test_an_ascii_terminal_gets_escapes(rosesql):
    run = rosesql("sql", "SELECT 'Zürich 東京' AS city", env={"PYTHONIOENCODING": "ascii"})
    assert run.status == 0
    assert run.out.isascii()
    assert r"Z\xfcrich \u6771\u4eac" in run.out


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_early_causes_no_complaint(flags):
    command = [sys.executable, "-m", "rosesql", "sql", *flags, ENDLESS.format("i")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
