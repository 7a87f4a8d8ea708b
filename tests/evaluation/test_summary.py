from pathlib import Path

import pytest

from rosesql.evaluation.dataset import Dialogue, Exchange
from rosesql.evaluation.results import Outcome
from rosesql.evaluation.summary import Scores

EASY, MEDIUM = Exchange("?", "SELECT a FROM t"), Exchange("?", "SELECT a, b FROM t")
RIGHT, WRONG = (EASY, "answer", True), (EASY, "answer", False)


def scores(*played, typed=False, seed=0, timed=True):
    """A dialogue is a list of (gold, kind, correct)."""
    dialogues = [
        Dialogue(position, Path(), tuple(turn[0] for turn in turns), typed)
        for position, turns in enumerate(played)
    ]
    outcomes = [
        Outcome(position, number, kind, None, correct, number + 1.0, "?", "run", timed)
        for position, turns in enumerate(played)
        for number, (_, kind, correct) in enumerate(turns)
    ]
    return Scores(dialogues, outcomes, seed)


def summary(*played, **options):
    return scores(*played, **options).summary(Path("out.jsonl"))


def counts(share):
    return share.count, share.of


def test_each_figure_has_its_own_denominator():
    found = summary(
        [RIGHT, (MEDIUM, "answer", True)],
        [WRONG, (MEDIUM, "error", False), (EASY, "chat", False), RIGHT, RIGHT, RIGHT],
    )
    assert (found.dialogues, found.turns, found.question_match.percent) == (2, 8, 62.5)
    assert counts(found.interaction_match) == (1, 2)
    by_turn = {turn: counts(share) for turn, share in found.by_turn.items()}
    assert by_turn == {"1": (1, 2), "2": (1, 2), "3": (0, 1), "4": (1, 1), "5+": (2, 2)}
    by_hardness = {level: counts(share) for level, share in found.by_hardness.items()}
    assert by_hardness == {"easy": (4, 6), "medium": (1, 2)}
    assert counts(found.queries_that_run) == (6, 7)
    assert counts(found.turns_answered) == (6, 8)
    assert (found.tdex, found.macro_f1, found.by_type) == (None, None, {})


def test_the_interval_is_as_wide_as_the_dialogues_allow_not_the_turns():
    # Half right of 100 independent units is 50 ± 9.8, however many turns each holds.
    match = summary(*[[RIGHT] * 5, [WRONG] * 5] * 50).question_match
    assert (match.low, match.percent, match.high) == pytest.approx((40.2, 50, 59.8), abs=1.3)


def test_a_seed_fixes_the_interval():
    played = [[RIGHT] * (n % 5) + [WRONG] * (1 + n % 3) for n in range(30)]
    assert summary(*played, seed=1) == summary(*played, seed=1) != summary(*played, seed=2)


def test_a_perfect_score_on_few_turns_is_not_called_certain():
    assert summary(*[[RIGHT]] * 10).question_match.low == 69.2
    assert summary(*[[WRONG]] * 10).question_match.high == 30.8


def test_the_lift_is_paired():
    # The dialogues differ widely, but each gains one turn in four.
    full = scores(*[[RIGHT] * 4, [RIGHT] + [WRONG] * 3] * 10)
    plain = scores(*[[RIGHT] * 3 + [WRONG], [WRONG] * 4] * 10)
    lift = full.lift_over(plain)
    gain = lift.question_match
    assert (gain.low, gain.percent, gain.high) == (25, 25, 25)
    assert lift.interaction_match.percent == 50


def test_timings_are_given_only_when_every_turn_was_timed():
    assert summary([RIGHT] * 3).seconds_per_turn.median == 2
    assert summary([RIGHT] * 3, timed=False).seconds_per_turn is None


def test_question_types():
    vague, idle = Exchange("?", type="ambiguous"), Exchange("?", type="improper")
    found = summary(
        [RIGHT, WRONG, (EASY, "clarify", False), (EASY, "error", False)],
        [(vague, "clarify", True), (idle, "chat", True), (idle, "refused", True)],
        [(vague, "answer", False), (idle, "unanswerable", False)],
        typed=True,
    )
    assert counts(found.tdex) == (4, 9)
    assert counts(found.question_match) == (1, 4)
    held = {name: s for name, s in found.by_type.items() if s.recall}
    assert {name: (counts(s.precision), counts(s.recall)) for name, s in held.items()} == {
        "answerable": ((2, 3), (2, 4)),
        "ambiguous": ((1, 2), (1, 2)),
        "improper": ((2, 2), (2, 3)),
    }
    assert counts(found.by_type["unanswerable"].precision) == (0, 1)
    assert found.by_type["answerable"].replies == {"answer": 2, "clarify": 1, "error": 1}
    assert found.macro_f1.percent == round(100 * (4 / 7 + 1 / 2 + 4 / 5) / 3, 1)


def test_a_set_without_queries_has_no_question_match():
    idle = scores([(Exchange("Hi", type="improper"), "chat", True)], typed=True)
    assert idle.summary(Path()).question_match is None
    assert idle.lift_over(idle).question_match is None


def test_answers_are_counted_by_confidence_among_all_turns():
    said = [("high", True), ("high", True), ("low", True), ("low", False), (None, False)]
    outcomes = [
        Outcome(0, number, "answer" if level else "error", None, right, 1, "?", "run", True, level)
        for number, (level, right) in enumerate(said)
    ]
    found = Scores([Dialogue(0, Path(), (EASY,) * 5)], outcomes, 0).summary(Path("out.jsonl"))
    by_level = {
        level: (counts(a.right), counts(a.wrong)) for level, a in found.by_confidence.items()
    }
    assert by_level == {"high": ((2, 5), (0, 5)), "low": ((1, 5), (1, 5))}
