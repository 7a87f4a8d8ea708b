"""Writes a file so that it appears whole or not at all, even if the process is killed."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import IO


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A file that is replaced hands on its rights. A new one gets `mode`, less the umask."""
    # It has no name while it is written, so a kill leaves nothing behind.
    with _unnamed(path.parent, mode) as file:
        yield file
        file.flush()
        draft = path.with_name(f".{token_hex(6)}.part")
        try:
            _name(file, draft, path, mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _unnamed(folder: Path, mode: int) -> IO[bytes]:
    # Unlike tempfile's, such a file can be given a name later. Only Linux has them.
    with suppress(AttributeError, OSError):
        return open(os.open(folder, os.O_TMPFILE | os.O_RDWR, mode), "w+b")
    return TemporaryFile(dir=folder)


def _name(file: IO[bytes], draft: Path, path: Path, mode: int) -> None:
    try:
        _inherit_rights(file, path)
        # With `src_dir_fd`, Python calls linkat, which follows the link in /proc.
        os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
    except (OSError, NotImplementedError):
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
            _inherit_rights(copy, path)
            file.seek(0)
            shutil.copyfileobj(file, copy)


def _inherit_rights(file: IO[bytes], path: Path) -> None:
    if os.name != "posix" or not path.exists():
        return
    old = path.stat()
    mode = stat.S_IMODE(old.st_mode)
    try:
        os.fchown(file.fileno(), -1, old.st_gid)
    except OSError:
        mode &= ~stat.S_IRWXG  # They were meant for another group.
    with suppress(PermissionError):  # A file system without rights, such as FAT.
        os.fchmod(file.fileno(), mode)
