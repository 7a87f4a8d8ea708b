"""SmolLM2-135M for real, behind the servers that load models on request."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import httpx
import pytest
from real_models import TINY, llama_server_or_skip, model_file_or_skip, program_or_skip
from servers import free_port

from rosesql.errors import ModelError, UnfinishedError
from rosesql.models.base import Request

CAPITAL = Request(({"role": "user", "content": "What is the capital of France?"},), max_tokens=20)


@contextmanager
def running(command, url, folder, environment=None):
    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/v1/models", trust_env=False).is_success
        return False

    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=environment) as process,
    ):
        try:
            while not is_ready():
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield
        finally:
            process.terminate()  # So that it ends the processes that hold its models.


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    program, path = program_or_skip("ollama", "ROSESQL_TEST_OLLAMA"), model_file_or_skip(TINY)
    folder, url = tmp_path_factory.mktemp("ollama"), f"http://127.0.0.1:{free_port()}"
    own = {"HOME": str(folder), "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    environment = own | {"PATH": os.environ["PATH"]}
    (folder / "Modelfile").write_text(f"FROM {path}\nPARAMETER num_thread 1\n")
    with running([program, "serve"], url, folder, environment):
        create = [program, "create", "smol"]
        subprocess.run(create, cwd=folder, env=environment, check=True, capture_output=True)
        yield url


@pytest.mark.parametrize("thinking_tokens", [0, 10])
def test_ollama_answers_even_when_its_model_cannot_think(ollama, load, thinking_tokens):
    model = load(ollama)
    assert model.name == "smol:latest"
    assert "Paris" in model.complete(replace(CAPITAL, thinking_tokens=thinking_tokens))


def test_a_reply_that_ollama_cut_is_no_answer(ollama, load):
    with pytest.raises(UnfinishedError, match="ran out of tokens"):
        load(ollama).complete(replace(CAPITAL, max_tokens=2))


def test_ollama_drops_no_earlier_message_to_make_room(ollama, load):
    earlier = {"role": "user", "content": "word " * 9000}, {"role": "assistant", "content": "Yes."}
    with pytest.raises(UnfinishedError, match="Start a new conversation"):
        load(ollama).complete(replace(CAPITAL, messages=(*earlier, *CAPITAL.messages)))


def test_a_model_that_ollama_lacks(ollama, load):
    with pytest.raises(ModelError, match=r"'absent' not found.*--model-name"):
        load(ollama, "absent").complete(CAPITAL)


def test_llama_server_in_router_mode_is_asked_for_its_one_model(load, tmp_path):
    program, port = llama_server_or_skip(), free_port()
    (tmp_path / "smol.gguf").symlink_to(model_file_or_skip(TINY))
    options = f"--host 127.0.0.1 --port {port} -c 512 -t 1".split()
    url = f"http://127.0.0.1:{port}"
    # It would also list the models in the user's own caches.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    with running([program, "--models-dir", tmp_path, *options], url, tmp_path, environment):
        model = load(url)
        assert model.name == "smol"
        assert "Paris" in model.complete(CAPITAL)
