def test_ask_exports_its_last_answer(rosesql, model, tmp_path):
    path = tmp_path / "out.csv"
    run = rosesql(
        "ask", "--json", "--max-rows", 2, "--export", path, "List the names of the employees"
    )
    assert (run.status, len(run.objects), run.err) == (0, 1, f"Wrote 12 rows to {path}.\n")
    assert len(path.read_text().splitlines()) == 13


def test_a_bad_destination_is_refused_before_the_query(rosesql, tmp_path):
    run = rosesql("sql", "--export", tmp_path / "out.doc", "SELECT 1")
    assert (run.status, run.out) == (1, "")
    assert ".parquet" in run.err


def test_the_chat_asks_for_approval_and_exports(rosesql, model, tmp_path):
    question = "How many employees are there?"
    lines = [question, "n", question, "y", f"/export {tmp_path / 'a.jsonl'}"]
    run = rosesql("chat", "--json", "--approve", stdin="\n".join(lines))
    assert [(reply["kind"], reply["rows"]) for reply in run.objects[:2]] == [
        ("chat", []),
        ("answer", [[12]]),
    ]
    assert run.err.count("COUNT(*) AS employee_count FROM employees\nRun this query?") == 2
    assert (tmp_path / "a.jsonl").read_text() == '{"employee_count": 12}\n'
