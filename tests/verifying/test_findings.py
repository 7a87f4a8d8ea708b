import tomllib
from pathlib import Path

import pytest
from stub_readers import context_for, pipeline_on, turn_of, verified

DATA = tomllib.loads(Path(__file__).with_name("findings.toml").read_text("utf-8"))


@pytest.mark.parametrize("name", DATA["cases"])
def test_a_proposal_is_mended_or_found_wanting(name):
    case, pipeline = DATA["cases"][name], pipeline_on(DATA["setup"])
    history = [turn_of(*case["after"], pipeline)] if "after" in case else []
    context = context_for(case["ask"], pipeline, *history, is_sure=case.get("surely", False))
    candidate = verified(case["proposal"], context, pipeline)
    if "rows" in case:
        assert sorted(candidate.result.rows) == case["rows"]
    if "finds" not in case:
        assert candidate.problems == ()
        return
    found = [problem for problem in candidate.problems if case["about"] in problem.message]
    assert found, candidate.problems
    assert any(problem.is_grave for problem in found) == (case["finds"] == "grave")
