import json
from collections import Counter
from pathlib import Path

import pytest

from rosesql.errors import InputError
from rosesql.evaluation.dataset import Exchange, read_dialogues

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TURN = ("Who lives in Tromsø?", "SELECT 1")


def test_reads_sparc_and_ignores_its_other_fields(databases, tmp_path):
    turn = {"utterance": "Who?", "query": "SELECT 1", "sql": {}, "utterance_toks": ["Who", "?"]}
    entries = [
        {"database_id": "shop", "interaction": []},
        {"database_id": "branch", "interaction": [turn], "final": {}},
    ]
    (file := tmp_path / "dev.json").write_text(json.dumps(entries))
    [dialogue] = read_dialogues(file, databases, None, 0)
    assert dialogue.position == 1
    assert dialogue.database == databases / "branch" / "branch.sqlite"
    assert dialogue.turns == (Exchange("Who?", "SELECT 1"),)
    assert not dialogue.typed


def test_reads_mmsql(databases, tmp_path):
    turns = [
        {"isuser": True, "text": "The best?", "type": "ambiguous"},
        {"isuser": False, "text": "By what?", "query": ""},
        {"isuser": True, "text": "By total", "type": "answerable"},
        {"isuser": False, "text": "", "query": "SELECT 1"},
        {"isuser": False, "text": "", "query": "SELECT 2"},
        {"isuser": True, "text": "Thanks", "type": "improper"},
    ]
    (file := tmp_path / "test.json").write_text(json.dumps([{"db_name": "shop", "turns": turns}]))
    [dialogue] = read_dialogues(file, databases, None, 0)
    assert dialogue.typed
    assert dialogue.turns == (
        Exchange("The best?", "", "ambiguous"),
        Exchange("By total", "SELECT 1", "answerable"),
        Exchange("Thanks", "", "improper"),
    )


def test_one_typed_turn_makes_the_whole_file_typed_whatever_the_sample(databases, write_set):
    file = write_set(("shop", TURN), ("shop", ("Hello", "", "improper")))
    drawn = {read_dialogues(file, databases, 1, seed)[0] for seed in range(10)}
    assert {(d.position, d.typed) for d in drawn} == {(0, True), (1, True)}


def test_a_seed_fixes_the_sample(databases, write_set):
    file = write_set(*[("shop", TURN)] * 20)

    def positions(sample, seed):
        return [dialogue.position for dialogue in read_dialogues(file, databases, sample, seed)]

    assert positions(3, 1) == [2, 4, 18]
    assert positions(3, 2) != positions(3, 1)
    assert positions(99, 1) == list(range(20))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_what_editors_save(databases, write_set, encoding):
    file = write_set(("shop", TURN))
    text = json.dumps(json.loads(file.read_text()), ensure_ascii=False, indent=2)
    file.write_text(text, encoding=encoding, newline="\r\n")
    assert read_dialogues(file, databases, None, 0)[0].turns == (Exchange(*TURN),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not in the SParC"),
        (b"\xff\xfe\xfd", "not in the SParC"),
        (b"[" * 100_000, "not in the SParC"),
        (b"{}", "not in the SParC"),
        (b"[]", "holds no dialogue"),
        (b'[{"database_id": "shop"}]', "field `interaction`"),
        (b'[{"turns": []}]', "field `db_name`"),
        (b'[{"database_id": "shop", "interaction": [{"utterance": "a"}]}]', "no gold query"),
        (b'[{"database_id": "gone", "interaction": [{"utterance": "a"}]}]', "gone.sqlite"),
        (b'[{"db_name": "shop", "turns": [{"isuser": true, "type": "vague"}]}]', "vague"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(databases, tmp_path, content, message):
    (file := tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_dialogues(file, databases, None, 0)


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not in ../shared/data")
@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("sparc_dev", {"answerable": 1144}),
        ("cosql_dev", {"answerable": 948}),
        ("mmsql_test", {"answerable": 521, "ambiguous": 77, "unanswerable": 21, "improper": 139}),
    ],
)
def test_reads_every_turn_of_the_public_sets(name, types):
    dialogues = read_dialogues(DATA / "report" / f"{name}.json", DATA / "databases", None, 0)
    assert Counter(turn.type for dialogue in dialogues for turn in dialogue.turns) == types
