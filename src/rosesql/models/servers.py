"""Finds out which kind of server stands behind a URL."""

import re
from typing import Any

from rosesql.errors import ModelError
from rosesql.models.base import Model
from rosesql.models.chat_servers import VLLM, Ollama, OpenAICompatible
from rosesql.models.endpoint import Endpoint
from rosesql.models.llama_server import LlamaServer

_OLDEST_OLLAMA = (0, 12, 6)  # The first that can be told not to truncate.


def connect_server(url: str, name: str | None, api_key: str | None) -> Model:
    base = url.rstrip("/").removesuffix("/chat/completions")
    endpoint = Endpoint(base.removesuffix("/v1"), api_key)
    try:
        return _identify(endpoint, name, has_version=base.endswith("/v1"))
    except BaseException:
        endpoint.close()
        raise


def _identify(endpoint: Endpoint, name: str | None, has_version: bool) -> Model:
    properties = endpoint.probe("/props")
    if "default_generation_settings" in properties:
        file = re.split(r"[/\\]", str(properties.get("model_path", "")))[-1]
        if file == "none" and not name:  # In router mode, it loads whichever a request names.
            name = _only_model(endpoint, _entries(endpoint.probe("/v1/models"), "data"), "id")
        return LlamaServer(endpoint, name or file.removesuffix(".gguf") or "llama-server")
    if version := endpoint.probe("/api/version").get("version"):
        # A build from source calls itself 0.0.0.
        if (0, 0, 0) < tuple(map(int, re.findall(r"\d+", str(version))[:3])) < _OLDEST_OLLAMA:
            raise ModelError(f"Ollama {version} cuts long prompts in silence. Upgrade Ollama.")
        listed = _entries(endpoint.probe("/api/tags"), "models")
        return Ollama(endpoint, name or _only_model(endpoint, listed, "name"))
    api_path, listed = "/v1", _entries(endpoint.probe("/v1/models"), "data")
    if (
        not listed
        and not has_version
        and (unversioned := _entries(endpoint.probe("/models"), "data"))
    ):
        api_path, listed = "", unversioned
    kind = VLLM if any(entry.get("owned_by") == "vllm" for entry in listed) else OpenAICompatible
    return kind(endpoint, name or _only_model(endpoint, listed, "id"), api_path)


def _entries(listing: dict[str, Any], field: str) -> list[dict[str, Any]]:
    entries = listing.get(field)
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def _only_model(endpoint: Endpoint, listed: list[dict[str, Any]], field: str) -> str:
    names = [str(entry.get(field)) for entry in listed]
    if len(names) == 1:
        return names[0]
    offer = f"offers {len(names)} models, such as {', '.join(names[:3])}"
    raise ModelError(
        f"{endpoint.label} {offer if names else 'lists no model'}. Name one with --model-name."
    )
