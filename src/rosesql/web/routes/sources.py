"""The served database, and uploaded files."""

from functools import partial
from typing import Annotated

import anyio
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from rosesql.errors import InputError
from rosesql.sources.reading_options import ReadingOptions
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import NewUpload
from rosesql.web.site import Own, ThisSite
from rosesql.web.uploads import Upload
from rosesql.web.workspace import MAIN

router = APIRouter(prefix="/sources", tags=["sources"])

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.get("", response_model=list[responses.Source])
def list_sources(own: Own, site: ThisSite) -> Json:
    main = {"id": MAIN, "name": site.database._source.name, "uploaded": False}
    return Json([main, *map(_described, own.uploads.kept())])


@router.post(
    "",
    status_code=201,
    response_model=responses.Source,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload_file(
    new: Annotated[NewUpload, Query()], request: Request, own: Own, site: ThisSite
) -> Json:
    """The body is the file itself: CSV, a workbook, Parquet or JSON."""
    reading = ReadingOptions(**new.model_dump(exclude={"name"}))
    if len(own.uploads.kept()) + own.arriving >= (most := site.limits.uploads):
        raise HTTPException(413, f"You have {most} uploads, which is the most. Delete one first.")
    own.arriving += 1
    try:
        with own.uploads.receiving(new.name, reading) as upload:
            async with await anyio.open_file(own.uploads.path(upload), "wb") as file:
                async for chunk in request.stream():
                    await file.write(chunk)
            await site.work.run(own.owner, partial(own.add, upload))
    finally:
        own.arriving -= 1
    return Json(_described(upload), 201)


@router.delete("/{source}", status_code=204)
async def delete_upload(source: str, own: Own, site: ThisSite) -> None:
    """Deletes the file and the conversations about it."""
    if source == MAIN:
        raise InputError("The served database cannot be deleted. Name an upload.")

    def conversations() -> list[str]:
        return [s.id for each in own.sources() if each.id == source for s in each.library.list()]

    for conversation in await run_in_threadpool(conversations):
        await site.work.stop(own.owner, conversation)
    await run_in_threadpool(own.remove, source)


@router.get("/{source}/schema", response_model=responses.Schema)
def read_schema(source: str, own: Own) -> Json:
    return Json(own.source(source).library.schema())


@router.get("/{source}/starters", response_model=list[str])
def list_starters(source: str, own: Own) -> Json:
    """Questions to begin with, drawn from the schema."""
    return Json(own.source(source).library.starters())


@router.get("/{source}/confirmed", response_model=list[responses.ConfirmedAnswer])
def list_confirmed(source: str, own: Own) -> Json:
    return Json(own.source(source).library.teaching().listing())


@router.delete("/{source}/confirmed/{answer}", status_code=204)
def withdraw_confirmed(source: str, answer: str, own: Own) -> None:
    own.source(source).library.teaching().withdraw(answer)


def _described(upload: Upload) -> dict[str, object]:
    return {"id": upload.id, "name": upload.name, "uploaded": True}
