import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from stub_readers import DEMO, TODAY, StubReader, pipeline_on

from rosesql.conversation import Conversation

CASES = tomllib.loads(Path(__file__).with_name("decisions.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_what_is_decided(case):
    model, rules = StubReader(), StubReader()
    pipeline = replace(pipeline_on(DEMO), readers=[model, rules])
    chat = Conversation(lambda: pipeline, True, TODAY)
    for turn in case["turns"]:
        model.written, rules.written = turn.get("model", []), turn.get("rules", [])
        reply = chat.use_sql(turn["given"]) if "given" in turn else chat.ask(turn["ask"])
        assert reply.kind == turn.get("kind", "answer"), reply.message
        assert reply.rows == turn.get("rows", []), reply.message
        assert (reply.confidence is None) == (reply.kind != "answer")
        assert reply.confidence == turn.get("confidence", reply.confidence), reply.message
        assert len(reply.options) == turn.get("offers", len(reply.options)), reply.options
