"""What can be done with the answer of a saved turn."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi import Path as InPath
from fastapi.responses import StreamingResponse

from rosesql.errors import InputError
from rosesql.reply import Reply
from rosesql.saved import SavedChat
from rosesql.web import responses
from rosesql.web.downloads import GIVES_A_FILE, Format, download
from rosesql.web.failures import Json
from rosesql.web.requests import MAX_INDEX, Chart, Figure, FigureExport
from rosesql.web.site import Own, ThisSite

router = APIRouter(prefix="/conversations/{conversation}/turns/{number}", tags=["answers"])

Number = Annotated[int, InPath(ge=0, le=MAX_INDEX)]
Ending = Annotated[Format, Query(alias="format")]


@router.get("/export", **GIVES_A_FILE)
async def export_answer(
    conversation: str,
    number: Number,
    own: Own,
    site: ThisSite,
    ending: Ending = "csv",
) -> StreamingResponse:
    """The whole result as it is now, past the rows that the turn holds."""

    def write() -> StreamingResponse:
        _, chat = own.chat(conversation)
        return download(chat.summary().title, ending, answered(chat.reply(number)).export)

    return await site.work.run(own.owner, write)


@router.get("/rows", response_model=responses.Reply)
async def read_rows_behind(
    conversation: str, number: Number, own: Own, site: ThisSite, figure: Annotated[Figure, Query()]
) -> Json:
    """The rows that add up to the answer, or to one figure of it. `message` has their total."""

    def read() -> Json:
        reply = _rows_behind(own.chat(conversation)[1], number, figure)
        return Json(site.discretion.reply(reply.to_dict()))

    return await site.work.run(own.owner, read)


@router.get("/rows/export", **GIVES_A_FILE)
async def export_rows_behind(
    conversation: str,
    number: Number,
    own: Own,
    site: ThisSite,
    figure: Annotated[FigureExport, Query()],
) -> StreamingResponse:
    """All of those rows."""

    def write() -> StreamingResponse:
        _, chat = own.chat(conversation)
        reply = answered(_rows_behind(chat, number, figure))
        return download(f"Rows behind {chat.summary().title}", figure.format, reply.export)

    return await site.work.run(own.owner, write)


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


def answered(reply: Reply) -> Reply:
    if reply.kind != "answer":
        raise InputError(reply.message)
    return reply


def _rows_behind(chat: SavedChat, number: int, figure: Figure) -> Reply:
    order = None if figure.sort is None else (figure.sort, figure.descending)
    return chat.rows_behind(number, figure.row, figure.column, order)
