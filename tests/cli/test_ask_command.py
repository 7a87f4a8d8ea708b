import pytest

FIELDS = set("kind message sql columns rows truncated options state changes seconds".split())
COUNT = "How many customers are there?"
IN_GERMANY = "How many customers are in Germany?"
SQL = "SELECT COUNT(*) FROM customers"


def test_several_questions_are_one_conversation(rosesql, model):
    model.replies += [f"{SQL} WHERE country = 'Germany'", f"{SQL} WHERE country = 'Japan'"]
    run = rosesql("ask", "--json", *model.flags, IN_GERMANY, "And in Japan?")
    first, second = run.objects
    assert run.status == 0
    assert first.keys() >= FIELDS
    assert (first["rows"], second["rows"]) == ([[2]], [[1]])
    assert "Germany" in second["changes"]["changed"][0]


def test_a_person_sees_the_changes_the_result_and_the_sql(rosesql, model):
    model.replies += [f"{SQL} WHERE country = 'Germany'", f"{SQL} WHERE country = 'Japan'"]
    run = rosesql("ask", *model.flags, "-", stdin=f"{IN_GERMANY}\nAnd in Japan?\n")
    first, second = run.out.split("> And in Japan?")
    assert "kept" not in first
    for part in ("kept", "changed", "WHERE country = 'Japan'", "1 row in"):
        assert part in second


@pytest.mark.parametrize(
    ("question", "kind", "status"),
    [
        ("Hello!", "chat", 0),
        ("Delete all customers", "refused", 0),
        ("", "error", 1),
        pytest.param("customers " * 5000, "error", 1, id="enormous"),
    ],
)
def test_only_an_error_fails_and_later_questions_are_answered(
    rosesql, model, question, kind, status
):
    model.replies.append(SQL)
    run = rosesql("ask", "--json", *model.flags, question, COUNT)
    assert [reply["kind"] for reply in run.objects] == [kind, "answer"]
    assert run.status == status


def test_max_rows_cuts_and_says_so(rosesql, model):
    model.replies.append("SELECT name FROM customers")
    (reply,) = rosesql("ask", "--json", "--max-rows", 3, *model.flags, "List customers").objects
    assert (len(reply["rows"]), reply["truncated"]) == (3, True)
