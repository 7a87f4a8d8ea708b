UNDECLARED = """
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE pets (id INTEGER PRIMARY KEY, weight REAL, owner_id INTEGER);
INSERT INTO owners VALUES (1, 'Ada'), (2, 'Bo');
INSERT INTO pets VALUES (1, 3.5, 1), (2, 9.0, 2), (3, 4.1, 2);
"""


def test_schema_gives_parts_and_inferred_keys(rosesql, make_database):
    path = make_database(UNDECLARED)
    (schema,) = rosesql("schema", "--json", "--db", path).objects
    assert [c["part"] for c in schema["tables"][1]["columns"]] == ["key", "measure", "key"]
    assert [(k["target"], k["declared"]) for k in schema["foreign_keys"]] == [("owners", False)]
    assert "to owners.id (inferred)" in rosesql("schema", "--db", path).out


def test_doctor_names_the_model(rosesql, model):
    model.replies.append("OK")
    run = rosesql("doctor")
    assert run.status == 0
    assert "stand-in answered" in run.out
    assert "6 tables" in run.out


def test_doctor_runs_every_check_and_names_a_model_that_fails(rosesql, model, tmp_path):
    run = rosesql("doctor", "--json", "--db", tmp_path / "missing.sqlite")
    failed = {o["check"]: o["message"] for o in run.objects if o["kind"] == "error"}
    assert run.status == 1
    assert failed.keys() == {"database", "model"}
    assert failed["model"].startswith("stand-in")
