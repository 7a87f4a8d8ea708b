"""SmolLM2-135M for real: in the built-in runtime, and behind a llama-server."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from huggingface_hub import constants
from real_models import MAY_DOWNLOAD, TINY, llama_server_or_skip, model_file_or_skip, model_or_skip

from rosesql.errors import ModelError, UnfinishedError
from rosesql.home import home
from rosesql.models import embedded
from rosesql.models.base import Request
from rosesql.models.endpoint import Endpoint

KEY = "not-a-real-key"
CAPITAL = Request(
    ({"role": "user", "content": "What is the capital of France?"},),
    start="The capital of France is",
    grammar='root ::= " " ("Berlin" | "Paris" | "Rome")',
)
PARIS = "The capital of France is Paris"
ENDLESS = replace(CAPITAL, grammar='root ::= " la"{1500} " do"{1500}', max_tokens=4000)


@pytest.fixture(scope="module")
def llama_server(tmp_path_factory):
    program, path = llama_server_or_skip(), model_file_or_skip(TINY)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "log"
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c 4096 -np 1 -t 2 --jinja".split()
    with (
        log.open("w") as output,
        subprocess.Popen([program, "-m", path, *options], stdout=output, stderr=output) as process,
    ):
        try:
            while not is_ready(url):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield SimpleNamespace(url=url, log=log)
        finally:
            process.kill()


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture
def served(llama_server, load, monkeypatch):
    monkeypatch.setenv("ROSESQL_API_KEY", KEY)
    return load(f"{llama_server.url}/v1")


@pytest.fixture(params=["built-in", "llama-server"])
def model(request):
    return model_or_skip(TINY) if request.param == "built-in" else request.getfixturevalue("served")


@pytest.mark.skipif(not MAY_DOWNLOAD, reason="downloads 270 MB; ROSESQL_TEST_MODELS=1 allows it")
def test_is_downloaded_and_converted_and_then_needs_no_network(load, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    assert load(TINY).name == TINY
    assert len(list(tmp_path.glob("assets/rosesql/*.gguf"))) == 1
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert load(TINY).complete(CAPITAL) == PARIS


def test_writes_sense_freely(model):
    reply = model.complete(replace(CAPITAL, start="", grammar=None))
    assert "Paris" in reply
    assert "<|im_" not in reply


def test_chooses_within_a_grammar(model):
    assert model.complete(CAPITAL) == PARIS
    forced = model.complete(replace(CAPITAL, grammar='root ::= " Zürich " [0-9]{3}'))
    assert re.fullmatch(r"The capital of France is Zürich \d{3}", forced)


def test_is_constrained_after_thinking(model):
    reply = model.complete(replace(CAPITAL, thinking_tokens=8))
    assert re.fullmatch("The capital of France is (Berlin|Paris|Rome)", reply)


def test_a_reply_that_was_cut_is_no_answer(model):
    with pytest.raises(UnfinishedError, match="ran out of tokens"):
        model.complete(replace(ENDLESS, max_tokens=4))


def test_a_prompt_over_the_context_is_never_cut(model):
    with pytest.raises(UnfinishedError, match="Start a new conversation"):
        model.complete(Request(({"role": "user", "content": "word " * 9000},)))
    assert model.complete(CAPITAL) == PARIS


def interrupt(model):
    main = threading.main_thread().ident
    timer = threading.Timer(0.5, signal.pthread_kill, [main, signal.SIGINT])
    # A test run that was started in the background ignores SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.complete(ENDLESS)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


def test_the_built_in_runtime_works_after_ctrl_c():
    interrupt(model := model_or_skip(TINY))
    assert model.complete(CAPITAL) == PARIS


def test_ctrl_c_cancels_the_generation(llama_server, served):
    interrupt(served)
    assert served.complete(CAPITAL) == PARIS
    assert "cancel task" in llama_server.log.read_text()


def test_llama_server_names_its_model_and_wants_its_key(llama_server, served, load, monkeypatch):
    assert "SmolLM2-135M" in served.name
    monkeypatch.setenv("ROSESQL_API_KEY", "wrong")
    with pytest.raises(ModelError, match="Set ROSESQL_API_KEY"):
        load(llama_server.url).complete(CAPITAL)


@pytest.mark.parametrize("over_tcp", [False, True], ids=["socket file", "port"])
def test_the_built_in_runtime_is_locked_and_leaves_nothing(load, tmp_path, monkeypatch, over_tcp):
    addresses = []

    def spy(url, key, socket_file):
        addresses.append((url, socket_file))
        return Endpoint(url, key, socket_file)

    monkeypatch.setattr(embedded, "Endpoint", spy)
    if over_tcp:
        (too_deep := tmp_path / ("x" * 100)).mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(too_deep))
    model = load(model_file_or_skip(TINY))
    [(url, socket_file)] = addresses
    assert model.complete(CAPITAL) == PARIS
    if over_tcp:
        assert url.startswith("http://127.0.0.1:")
    else:
        assert Path(socket_file).parent.stat().st_mode & 0o077 == 0
    with closing(Endpoint(url, None, socket_file)) as stranger:
        with pytest.raises(ModelError, match="401"):
            stranger.post("/completion", {"prompt": "Hello", "n_predict": 1})
        model.close()
        with pytest.raises(ModelError, match="does not answer"):
            stranger.probe("/health")
    assert not os.path.exists(socket_file or "")


@pytest.fixture
def read(monkeypatch):
    """How many tokens of each prompt the runtime had to read."""
    counts, post = [], Endpoint.post

    def watched(endpoint, path, body):
        reply = post(endpoint, path, body)
        counts.extend([reply["timings"]["prompt_n"]] if path == "/completion" else [])
        return reply

    monkeypatch.setattr(Endpoint, "post", watched)
    return counts


@pytest.fixture
def prefixes(tmp_path, monkeypatch):
    """A folder of their own, since they would push the real model's out of the shared one."""
    monkeypatch.setattr(embedded, "shared_folder", lambda: tmp_path)
    return tmp_path / "prefixes"


