import json
from dataclasses import replace

import pytest
from scripted import ScriptedModel, text_of
from stub_readers import DEMO, context_for, pipeline_on, turn_of, vocabulary_for

import rosesql
from rosesql.errors import InputError
from rosesql.reading import trajectories
from rosesql.reading.trajectories import Trajectory
from rosesql.reading.trajectory_search import TrajectorySearch
from rosesql.turns.history import Example

LISTED = "SELECT name FROM customers WHERE country = 'Germany'"
COUNTED = "SELECT status, count(*) FROM orders GROUP BY status"
DORMANT = "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)"


def found(question, embedder, *history, supplied=(), confirmed=()):
    pipeline = pipeline_on(DEMO)
    context = replace(context_for(question, pipeline, *history), confirmed=confirmed)
    lesson = TrajectorySearch(supplied).find(context, vocabulary_for(pipeline.knowledge), embedder)
    return [lesson.example] if lesson.example else list(lesson.drills)


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("running total of sales by month", "running("),
        ("median price per category", "median("),
        ("why were orders so low in May?", "why("),
        ("how many customers who first ordered in May came back in June, in percent", "retention("),
        ("orders by status, with a grand total underneath", "ROLLUP"),
    ],
)
def test_the_bank_shows_the_form_that_a_question_needs(embedder, question, form):
    examples = found(question, embedder)
    assert any(form in example.reply for example in examples), examples
    assert not any(example.follows for example in examples)


@pytest.mark.parametrize(
    "question",
    [
        "customers who never placed an order",
        "total value of the orders of last year",
        "the first names of the employees",
        "which order is the most recent?",
    ],
)
def test_a_form_that_the_fixed_examples_show_is_not_shown_again(embedder, question):
    assert found(question, embedder) == []


@pytest.mark.parametrize("ours", [LISTED, COUNTED])
def test_of_two_alike_questions_the_one_after_an_isomorphic_state_is_best(embedder, ours):
    like = {
        LISTED: "SELECT title FROM employees WHERE name = 'Ann'",
        COUNTED: "SELECT tier, count(*) FROM customers GROUP BY tier",
    }
    supplied = tuple(
        Trajectory("now wibble it", f"{previous} LIMIT 1", previous, follows=True)
        for previous in like.values()
    )
    turn = turn_of("Tell me", ours, pipeline_on(DEMO))
    assert found("now wibble it", embedder, turn, supplied=supplied)[-1].previous == like[ours]


def test_a_confirmed_answer_guides_only_questions_like_its_own(embedder):
    plan = turn_of("Tell me", DORMANT, pipeline_on(DEMO)).plan
    confirmed = [Example("Which customers are dormant?", None, plan)]
    alike, unlike = (
        [each.reply for each in found(question, embedder, confirmed=confirmed)]
        for question in ("How many customers are dormant?", "What is the average salary?")
    )
    assert (alike[-1], DORMANT in unlike) == (DORMANT, False)


def dialogues(*turns):
    interaction = [{"utterance": question, "query": sql} for question, sql in turns]
    return json.dumps([{"database_id": "demo", "interaction": interaction}])


def test_a_file_of_dialogues_joins_the_bank(tmp_path):
    turns = [("Which customers are dormant?", DORMANT), ("and?", "SELECT nothing FROM"), ("", "")]
    (path := tmp_path / "ours.json").write_text(dialogues(*turns, ("how many?", "SELECT 1")))
    model = ScriptedModel(table={"Which customers are dormant now?": DORMANT})
    with rosesql.connect(None, model, trajectories=path) as database:
        chat = database.conversation()
        assert chat.ask("Which customers are dormant now?").rows == [["Glimmerton Travel"]]
        assert chat.ask("how many?").rows == [[1]]
    assert DORMANT in text_of(model.requests[0])


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (None, "Cannot read"),
        (b"", "SParC format"),
        (b"\xff\x00\xfe", "SParC format"),
        (b"[" * 100_000, "SParC format"),
        (b'{"interaction": []}', "SParC format"),
        (b'[{"interaction": [{"utterance": "Hello"}]}]', "query"),
        (dialogues(*[("Hello", "SELECT 1")] * 3).encode(), "more than 2 turns"),
    ],
    ids=["absent", "empty", "binary", "deep", "no list", "no query", "too long"],
)
def test_a_bad_file_is_refused_at_once(tmp_path, monkeypatch, content, says):
    monkeypatch.setattr(trajectories, "MOST_TURNS_IN_A_FILE", 2)
    path = tmp_path / "ours.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=says):
        rosesql.connect(trajectories=path)


@pytest.mark.parametrize("content", ["[]", dialogues(("", ""))])
def test_a_file_with_no_turns_changes_nothing(tmp_path, content):
    (path := tmp_path / "ours.json").write_text(content)
    with rosesql.connect(None, ScriptedModel(), trajectories=path) as database:
        assert database.conversation().ask("How many customers are there?").rows == [[8]]
