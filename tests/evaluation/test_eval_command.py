import json

import pytest
from scripted import ScriptedModel

from rosesql.cli import main
from rosesql.evaluation import benchmark

COUNT = ("How many orders are there?", "SELECT count(*) FROM orders")
FREE = ("--decoding", "free", "--effort", "low")


@pytest.fixture
def loaded(monkeypatch):
    """The models that were loaded. Under the plain prompt, each always counts the orders."""
    models = []

    def load(choice, name, slots):
        model = ScriptedModel(table={None: COUNT[1]}, name=name or choice or "default")
        models.append(model)
        model.slots = slots
        return model

    monkeypatch.setattr(benchmark, "load_model", load)
    return models


@pytest.fixture
def run(loaded, databases, write_set, tmp_path, monkeypatch, capsys):
    """Gives the exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def call(*options, turns=(COUNT,)):
        file = write_set(("shop", *turns), ("branch", *turns))
        arguments = ["eval", str(file), "--databases", str(databases), "--out", "out.jsonl"]
        monkeypatch.setattr("sys.argv", ["rosesql", *arguments, *options])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, *capsys.readouterr()

    return call


def objects(out):
    return [json.loads(line) for line in out.splitlines()]


def test_a_person_gets_the_figures_and_a_progress_bar(run):
    status, out, err = run(*FREE)
    assert status == 0
    assert "2 dialogues, 2 turns, own history" in out
    assert "Question match 100.0 15.8 to 100.0 2 of 2" in " ".join(out.split())
    assert "Seconds a turn" in out
    assert "2/2" in err


def test_a_finished_run_asks_nothing_again(run, loaded):
    assert run("--method", "plain")[1] == run("--method", "plain")[1]
    assert [len(model.requests) for model in loaded] == [2, 0]


def test_compares_models_and_methods(run, tmp_path):
    status, out, _ = run("--json", "--method", "both", "--model", "a/x", "--model", "y", *FREE)
    assert status == 0
    found = objects(out)
    assert [line["kind"] for line in found] == ["summary", "summary", "lift"] * 2
    assert found[2]["baseline"] == "a/x, plain"
    assert found[2]["question_match"] == {"percent": 0, "low": 0, "high": 0}
    files = ["out-a-x-full.jsonl", "out-a-x-plain.jsonl", "out-y-full.jsonl", "out-y-plain.jsonl"]
    assert [line["results"] for line in found if line["kind"] == "summary"] == files
    assert sorted(path.name for path in tmp_path.glob("*.jsonl")) == files


def test_compares_the_models_of_one_server(run):
    _, out, _ = run("--json", "--method", "plain", "--model-name", "a", "--model-name", "b")
    assert [line["run"] for line in objects(out)] == ["a, plain", "b, plain"]


def test_two_models_never_share_a_file(run):
    status, _, err = run("--method", "plain", "--model", "x", "--model", "x")
    assert status == 1
    assert "Two models are named x" in err


def test_jobs_are_model_slots_and_give_no_timings(run, loaded):
    [summary] = objects(run("--json", "--method", "plain", "--jobs", "2")[1])
    assert (loaded[0].slots, summary["seconds_per_turn"]) == (2, None)


def test_a_cache_spares_the_model_and_gives_no_timings_even_later(run, loaded):
    for options in (["--cache", "cache.sqlite"], []):
        [summary] = objects(run("--json", "--method", "plain", *options)[1])
        assert summary["seconds_per_turn"] is None
    assert len(loaded[0].requests) == 1  # Both databases have the same tables.


def test_typed_turns_are_scored_by_their_kind_of_reply(run):
    turns = [COUNT, ("Delete all orders", "", "improper"), (COUNT[0], "", "ambiguous")]
    status, out, _ = run("--method", "both", *FREE, turns=turns)
    words = " ".join(out.split())
    assert status == 0
    for line in ("TDEX 66.7", "TDEX 33.3", "TDEX +33.3", "improper recall 100.0", "own history"):
        assert line in words


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--without", "magic"], "choose from dependency"),
        (["--method", "plain", "--without", "checks"], "only apply to --method full"),
        (["--model", "a", "--model", "b", "--model-name", "c"], "one --model-name for each"),
        (["--sample", "0"], "--sample"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_a_wrong_call_loads_no_model(run, loaded, options, message):
    status, _, err = run(*options)
    assert (status, loaded) == (2, [])
    assert message in err


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--databases", "nowhere"], "which is missing"), (["--cache", "set.json"], "a cache")],
)
def test_a_script_gets_a_failure_as_json(run, options, message):
    status, out, _ = run("--json", *options)
    [error] = objects(out)
    assert (status, error["kind"]) == (1, "error")
    assert message in error["message"]
