"""Language models: in this process, or behind a server that the user names."""

import os
import re
from pathlib import Path

from rosesql.errors import ModelError
from rosesql.models.base import Model

_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.gguf)(:.+\.gguf)?")


def load_model(choice: str | Path | None, name: str | None = None, slots: int = 1) -> Model:
    """Load a hub id, a GGUF file, a folder or a server's URL. `slots` requests may run at once."""
    wanted = str(choice or os.environ.get("ROSESQL_MODEL", ""))
    if wanted.lower().startswith(("http://", "https://")):
        from rosesql.models.servers import connect_server

        return connect_server(wanted, name, os.environ.get("ROSESQL_API_KEY", "").strip() or None)

    from rosesql.models.embedded import Embedded, check_runtime

    check_runtime()  # Before a download of gigabytes, and not after it.
    path, own_name = find_file(wanted)
    return Embedded(path, name or own_name, slots)


def find_file(wanted: str) -> tuple[Path, str]:
    path = Path(os.path.expanduser(wanted))
    if os.path.isfile(path):
        return path, path.stem

    from rosesql.models import files

    if not wanted:
        return files.default_model()
    if os.path.isdir(path):
        return files.from_folder(path), path.resolve().name
    if _HUB_ID.fullmatch(wanted):
        return files.from_hub(wanted), wanted
    raise ModelError(
        f"There is no model at {wanted}. Pass a GGUF file, a folder, a hub id (owner/name) "
        "or a server's URL (http://...)."
    )
