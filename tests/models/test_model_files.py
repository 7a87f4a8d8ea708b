"""Downloading and converting, against a stand-in for the hub and a model of a few numbers."""

import hashlib
import json
import logging

import gguf
import numpy as np
import pytest
from huggingface_hub import constants, hf_api
from safetensors.numpy import save

from rosesql.errors import ModelError
from rosesql.models import embedded, files, load_model
from rosesql.models.files import DEFAULT, FALLBACK

QWEN_FILE = "Qwen3-4B-Q4_K_M.gguf"
CONFIG = {
    "model_type": "llama",
    **dict.fromkeys(["hidden_size", "intermediate_size", "max_position_embeddings"], 32),
    **dict.fromkeys(["num_attention_heads", "num_key_value_heads", "vocab_size"], 2),
    **dict.fromkeys(["num_hidden_layers", "bos_token_id", "eos_token_id"], 1),
    **dict.fromkeys(["rope_theta", "rms_norm_eps"], 1.0),
}
TOKENIZER = {
    "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    "added_tokens": [{"id": 1, "content": "<end>", "special": True}],
    "model": {"vocab": {"a": 0}, "merges": [["a", "a"]]},
}
WEIGHTS = {
    "model.embed_tokens.weight": np.ones((2, 32), np.float32),
    "model.layers.0.self_attn.q_proj.weight": np.ones((32, 32), np.float32),
}
SAFETENSORS = {
    "config.json": json.dumps(CONFIG).encode(),
    "tokenizer.json": json.dumps(TOKENIZER).encode(),
    "tokenizer_config.json": b'{"chat_template": "its own template"}',
    "model.safetensors": save(WEIGHTS),
}


class Hub:
    """A repository is its files, `gated`, or the status that every request for it gets."""

    def __init__(self):
        self.repositories = {DEFAULT: {QWEN_FILE: b"GGUF" * 99}, FALLBACK: SAFETENSORS}
        self.breaks_off = False

    def __call__(self, call):
        parts = call.path.partition("?")[0].removeprefix("/api/models").split("/")
        held = self.repositories.get("/".join(parts[1:3]), 404)
        if held == "gated":
            return 403, {"error": "no"}, {"X-Error-Code": "GatedRepo"}
        if isinstance(held, int):
            return held, {"error": "no"}
        if parts[3] == "tree":
            return 200, [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in held]
        data = held[parts[-1]]
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(data).hexdigest()}
        if self.breaks_off and call.method == "GET":
            return 200, b"", headers | {"Content-Length": len(data)}
        return 200, data, headers


@pytest.fixture(autouse=True)
def hub(serve, waits, tmp_path, monkeypatch):
    server = serve(hub := Hub())
    hub.calls = server.calls
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ASSETS_CACHE": str(tmp_path / "assets"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    return hub


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name, data in SAFETENSORS.items():
        (folder / name).write_bytes(data)
    return folder


def test_the_default_is_downloaded_once_with_its_size(hub, caplog):
    caplog.set_level(logging.INFO, "rosesql")
    path, name = files.default_model()
    assert (path.name, name) == (QWEN_FILE, DEFAULT)
    assert "0.00 GB" in caplog.text
    hub.calls.clear()
    assert (files.default_model(), hub.calls) == ((path, name), [])


@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_default_falls_back_in_one_line_and_stays_offline_later(hub, caplog, status):
    hub.repositories[DEFAULT] = status
    path, name = files.default_model()
    assert name == FALLBACK
    warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert warnings == [f"The hub refused {DEFAULT}, so rosesql uses {FALLBACK} instead."]
    hub.calls.clear()
    assert (files.default_model(), hub.calls) == ((path, name), [])


def test_the_default_takes_over_once_it_was_fetched_by_name(hub):
    qwen, hub.repositories[DEFAULT] = hub.repositories[DEFAULT], 403
    files.default_model()
    hub.repositories[DEFAULT] = qwen
    assert (files.from_hub(DEFAULT), DEFAULT) == files.default_model()


@pytest.mark.parametrize("status", [401, 429, 500, 503])
def test_a_passing_fault_does_not_change_the_model(hub, status):
    qwen, hub.repositories[DEFAULT] = hub.repositories[DEFAULT], status
    with pytest.raises(ModelError, match=rf"{DEFAULT} \({status}\)"):
        files.default_model()
    assert not any(FALLBACK in call.path for call in hub.calls)
    hub.repositories[DEFAULT] = qwen
    assert files.default_model()[1] == DEFAULT


