"""Where rosesql keeps its own files."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from rosesql.errors import InputError

# Each holds questions, rows or values.
_PRIVATE_FOLDERS = ("examples", "files", "glossaries", "index", "prefixes", "reports", "uploads")


def home() -> Path:
    """The folder for saved data, which is made if it is missing."""
    chosen = os.environ.get("ROSESQL_HOME")
    folder = Path(chosen).expanduser() if chosen else user_data_path("rosesql", appauthor=False)
    try:
        # Private, because the questions that people ask are saved here.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix" and _is_open(folder):
            _close_folders_in(folder)
    except OSError as error:
        raise unwritable(folder) from error
    return folder


def unwritable(folder: Path) -> InputError:
    return InputError(f"Cannot write to {folder}. Set ROSESQL_HOME to a folder of your own.")


def _is_open(folder: Path) -> bool:
    return bool(folder.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _close_folders_in(home: Path) -> None:
    """A home that the user made may serve for other things too, so its own rights stay."""
    for folder in map(home.joinpath, _PRIVATE_FOLDERS):
        with suppress(OSError):  # Whatever writes there will say so.
            folder.mkdir(mode=0o700, exist_ok=True)
            if _is_open(folder):
                folder.chmod(0o700)
