"""Files that have been sent, and wait to be previewed and put into a data set."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rosesql.errors import NotFoundError
from rosesql.home import unwritable


class WaitingFiles:
    def __init__(self, root: Path) -> None:
        self._root = root

    @contextmanager
    def receiving(self, name: str, most_bytes: int) -> Iterator[Path]:
        """The file's folder is named by its id. Older ones go, once they pass `most_bytes`."""
        with suppress(FileNotFoundError):
            for older in sorted(self._root.glob("*/*"), key=lambda p: -p.stat().st_mtime):
                if (most_bytes := most_bytes - older.stat().st_size) < 0:
                    shutil.rmtree(older.parent)
        folder = self._root / secrets.token_hex(8)
        try:
            folder.mkdir(parents=True)
            yield folder / name
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, OSError):
                raise unwritable(self._root) from error
            raise

    def path(self, id: str) -> Path:
        for path in self._root.glob("*/*"):
            if path.parent.name == id:
                return path
        raise NotFoundError("That file is no longer on the server. Send it again.")

    def remove(self, id: str) -> None:
        with suppress(NotFoundError):
            shutil.rmtree(self.path(id).parent, ignore_errors=True)
