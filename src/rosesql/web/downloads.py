"""A file that is written for one request, sent, and then removed."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from urllib.parse import quote

from fastapi.responses import StreamingResponse

Format = Literal["csv", "xlsx", "json", "parquet"]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
}
_CHUNK_BYTES = 2**18
GIVES_A_FILE: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": {200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
}


def download(title: str, ending: Format, write: Callable[[Path], object]) -> StreamingResponse:
    # If the file is never sent, the folder removes itself when it is dropped.
    folder = TemporaryDirectory(prefix="rosesql-")
    write(path := Path(folder.name) / f"answer.{ending}")
    headers = {
        "Content-Disposition": _attachment(title, ending),
        "Content-Length": str(path.stat().st_size),
    }
    return StreamingResponse(_read(path, folder), 200, headers, _MEDIA_TYPES[ending])


def _read(path: Path, folder: TemporaryDirectory[str]) -> Iterator[bytes]:
    with folder, path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _attachment(title: str, ending: str) -> str:
    """Only a title's letters and digits reach the header."""
    stem = "-".join(re.findall(r"\w+", title.lower()))[:60].strip("-") or "answer"
    plain = f'attachment; filename="{stem if stem.isascii() else "answer"}.{ending}"'
    return plain if stem.isascii() else f"{plain}; filename*=UTF-8''{quote(stem)}.{ending}"
