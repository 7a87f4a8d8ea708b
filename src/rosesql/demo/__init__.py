"""The demo database: a small company, built from `company.sql` on first use."""

import hashlib
import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from rosesql.home import home, unwritable


def demo_path() -> Path:
    script = files(__name__).joinpath("company.sql").read_text(encoding="utf-8")
    # The folder is named after the script, so a changed script never meets an old database.
    path = home() / "demo" / hashlib.sha256(script.encode()).hexdigest()[:12] / "demo.sqlite"
    try:
        if not path.is_file():
            _build(script, path)
    except (OSError, sqlite3.OperationalError) as error:
        raise unwritable(home()) from error
    return path


def _build(script: str, path: Path) -> None:
    """Built aside and then moved, so that an interrupted build leaves no half of a database."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"BEGIN;\n{script}\nCOMMIT;")
        draft.replace(path)
