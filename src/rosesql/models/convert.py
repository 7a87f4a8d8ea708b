"""Converts a publisher's safetensors folder to GGUF, without torch."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which safetensors needs)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from rosesql.errors import ModelError

_Quant = gguf.GGMLQuantizationType
# llama.cpp repacks Q4_0 for the CPU's vector instructions, which makes it the fastest.
_WEIGHTS = _Quant.Q4_0
# The embedding doubles as the output layer, where rounding costs the most.
_EMBEDDING = _Quant.Q8_0


class _Family(NamedTuple):
    """By llama.cpp's names."""

    architecture: str
    pre_tokenizer: str


# By the model's type and its tokenizer's steps.
_FAMILIES: dict[tuple[object, ...], _Family] = {
    ("llama", "Digits", "ByteLevel"): _Family("llama", "smollm"),
    ("smollm3", "Split", "ByteLevel"): _Family("smollm3", "smaug-bpe"),
}


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Write `target`, which appears only once it is whole."""
    partial = target.with_suffix(".partial")
    try:
        _write(folder, partial, on_progress)
        os.replace(partial, target)
    except (KeyError, TypeError, ValueError, SafetensorError, FileNotFoundError) as error:
        raise ModelError(
            f"{folder} is not a whole model folder ({error}). "
            "Download it again, or pass a GGUF file."
        ) from error
    except OSError as error:
        raise ModelError(f"Cannot write {target} ({error}). Free some space and retry.") from error
    finally:
        partial.unlink(missing_ok=True)


def family_of(config: dict[str, Any], tokenizer: dict[str, Any]) -> _Family:
    """Refuse what would convert without an error and then write nonsense."""
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    family = _FAMILIES.get((config.get("model_type"), *(step["type"] for step in steps)))
    if not family or config.get("rope_scaling") or config.get("attention_bias"):
        raise ModelError(
            "Only SmolLM2- and SmolLM3-style safetensors can be converted. "
            "Pass this model's GGUF file, or the id of a repository that holds one."
        )
    return family


def _write(folder: Path, path: Path, on_progress: Callable[[int, int], None]) -> None:
    config = _read_json(folder / "config.json")
    tokenizer = _read_json(folder / "tokenizer.json")
    family = family_of(config, tokenizer)
    writer = gguf.GGUFWriter(path, family.architecture)
    try:
        _add_architecture(writer, config)
        _add_tokenizer(writer, config, tokenizer, family.pre_tokenizer)
        writer.add_chat_template(_chat_template(folder))
        _add_tensors(writer, folder, config, on_progress)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text(encoding="utf-8")))


def _chat_template(folder: Path) -> str:
    if (own_file := folder / "chat_template.jinja").is_file():
        return own_file.read_text(encoding="utf-8")
    return str(_read_json(folder / "tokenizer_config.json")["chat_template"])


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _add_tokenizer(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tokenizer: dict[str, Any],
    pre_tokenizer: str,
) -> None:
    added = {token["id"]: token for token in tokenizer["added_tokens"]}
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {number: token["content"] for number, token in added.items()}

    def kind(number: int) -> gguf.TokenType:
        if number in added:
            special = added[number]["special"]
            return gguf.TokenType.CONTROL if special else gguf.TokenType.USER_DEFINED
        return gguf.TokenType.NORMAL if number in texts else gguf.TokenType.UNUSED

    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([texts.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([kind(number) for number in numbers])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)


def _add_tensors(
    writer: gguf.GGUFWriter,
    folder: Path,
    config: dict[str, Any],
    on_progress: Callable[[int, int], None],
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    paths = sorted(folder.glob("*.safetensors"))
    shards: list[Any] = [safe_open(path, framework="np") for path in paths]
    tensors = [(shard, key) for shard in shards for key in shard.keys()]  # noqa: SIM118
    if not tensors:
        raise FileNotFoundError("no safetensors file")
    for done, (shard, key) in enumerate(tensors, 1):
        name = names.get_name(key, try_suffixes=(".weight",))
        if name is None:
            raise KeyError(key)
        data = shard.get_tensor(key).astype(np.float32)
        if ".attn_q." in name:
            data = _interleave_rotary_halves(data, config["num_attention_heads"])
        elif ".attn_k." in name:
            data = _interleave_rotary_halves(data, config["num_key_value_heads"])
        if data.ndim == 1:
            writer.add_tensor(name, data)
        else:
            kind = _WEIGHTS if name.startswith("blk.") else _EMBEDDING
            writer.add_tensor(name, gguf.quantize(data, kind), raw_dtype=kind)
        on_progress(done, len(tensors))


def _interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Publishers store a head's rotary pairs as two halves; llama.cpp wants them side by side."""
    rows, width = weights.shape
    halves = weights.reshape(heads, 2, rows // heads // 2, width)
    return halves.swapaxes(1, 2).reshape(rows, width)
