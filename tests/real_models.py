"""Real models for tests.

With ROSESQL_TEST_MODELS=1 they are downloaded, and nothing is skipped. Otherwise a test runs
only if its model is already on the machine. Models live in the hub's cache, not in ROSESQL_HOME,
so each is converted once.
"""

import os
import shutil
from functools import cache

import pytest

from rosesql.models import files, load_model

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = files.FALLBACK
MAY_DOWNLOAD = os.environ.get("ROSESQL_TEST_MODELS") == "1"


def model_file_or_skip(hub_id):
    if not MAY_DOWNLOAD and not files.on_this_machine(hub_id):
        pytest.skip(f"{hub_id} is not on this machine; ROSESQL_TEST_MODELS=1 downloads it")
    return files.from_hub(hub_id)


@cache
def model_or_skip(hub_id):
    """A loaded model that the whole process shares, so do not close it."""
    return load_model(model_file_or_skip(hub_id), hub_id)


def llama_server_or_skip():
    return program_or_skip("llama-server", "ROSESQL_TEST_LLAMA_SERVER")


def program_or_skip(name, variable):
    path = os.environ.get(variable) or shutil.which(name)
    if not path:
        stop = pytest.fail if MAY_DOWNLOAD else pytest.skip
        stop(f"{name} is not on PATH, and {variable} does not name it")
    return path
