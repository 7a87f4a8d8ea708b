import tomllib
from pathlib import Path

import pytest
from five_engines import plain
from stub_readers import context_for, pipeline_on, turn_of, verified

from rosesql.errors import StateError

FILES = sorted(Path(__file__).parent.glob("*.toml"))
CASES = {
    name: case | {"setup": data["setup"]}
    for data in (tomllib.loads(file.read_text("utf-8")) for file in FILES)
    for name, case in data["cases"].items()
}


@pytest.mark.parametrize("name", CASES)
def test_a_proposal_is_mended_or_found_wanting(name):
    case = CASES[name]
    pipeline = pipeline_on(case["setup"])
    history = [turn_of(*case["after"], pipeline)] if "after" in case else []
    context = context_for(case["ask"], pipeline, *history, is_sure=case.get("surely", False))
    if "fault" in case:
        with pytest.raises(StateError, match=case["fault"]):
            verified(case["proposal"], context, pipeline)
        return
    candidate = verified(case["proposal"], context, pipeline)
    if "rows" in case:
        assert plain(candidate.result.rows, False) == plain(case["rows"], False)
    assert case.get("sql", "") in candidate.sql
    if "finds" not in case:
        assert candidate.problems == ()
        return
    found = [problem for problem in candidate.problems if case["about"] in problem.message]
    assert found, candidate.problems
    assert any(problem.is_grave for problem in found) == (case["finds"] == "grave")
