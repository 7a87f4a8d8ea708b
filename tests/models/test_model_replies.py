import pytest

from rosesql.models.profiles import profile_for
from rosesql.models.replies import extract_sql


@pytest.mark.parametrize(
    ("reply", "sql"),
    [
        ("SELECT 1;", "SELECT 1"),
        ("SELECT 1; SELECT 2", "SELECT 1"),
        ("SELECT ';' AS \"a;b\"; -- done", "SELECT ';' AS \"a;b\""),
        ("Here you go:\n```sql\nselect 1\n```\nIt selects one.", "select 1"),
        ("```\na table\n```\nThen:\n```sql\nSELECT 1", "SELECT 1"),
        ("```SELECT 1```", "SELECT 1"),
        ("SELECT 1\n```\nDone", "SELECT 1"),
        ("The query is SELECT 1", "SELECT 1"),
        ("SELECT a\n\nFROM t\n\nThis lists a.", "SELECT a\n\nFROM t"),
        (
            "With pleasure.\nWITH x AS (SELECT 1) SELECT * FROM x",
            "WITH x AS (SELECT 1) SELECT * FROM x",
        ),
        ("SELECT a -- the user's name\nFROM t", "SELECT a -- the user's name\nFROM t"),
        ("SELECT a /* one; only */ FROM t;", "SELECT a /* one; only */ FROM t"),
        ("", ""),
    ],
)
def test_the_query_is_found(reply, sql):
    assert extract_sql(reply) == sql


@pytest.mark.parametrize(
    ("name", "decoding", "can_think"),
    [
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "constrained", False),
        ("qwen3:1.7b", "constrained", True),
        ("Qwen/Qwen3-4B-GGUF", "free", True),
        ("Qwen3-4B-Instruct-2507-Q4_K_M", "free", False),
        ("llama3.2:1b", "constrained", False),
        ("gemma-3-12b-it", "free", False),
    ],
)
def test_a_name_gives_the_family(name, decoding, can_think):
    profile = profile_for(name)
    assert (profile.decoding, profile.can_think) == (decoding, can_think)
