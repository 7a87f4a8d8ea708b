"""What can be done with the answer of a saved turn."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query
from fastapi import Path as InPath
from fastapi.responses import StreamingResponse

from rosesql.errors import InputError
from rosesql.reply import Reply
from rosesql.saved import SavedChat
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import MAX_INDEX, Chart
from rosesql.web.site import Own, ThisSite

router = APIRouter(prefix="/conversations/{conversation}/turns/{number}", tags=["answers"])

Number = Annotated[int, InPath(ge=0, le=MAX_INDEX)]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
}
_CHUNK_BYTES = 2**18


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
async def export_answer(
    conversation: str,
    number: Number,
    own: Own,
    site: ThisSite,
    ending: Annotated[Literal["csv", "xlsx", "json", "parquet"], Query(alias="format")] = "csv",
) -> StreamingResponse:
    """The whole result as it is now, past the rows that the turn holds."""

    def write() -> StreamingResponse:
        _, chat = own.chat(conversation)
        # If the file is never sent, the folder removes itself when it is dropped.
        folder = TemporaryDirectory(prefix="rosesql-")
        path = Path(folder.name) / f"answer.{ending}"
        live_answer(chat, number).export(path)
        headers = {
            "Content-Disposition": _attachment(chat.summary().title, ending),
            "Content-Length": str(os.path.getsize(path)),
        }
        return StreamingResponse(_read(path, folder), 200, headers, _MEDIA_TYPES[ending])

    return await site.work.run(own.owner, write)


@router.get("/rows", response_model=responses.Reply)
async def read_rows_behind(
    conversation: str,
    number: Number,
    own: Own,
    site: ThisSite,
    row: Annotated[int | None, Query(ge=0, le=MAX_INDEX)] = None,
) -> Json:
    """The rows that add up to the answer, or to one row of it."""

    def read() -> Json:
        _, chat = own.chat(conversation)
        return Json(site.discretion.reply(chat.rows_behind(number, row).to_dict()))

    return await site.work.run(own.owner, read)


@router.post("/confirm")
async def confirm_answer(
    conversation: str, number: Number, own: Own, site: ThisSite
) -> responses.Confirmed:
    """Saves the answer for the question that was asked, whatever corrections came since."""
    saved = await site.work.run(own.owner, lambda: own.chat(conversation)[1].confirm(number))
    return responses.Confirmed(saved=bool(saved), question=saved or None)


@router.put("/chart", response_model=responses.Turn)
def set_chart(conversation: str, number: Number, chart: Chart, own: Own) -> Json:
    _, chat = own.chat(conversation)
    return Json(chat.set_chart(number, chart.model_dump()).to_dict())


def live_answer(chat: SavedChat, number: int) -> Reply:
    reply = chat.reply(number)
    if reply.kind == "error":
        raise InputError(reply.message)
    return reply


def _read(path: Path, folder: TemporaryDirectory[str]) -> Iterator[bytes]:
    with folder, path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _attachment(title: str, ending: str) -> str:
    """Only a title's letters and digits reach the header."""
    stem = "-".join(re.findall(r"\w+", title.lower()))[:60].strip("-") or "answer"
    plain = f'attachment; filename="{stem if stem.isascii() else "answer"}.{ending}"'
    return plain if stem.isascii() else f"{plain}; filename*=UTF-8''{quote(stem)}.{ending}"
