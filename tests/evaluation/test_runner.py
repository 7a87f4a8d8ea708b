import json
from contextlib import contextmanager

import pytest

from rosesql.errors import InputError, ModelError
from rosesql.evaluation.dataset import read_dialogues
from rosesql.evaluation.runner import Said, evaluate


class Echo:
    """Answers question n with SELECT n, and keeps what each conversation was asked."""

    def __init__(self, stop_at=None, stop_with=KeyboardInterrupt):
        self.opened, self.chats = [], []
        self._stop_at, self._stop_with = stop_at, stop_with

    @contextmanager
    def __call__(self, database):
        self.opened.append(database.stem)
        yield self._start

    def _start(self):
        self.chats.append(chat := [])

        def ask(question):
            if question == self._stop_at:
                raise self._stop_with
            chat.append(question)
            return Said("answer", f"SELECT {question}", "high")

        return ask


@pytest.fixture
def dialogues(databases, write_set):
    file = write_set(
        ("shop", ("1", "SELECT 1"), ("2", "SELECT 0")),
        ("branch", ("3", "SELECT 3")),
        ("shop", ("4", "SELECT 4"), ("5", "SELECT 5")),
    )
    return read_dialogues(file, databases, None, 0)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "runs" / "out.jsonl"


@pytest.mark.parametrize("jobs", [1, 3])
def test_writes_a_line_a_turn_in_the_order_of_the_file(dialogues, out, jobs):
    evaluate(dialogues, system := Echo(), out, "run", jobs)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(x["dialogue"], x["turn"], x["kind"], x["sql"], x["correct"]) for x in lines] == [
        (0, 0, "answer", "SELECT 1", True),
        (0, 1, "answer", "SELECT 2", False),
        (1, 0, "answer", "SELECT 3", True),
        (2, 0, "answer", "SELECT 4", True),
        (2, 1, "answer", "SELECT 5", True),
    ]
    assert {line["timed"] for line in lines} == {jobs == 1}
    assert sorted(system.opened) == ["branch", "shop"]
    assert sorted(system.chats) == [["1", "2"], ["3"], ["4", "5"]]


def test_resumes_at_the_start_of_the_dialogue_that_was_cut(dialogues, out):
    with pytest.raises(KeyboardInterrupt):
        evaluate(dialogues, Echo(stop_at="5"), out, "run")
    reported = []

    @contextmanager
    def progress(*totals):
        reported.append(totals)
        yield reported.append

    assert len(evaluate(dialogues, system := Echo(), out, "run", progress=progress)) == 5
    assert sorted(system.chats) == [["3"], ["4", "5"]]
    assert reported == [("run", 5, 2), 1, 1, 1]


def test_a_failure_in_one_job_stops_the_run(dialogues, out):
    with pytest.raises(ModelError):
        evaluate(dialogues, Echo("3", ModelError), out, "run", jobs=2)
    assert '"dialogue":1' not in out.read_text()


@pytest.mark.parametrize(
    ("resave", "replayed"),
    [
        pytest.param(lambda data: data[:-20], [["4", "5"]], id="torn last line"),
        pytest.param(lambda data: data.replace(b"\n", b"\r\n\r\n"), [], id="blank lines"),
        pytest.param(lambda data: data.decode().encode("utf-8-sig"), [], id="byte order mark"),
        pytest.param(lambda data: data.replace(b'"turn":1', b'"turn":1.0'), [], id="1.0"),
        pytest.param(lambda data: data.replace(b',"timed":true', b""), [], id="untimed"),
    ],
)
def test_reads_a_file_that_was_saved_again(dialogues, out, resave, replayed):
    evaluate(dialogues, Echo(), out, "run")
    out.write_bytes(resave(out.read_bytes()))
    assert len(evaluate(dialogues, system := Echo(), out, "run")) == 5
    assert system.chats == replayed


def test_a_smaller_sample_keeps_the_other_lines(dialogues, out):
    evaluate(dialogues, Echo(), out, "run")
    assert [o.dialogue for o in evaluate(dialogues[1:2], Echo(), out, "run")] == [1]
    assert len(out.read_text().splitlines()) == 5


def test_never_mixes_two_runs(dialogues, out, databases, write_set):
    evaluate(dialogues, Echo(), out, "run")
    before = out.read_bytes()
    others = read_dialogues(write_set(("shop", ("9", "SELECT 9"))), databases, None, 0)
    for played, run in [(dialogues, "another run"), (others, "run")]:
        with pytest.raises(InputError, match="holds another run"):
            evaluate(played, Echo(), out, run)
    assert out.read_bytes() == before


@pytest.mark.parametrize("content", ["my notes", '{"dialogue": 0}', '[{"database_id": "shop"}]\n'])
def test_never_overwrites_another_file(dialogues, tmp_path, content):
    (out := tmp_path / "notes").write_text(content)
    with pytest.raises(InputError, match="Line 1"):
        evaluate(dialogues, Echo(), out, "run")
    assert out.read_text() == content


def test_a_folder_is_no_results_file(dialogues, tmp_path):
    with pytest.raises(InputError, match="Change --out"):
        evaluate(dialogues, Echo(), tmp_path, "run")
