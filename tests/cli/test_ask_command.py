import json

import pytest

FIELDS = set("kind message sql columns rows truncated options state changes seconds".split())
COUNT = "How many customers are there?"
IN_GERMANY = "How many customers are in Germany?"


def test_several_questions_are_one_conversation(rosesql, model):
    run = rosesql("ask", "--json", IN_GERMANY, "And in Japan?")
    first, second = run.objects
    assert run.status == 0
    assert first.keys() >= FIELDS
    assert (first["rows"], second["rows"]) == ([[2]], [[1]])
    assert "Germany" in second["changes"]["changed"][0]


def test_a_person_sees_the_changes_the_result_and_the_sql(rosesql, model):
    run = rosesql("ask", "-", stdin=f"{IN_GERMANY}\nAnd in Japan?\n")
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
    run = rosesql("ask", "--json", question, COUNT)
    assert [reply["kind"] for reply in run.objects] == [kind, "answer"]
    assert run.status == status


def test_max_rows_cuts_and_says_so(rosesql, model):
    (reply,) = rosesql("ask", "--json", "--max-rows", 3, "List customers").objects
    assert (len(reply["rows"]), reply["truncated"]) == (3, True)


def test_a_file_of_trajectories_reaches_the_prompt_and_a_bad_one_is_named(rosesql, model, tmp_path):
    ours = "SELECT count(DISTINCT name) FROM customers"
    path = tmp_path / "ours.json"
    path.write_text(json.dumps([{"interaction": [{"utterance": COUNT, "query": ours}]}]))
    assert rosesql("ask", "--trajectories", path, COUNT).status == 0
    assert ours in str(model.requests[0])
    path.write_text("{")
    run = rosesql("ask", "--trajectories", path, COUNT)
    assert (run.status, f"{path} is not in the SParC format" in run.err) == (1, True)
