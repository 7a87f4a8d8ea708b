"""Folders whose manifest corrects and continues their files. The cases are in corrections.toml."""

import json
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from rosesql.errors import SourceError
from rosesql.sources.files import open_files
from rosesql.sources.files.manifest import MANIFEST

CASES = tomllib.loads(Path(__file__).with_name("corrections.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_corrections(case, tmp_path):
    for name, file in case["files"].items():
        (tmp_path / name).write_text(file["text"], encoding="utf-8")
    (tmp_path / MANIFEST).write_text(
        json.dumps([{"name": n} | f for n, f in case["files"].items()])
    )
    if "error" in case:
        with pytest.raises(SourceError, match=case["error"]):
            open_files(tmp_path, 10)
        return
    with closing(open_files(tmp_path, 10)) as source:
        assert [list(map(str, row)) for row in source.run(case["sql"], 99).rows] == case["rows"]
