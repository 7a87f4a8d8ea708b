import pytest
from conversation_cases import FOLDER, play, read_cases

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(FOLDER.glob("*.toml"))
    for case in read_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_a_conversation_holds(case, make_database):
    play(case, make_database)
