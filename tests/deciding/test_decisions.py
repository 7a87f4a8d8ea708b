import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from stub_readers import DEMO, TODAY, StubReader, context_for, pipeline_on

from rosesql.conversation import Conversation
from rosesql.rules import RuleReader

CASES = tomllib.loads(Path(__file__).with_name("decisions.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_what_is_decided(case):
    model, rules = StubReader(), StubReader()
    pipeline = replace(pipeline_on(DEMO), readers=[model, rules])
    chat = Conversation(lambda: pipeline, True, TODAY)
    for turn in case["turns"]:
        model.written, rules.written = turn.get("model", []), turn.get("rules", [])
        model.probability = turn.get("probability")
        reply = chat.use_sql(turn["given"]) if "given" in turn else chat.ask(turn["ask"])
        assert reply.kind == turn.get("kind", "answer"), reply.message
        assert reply.rows == turn.get("rows", []), reply.message
        assert (reply.confidence is None) == (reply.kind != "answer")
        assert reply.confidence == turn.get("confidence", reply.confidence), reply.message
        assert len(reply.options) == turn.get("offers", len(reply.options)), reply.options


def test_the_rules_leave_a_very_long_question_to_the_model():
    pipeline = pipeline_on(DEMO)
    short, long = ("show the products with " + "price 7 cost 9 " * times for times in (1, 30))
    assert RuleReader().read(context_for(short, pipeline))
    assert RuleReader().read(context_for(long, pipeline)) is None
