"""llama.cpp inside this process."""

import math
import os
import secrets
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rosesql.errors import InputError, ModelError
from rosesql.home import home
from rosesql.models.base import Message, Request
from rosesql.models.endpoint import Endpoint
from rosesql.models.llama_server import LlamaServer
from rosesql.models.prefix_cache import Prefix, PrefixCache
from rosesql.models.shared_folder import shared_folder
from rosesql.turn_control import holding

CONTEXT_TOKENS = 6144
# A cancelled request stops at the end of a batch, so small batches make Ctrl-C prompt.
_BATCH_TOKENS = 64
_PROMPT_CACHE_MIB_A_SLOT = 128
_LONGEST_SOCKET_PATH = 100
_WHERE_IT_GOES_ON = "\ue000"


class Embedded(LlamaServer):
    """The runtime always listens somewhere, so it gets a private socket and a random key.

    Talking to it there, and not through its blocking calls, is what lets Ctrl-C cancel a turn.
    """

    def __init__(self, path: Path, name: str, slots: int = 1) -> None:
        _check_is_gguf(path)
        folder = tempfile.mkdtemp(prefix="rosesql-")
        socket: str | None = os.path.join(folder, "model.sock")
        if sys.platform == "win32" or len(str(socket)) > _LONGEST_SOCKET_PATH:
            socket = None
        key = secrets.token_urlsafe()
        running: list[Any] = []
        self._stop = weakref.finalize(self, _stop, running, folder)
        transit = Path(folder) if slots == 1 else None
        running.append(_start(path, runtime_params(path, socket, key, slots, transit)))
        url = "http://localhost" if socket else running[0].listening_address
        super().__init__(Endpoint(url, key, socket), name)
        self._endpoint.label = "The built-in runtime"
        stat = path.stat()
        runtime = (version("xllamacpp"), devices())
        identity = (str(path.resolve()), stat.st_size, stat.st_mtime_ns, runtime)
        self._cache = PrefixCache(self._endpoint, transit, identity) if transit else None
        self._in_use = threading.Lock()

    def complete(self, request: Request) -> str:
        if not self._cache:
            return super().complete(request)
        with holding(self._in_use):
            self._cache.load(*self._prefixes(request))
            return super().complete(request)

    def read(self, opening: Request) -> None:
        """So that a request which begins the same way has less left to read."""
        if self._cache:
            with holding(self._in_use):
                self._cache.load(*self._prefixes(opening))
                self._cache.read(self._begun(opening.messages, opening))

    def close(self) -> None:
        super().close()
        self._stop()

    def _prefixes(self, request: Request) -> Iterator[Prefix]:
        """The fixed one holds nothing of the user's, and so is kept with the models."""

        def up_to(text: str) -> str:
            fixed = request.messages[: request.fixed_messages]
            return self._begun((*fixed, Message(role="user", content=text)), request)

        if request.fixed_messages:
            step = "Reading the worked examples, which happens once"
            yield Prefix(up_to(""), shared_folder() / "prefixes", step)
        if request.schema:
            place, text = request.schema
            with suppress(InputError):
                yield Prefix(up_to(text), home() / "prefixes", "Reading the schema", place)

    def _begun(self, messages: Sequence[Message], request: Request) -> str:
        """The prompt up to the end of the last message's text."""
        *before, last = messages
        unended = Message(role=last["role"], content=last["content"] + _WHERE_IT_GOES_ON)
        prompt = self._rendered([*before, unended], request.thinking_tokens > 0)
        return prompt.rpartition(_WHERE_IT_GOES_ON)[0]


def _check_is_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError(f"Cannot read {path} ({error.strerror}). Check --model.") from error
    if magic != b"GGUF":
        raise ModelError(f"{path} is not a model. Pass a GGUF file, a hub id or a server's URL.")


def check_runtime() -> None:
    try:
        _import_runtime()
    except ImportError as error:
        advice = "Install xllamacpp again, or pass a server's URL with --model."
        if "libgomp" in str(error):
            advice = "Install OpenMP's library: libgomp1 on Debian and Ubuntu, libgomp elsewhere."
        raise ModelError(f"The built-in runtime does not load ({error}). {advice}") from error


def devices() -> str:
    """Where the built-in runtime works. It takes every GPU that its build can use."""
    return f"the GPU ({', '.join(gpus)})" if (gpus := _gpus()) else "the CPU"


def _gpus() -> list[str]:
    found = _import_runtime().get_device_info()
    return [device["description"] for device in found if device["type"].name.endswith("GPU")]


def _import_runtime() -> Any:
    """Ladybug lends its C++ library to the whole process, and binding to that would abort."""
    if sys.platform != "linux" or "ladybug" not in sys.modules:
        return import_module("xllamacpp")
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | getattr(os, "RTLD_DEEPBIND", 0))
    try:
        return import_module("xllamacpp")
    finally:
        sys.setdlopenflags(flags)


def runtime_params(
    path: Path, socket: str | None, key: str, slots: int, transit: Path | None
) -> Any:
    xllamacpp = _import_runtime()
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = [socket or "127.0.0.1"]
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = -1
    params.warmup = False
    params.n_parallel = slots
    params.n_ctx = CONTEXT_TOKENS * slots
    params.n_batch = params.n_ubatch = _BATCH_TOKENS
    params.cache_ram_mib = _PROMPT_CACHE_MIB_A_SLOT * slots
    # The weights are repacked for the CPU, so a mapped file would be in memory a second time.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    if not _gpus():  # On a CPU, plain attention is faster for short turns after a long prefix.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    if transit:
        params.slot_save_path = f"{transit}{os.sep}"
        params.cache_idle_slots, params.cache_ram_mib = False, 0
    if limit := _cpu_limit():
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = limit
    return params


def _start(path: Path, params: Any) -> Any:
    try:
        return _import_runtime().Server(params)
    except RuntimeError as error:
        raise ModelError(
            f"Cannot load {path}: it is damaged, of an unknown kind, or too large for the free "
            "memory. Download it again, or choose another model."
        ) from error


def _stop(running: list[Any], folder: str) -> None:
    running.clear()  # The runtime has no close(): it stops with its last reference.
    shutil.rmtree(folder, ignore_errors=True)


def _cpu_limit() -> int | None:
    """The CPUs that this process may use. llama.cpp would count all of the machine's."""
    present = allowed = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        allowed = min(allowed, math.ceil(int(quota) / int(period)))
    return allowed if allowed < present or present <= 4 else None
