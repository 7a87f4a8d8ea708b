"""Where rosesql keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_data_path

from rosesql.errors import InputError


def home() -> Path:
    """The folder for saved data, which is made if it is missing."""
    chosen = os.environ.get("ROSESQL_HOME")
    folder = Path(chosen).expanduser() if chosen else user_data_path("rosesql", appauthor=False)
    try:
        # Private, because the questions that people ask are saved here.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder) from error
    return folder


def unwritable(folder: Path) -> InputError:
    return InputError(f"Cannot write to {folder}. Set ROSESQL_HOME to a folder of your own.")
