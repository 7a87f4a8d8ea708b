"""Turns a hub id or a folder into a GGUF file on this machine."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants
from huggingface_hub.errors import GatedRepoError, HFValidationError
from tqdm import tqdm

from rosesql.errors import ModelError
from rosesql.models.shared_folder import shared_folder

DEFAULT = "Qwen/Qwen3-4B-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM3-3B"
_PREFERRED_QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0")
_KNOWN_FILES = {
    f"Qwen/Qwen3-{size}-GGUF": f"Qwen3-{size}-Q4_K_M.gguf" for size in ("4B", "8B", "14B")
}
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_TEMPLATE = "chat_template.jinja"

_log = logging.getLogger(__name__)


class _RefusedByHub(ModelError):
    """A final no from the hub, as against a fault that may pass."""


def default_model() -> tuple[Path, str]:
    """The default model's file and name. The choice is remembered, so later starts stay offline."""
    if path := on_this_machine(DEFAULT):
        return path, DEFAULT
    refusal = shared_folder() / "default-refused"
    if refusal.exists() and (path := on_this_machine(FALLBACK)):
        return path, FALLBACK
    try:
        return from_hub(DEFAULT), DEFAULT
    except _RefusedByHub:
        _log.warning("The hub refused %s, so rosesql uses %s instead.", DEFAULT, FALLBACK)
    path = from_hub(FALLBACK)
    refusal.touch()
    return path, FALLBACK


def on_this_machine(model_id: str) -> Path | None:
    repo, _, file = model_id.partition(":")
    if not file and _converted(repo).is_file():
        return _converted(repo)
    cache = Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
    present = {path.name: path for path in cache.glob("*/**/*.gguf") if path.is_file()}
    name = Path(file).name if file else _KNOWN_FILES.get(repo) or _best_gguf(list(present))
    return present.get(name or "")


def from_hub(model_id: str) -> Path:
    """`model_id` is `owner/repository`, or `owner/repository:file.gguf`."""
    if path := on_this_machine(model_id):
        return path
    repo, _, file = model_id.partition(":")
    with _hub_errors(model_id):
        if file := file or _KNOWN_FILES.get(repo, ""):
            return _download(repo, file)
        files = hub.list_repo_files(repo)
        if best := _best_gguf(files):
            return _download(repo, best)
        folder = _download_safetensors(repo, files)
    return _convert_once(folder, _converted(repo))


def small_file(repo: str, file: str) -> Path:
    """Fetched once. After that the hub is not asked again."""
    if isinstance(known := hub.try_to_load_from_cache(repo, file), str):
        return Path(known)
    with _hub_errors(repo):
        return _download(repo, file)


def from_folder(folder: Path) -> Path:
    if best := _best_gguf([path.name for path in folder.glob("*.gguf")]):
        return folder / best
    shards = sorted(folder.glob("*.safetensors"))
    if not shards:
        raise ModelError(f"{folder} holds no GGUF or safetensors file. Check --model.")
    stamps = [(str(s.resolve()), s.stat().st_size, s.stat().st_mtime_ns) for s in shards]
    digest = hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]
    return _convert_once(folder, _converted(f"{folder.resolve().name}-{digest}"))


def _converted(name: str) -> Path:
    return shared_folder() / f"{name.replace('/', '--')}-Q4_0.gguf"


def _best_gguf(files: list[str]) -> str | None:
    whole = sorted(
        f for f in files if f.endswith(".gguf") and "-of-" not in f and "mmproj" not in f
    )
    preferred = [f for kind in _PREFERRED_QUANTISATIONS for f in whole if kind in f.lower()]
    return next(iter(preferred + whole), None)


def _download(repo: str, file: str) -> Path:
    size = hub.get_hf_file_metadata(hub.hf_hub_url(repo, file)).size or 0
    if not isinstance(hub.try_to_load_from_cache(repo, file), str):
        _log.info("Downloading %s of %s (%.2f GB). This happens once.", file, repo, size / 1e9)
    return Path(hub.hf_hub_download(repo, file))


def _download_safetensors(repo: str, files: list[str]) -> Path:
    from rosesql.models.convert import family_of

    shards = [file for file in files if file.endswith(".safetensors") and "/" not in file]
    if not shards or not set(_DESCRIPTIONS) <= set(files):
        raise ModelError(f"{repo} holds no GGUF file and no chat model. Choose another model.")
    config, tokenizer, _ = (Path(hub.hf_hub_download(repo, file)) for file in _DESCRIPTIONS)
    family_of(json.loads(config.read_bytes()), json.loads(tokenizer.read_bytes()))
    if _TEMPLATE in files:
        hub.hf_hub_download(repo, _TEMPLATE)
    for shard in shards:
        _download(repo, shard)
    return config.parent


def _convert_once(folder: Path, target: Path) -> Path:
    from rosesql.models.convert import convert

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"Cannot write to {target.parent}. Set HF_HOME to your folder.") from error
    with FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            _log.info("Converting the model to %s. This happens once.", target)
            with tqdm(desc="Converting", unit=" tensors", disable=None, leave=False) as bar:

                def advance(_done: int, total: int) -> None:
                    bar.total = total
                    bar.update()

                convert(folder, target, advance)
    return target


@contextmanager
def _hub_errors(model_id: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except HFValidationError as error:
        raise ModelError(f"{model_id} is no file, hub id or URL. Check --model.") from error
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        if constants.HF_HUB_OFFLINE:
            raise ModelError(
                f"{model_id} is not on this machine, and HF_HUB_OFFLINE forbids downloading it. "
                "Unset that for one run, or pass a GGUF file with --model."
            ) from error
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            advice = "Check the name, and HF_TOKEN if it is private."
            if isinstance(error, GatedRepoError):
                page = f"{constants.ENDPOINT}/{model_id.partition(':')[0]}"
                advice = f"Accept its licence at {page}, and set HF_TOKEN to that account's token."
            kind = ModelError if status == 401 else _RefusedByHub
            raise kind(f"The hub refused {model_id} ({status}). {advice}") from error
        cause = getattr(error, "strerror", None) or status or type(error).__name__
        raise ModelError(
            f"Cannot download {model_id} ({cause}). Check the network and the free disk space and "
            "run again, or pass a GGUF file with --model."
        ) from error
