from contextlib import closing
from dataclasses import replace

import pytest
from scripted import ScriptedModel

from rosesql.errors import InputError, ModelError
from rosesql.models.base import Request
from rosesql.models.cache import CachedModel

ASK = Request(({"role": "user", "content": "Names?"},))


def complete(path, asked, *replies, name="one"):
    with closing(CachedModel(ScriptedModel(*replies, name=name), path)) as model:
        return model.complete(asked)


def test_only_the_same_request_to_the_same_model_is_remembered(tmp_path):
    path = tmp_path / "cache"
    assert complete(path, ASK, "first") == complete(path, ASK) == "first"
    assert complete(path, ASK, "second", name="two") == "second"
    assert complete(path, replace(ASK, grammar='root ::= "a"'), "third") == "third"


def test_an_outage_is_not_remembered(tmp_path):
    with pytest.raises(ModelError):
        complete(tmp_path / "cache", ASK, ModelError("down"))
    assert complete(tmp_path / "cache", ASK, "up") == "up"


def test_a_file_that_is_no_cache_is_left_alone(tmp_path):
    (path := tmp_path / "notes").write_text("my notes")
    with pytest.raises(InputError, match="cannot hold a cache"):
        complete(path, ASK)
    assert path.read_text() == "my notes"