@pytest.mark.parametrize("wanted", ["a/b", "a/b:b.gguf"])
def test_a_gated_model_asks_for_its_licence(hub, wanted):
    hub.repositories["a/b"] = "gated"
    with pytest.raises(ModelError, match=r"Accept its licence at http.*/a/b, and set HF_TOKEN"):
        files.from_hub(wanted)


@pytest.mark.parametrize("wanted", [DEFAULT, FALLBACK])
def test_offline_mode_is_not_taken_for_the_network(monkeypatch, wanted):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE forbids"):
        files.from_hub(wanted)


def test_a_missing_system_library_is_named_before_any_download(hub, monkeypatch):
    def fail(name):
        raise ImportError("libgomp.so.1: cannot open shared object file: No such file or directory")

    monkeypatch.setattr(embedded, "import_module", fail)
    with pytest.raises(ModelError, match="libgomp1 on Debian"):
        load_model(None)
    assert hub.calls == []


def test_an_interrupted_download_leaves_nothing_broken(hub):
    hub.breaks_off = True
    with pytest.raises(ModelError, match="Cannot download"):
        files.default_model()
    assert files.on_this_machine(DEFAULT) is None
    hub.breaks_off = False
    assert files.default_model()[0].read_bytes() == hub.repositories[DEFAULT][QWEN_FILE]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), ModelError)],
)
def test_an_interrupted_conversion_leaves_nothing_broken(tmp_path, monkeypatch, fault, raised):
    def fail(writer):
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(gguf.GGUFWriter, "write_tensors_to_file", fail)
        with pytest.raises(raised):
            files.from_hub(FALLBACK)
    assert {path.suffix for path in (tmp_path / "assets" / "rosesql").iterdir()} <= {".lock"}
    converted = gguf.GGUFReader(files.from_hub(FALLBACK))
    assert len(converted.tensors) == len(WEIGHTS)
    assert converted.get_field("tokenizer.chat_template").contents() == "its own template"


@pytest.mark.parametrize(
    ("wanted", "chosen"), [("a/b", "b-Q4_K_M.gguf"), ("a/b:b-F16.gguf", "b-F16.gguf")]
)
def test_picks_one_file_of_a_repository(hub, wanted, chosen):
    names = ["a-mmproj-Q4_K_M.gguf", "b-F16.gguf", "b-Q4_K_M-1-of-2.gguf", "b-Q4_K_M.gguf"]
    hub.repositories["a/b"] = {name: name.encode() for name in names}
    assert files.from_hub(wanted).read_text() == chosen


def test_weights_that_cannot_be_converted_are_not_downloaded(hub):
    hub.repositories["a/b"] = SAFETENSORS | {"config.json": b'{"model_type": "qwen3"}'}
    with pytest.raises(ModelError, match="Pass this model's GGUF file"):
        files.from_hub("a/b")
    assert not any("safetensors" in call.path for call in hub.calls)


def test_a_folder_is_converted_once_and_again_when_it_changes(folder):
    first = files.from_folder(folder)
    written = first.stat().st_mtime_ns
    assert files.from_folder(folder).stat().st_mtime_ns == written
    (folder / "model.safetensors").write_bytes(save(WEIGHTS | {"model.norm.weight": np.ones(32)}))
    assert files.from_folder(folder) != first


@pytest.mark.parametrize(
    ("name", "content"),
    [("config.json", b"[1]"), ("tokenizer.json", b"{"), ("model.safetensors", b"cut")],
)
def test_a_damaged_folder(folder, name, content):
    (folder / name).write_bytes(content)
    with pytest.raises(ModelError, match="not a whole model folder"):
        files.from_folder(folder)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("notes.gguf", "is not a model"),
        ("cut.gguf", "it is damaged"),
        ("empty", "holds no GGUF or safetensors"),
        ("empty/missing.gguf", "There is no model at"),
        ("localhost:8080", "There is no model at"),
        ("nobody/nothing", r"refused nobody/nothing \(404\)"),
    ],
)
def test_what_is_no_model(tmp_path, monkeypatch, capfd, choice, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.gguf").write_text("my notes")
    (tmp_path / "cut.gguf").write_bytes(b"GGUF\x03\0\0\0")
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match=message):
        load_model(choice)
    assert capfd.readouterr() == ("", "")