def behind(prefix, before=""):
    question = {"role": "user", "content": before + CAPITAL.messages[0]["content"]}
    messages = ({"role": "system", "content": prefix}, question)
    return replace(CAPITAL, messages=messages, fixed_messages=1)


def test_a_fixed_prefix_is_read_once_and_holds_nothing_of_the_users(load, read, prefixes):
    request = behind("Answer in few words. " * 10)
    prefix = request.messages[:1]

    def tokens_read_by_a_new_start():
        read.clear()
        assert load(model_file_or_skip(TINY)).complete(request) == PARIS
        return sum(read)

    at_first = tokens_read_by_a_new_start()
    [saved] = prefixes.iterdir()
    assert tokens_read_by_a_new_start() <= at_first - 50
    kept = saved.read_bytes()
    saved.write_bytes(kept[:1000])
    request = replace(request, messages=(*prefix, {"role": "user", "content": "France's capital?"}))
    assert tokens_read_by_a_new_start() > 50
    assert saved.read_bytes() == kept


def test_a_prefix_that_another_prompt_pushed_out_comes_back_from_the_disk(load, read, prefixes):
    model, request = load(model_file_or_skip(TINY)), behind("Answer in few words. " * 10)
    assert [model.complete(each) for each in (request, CAPITAL, request)] == [PARIS] * 3
    assert read[-1] < 25


def test_what_was_read_ahead_is_not_read_again_and_stays_off_the_disk(load, read, prefixes):
    model, notes = load(model_file_or_skip(TINY)), "Europe has many old cities.\n" * 30
    request = behind("Be brief.", notes)
    model.read(replace(request, messages=(request.messages[0], {"role": "user", "content": notes})))
    assert read[-1] > 200
    assert model.complete(request) == PARIS
    assert read[-1] < 25
    assert model.complete(behind("Be kind.")) == PARIS
    sizes = [path.stat().st_size for path in prefixes.iterdir()]
    assert len(sizes) == 2
    assert max(sizes) < 1.5 * min(sizes)


def test_a_schema_is_read_once_and_kept_privately_until_it_changes(load, read, prefixes):
    def tokens_read_by_a_new_start(schema):
        read.clear()
        request = replace(behind("Be brief.", schema), schema=("europe.db", schema))
        assert load(model_file_or_skip(TINY)).complete(request) == PARIS
        return sum(read)

    schema, private = "Europe has many old cities.\n" * 30, home() / "prefixes"
    assert tokens_read_by_a_new_start(schema) > 200
    assert tokens_read_by_a_new_start(schema) < 25
    [first] = private.iterdir()
    assert tokens_read_by_a_new_start(schema.replace("old", "big")) > 200
    [second] = private.iterdir()
    assert first != second
    assert private.stat().st_mode & 0o077 == 0
    [shared] = prefixes.iterdir()
    assert shared.stat().st_size < second.stat().st_size / 4


def test_a_gpu_is_named_where_the_runtime_has_one(monkeypatch):
    runtime = pytest.importorskip("xllamacpp")
    kinds = runtime.ggml_backend_dev_type
    found = [{"description": "Any", "type": kinds.GGML_BACKEND_DEVICE_TYPE_CPU}]
    monkeypatch.setattr(runtime, "get_device_info", lambda: found)
    assert embedded.devices() == "the CPU"
    found.append({"description": "Arc", "type": kinds.GGML_BACKEND_DEVICE_TYPE_GPU})
    assert embedded.devices() == "the GPU (Arc)"


def test_many_prefixes_only_cost_time_and_few_are_kept(load, prefixes):
    model = load(model_file_or_skip(TINY))
    for prefix in ("Be brief.", "Be kind.", "Be exact.", "Be quick.", "Be brief.", "Be quick."):
        assert model.complete(behind(prefix)) == PARIS
    assert len(list(prefixes.iterdir())) == 3
