import json

QUERY = "SELECT name FROM employees WHERE salary > 100000"


def test_each_line_that_is_not_blank_gets_one_object(rosesql):
    lines = [QUERY.encode(), b" ", b"SELECT wage FROM employees", b"SELECT '\xff'", b"SELECT 1"]
    run = rosesql("state", "--json", "-", stdin=b"\r\n".join(lines))
    assert [o["kind"] for o in run.objects] == ["answer", "error", "error", "answer"]
    assert run.objects[0]["sql"] == QUERY
    assert run.status == 1


def test_a_state_or_a_whole_reply_renders(rosesql):
    (lifted,) = rosesql("state", "--json", QUERY).objects
    run = rosesql("state", "--json", "--render", json.dumps(lifted["state"]), json.dumps(lifted))
    assert [(o["sql"], o["state"]) for o in run.objects] == [(QUERY, lifted["state"])] * 2


def test_an_edited_state_is_checked_against_the_database(rosesql):
    text = json.dumps(rosesql("state", "--json", QUERY).objects[0]["state"])
    edits = [("100000", "5"), ("salary", "wage"), ("employees", "staff"), ("{", ""), (text, "[]")]
    run = rosesql("state", "--json", "--render", *(text.replace(*edit) for edit in edits))
    edited, *errors = run.objects
    assert edited["sql"] == QUERY.replace("100000", "5")
    for error, said in zip(errors, ["wage", "staff", "not JSON", "not a role state"], strict=True):
        assert error["kind"] == "error"
        assert said in error["message"]


def test_a_person_sees_the_roles(rosesql):
    out = rosesql("state", QUERY).out
    assert "filtered" in out
    assert QUERY in out
