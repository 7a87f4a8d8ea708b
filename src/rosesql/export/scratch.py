"""A private temporary folder for rows. What a killed process left is removed by the next."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

_PREFIX = "rosesql-export-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=_PREFIX) as name, FileLock(Path(name, "lock")):
        own = Path(name)
        (own / "rows").mkdir()
        # A folder gets `rows` only once it is locked, so one that is unlocked was abandoned.
        for folder in own.parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if folder.lstat().st_uid == own.stat().st_uid and (folder / "rows").exists():
                    with FileLock(folder / "lock", timeout=0):
                        shutil.rmtree(folder)
        yield own / "rows"
