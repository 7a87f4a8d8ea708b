"""Sending files, seeing how they are read, and making data sets of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import anyio
import msgspec
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from rosesql.errors import InputError, NotFoundError
from rosesql.sources.files.converting import preview
from rosesql.sources.files.manifest import DataFile
from rosesql.sources.reading_options import ReadingOptions
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import Files, NewUpload, SentFile, Text, ToPreview
from rosesql.web.routes.sources import described, stop_turns_on
from rosesql.web.site import Own, Site, ThisSite
from rosesql.web.uploads import Upload, checked_name
from rosesql.web.workspace import Workspace

router = APIRouter(tags=["uploads"])

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_FILE: dict[str, Any] = {
    "status_code": 201,
    "openapi_extra": {"requestBody": {"required": True, "content": _FILE}},
}


@router.post("/sources", response_model=responses.Source, **_TAKES_FILE)
async def upload_file(
    new: Annotated[NewUpload, Query()], request: Request, own: Own, site: ThisSite
) -> Json:
    """A source in one step. The body is the file itself: CSV, a workbook, Parquet or JSON."""
    reading = ReadingOptions(**new.model_dump(exclude={"name"}))
    with _new_upload(checked_name(new.name), reading, own, site) as upload:
        await _write(request, own.uploads.path(upload))
        await site.work.run(own.owner, partial(own.add, upload), request)
    return Json(await run_in_threadpool(described, own, upload.id), 201)


@router.post("/files", **_TAKES_FILE)
async def send_file(name: Text, request: Request, own: Own, site: ThisSite) -> responses.Received:
    """The body is the file itself. It waits, unread, to be put into a source."""
    with own.uploads.waiting.receiving(checked_name(name), site.limits.upload_bytes) as path:
        await _write(request, path)
    return responses.Received(file=path.parent.name, name=path.name)


@router.delete("/files/{file}", status_code=204)
def discard_file(file: str, own: Own) -> None:
    own.uploads.waiting.remove(file)


@router.post("/files/preview", response_model=responses.Preview)
async def preview_file(sent: ToPreview, request: Request, own: Own, site: ThisSite) -> Json:
    """How one file reads with these options and corrections. Nothing is changed."""

    def read() -> Json:
        file, path = _found(sent.file, own.upload(sent.source) if sent.source else None, own)
        tables, notes = preview(path, replace(file, continues=None))
        return Json(msgspec.to_builtins({"tables": tables, "notes": notes}))

    return await site.work.run(own.owner, read, request)


@router.post("/sources/files", status_code=201, response_model=responses.Source)
async def make_source(sent: Files, request: Request, own: Own, site: ThisSite) -> Json:
    """One source of these files, whose tables are joined where their keys agree."""
    with _new_upload("data", ReadingOptions(), own, site) as upload:
        change = partial(_change, upload, sent.files, own, site)
        return Json(await site.work.run(own.owner, change, request), 201)


@router.put("/sources/{source}/files", response_model=responses.Source)
async def set_files(source: str, sent: Files, request: Request, own: Own, site: ThisSite) -> Json:
    """Adds, replaces, corrects and removes files at once. Conversations and reports follow."""
    change = partial(_change, own.upload(source), sent.files, own, site)
    await stop_turns_on(source, own, site)
    return Json(await site.work.run(own.owner, change, request))


@contextmanager
def _new_upload(name: str, reading: ReadingOptions, own: Workspace, site: Site) -> Iterator[Upload]:
    if len(own.uploads.kept()) + own.arriving >= (most := site.limits.uploads):
        raise HTTPException(413, f"You have {most} uploads, which is the most. Delete one first.")
    own.arriving += 1
    try:
        with own.uploads.receiving(name, reading) as upload:
            yield upload
    finally:
        own.arriving -= 1


async def _write(request: Request, path: Path) -> None:
    async with await anyio.open_file(path, "wb") as file:
        async for chunk in request.stream():
            await file.write(chunk)


def _change(upload: Upload, sent: list[SentFile], own: Workspace, site: Site) -> dict[str, Any]:
    if len(sent) > (most := site.limits.files):
        raise HTTPException(413, f"A data set takes at most {most} files. Remove some.")
    files, earlier = [_found(each, upload, own) for each in sent], list[DataFile]()
    for file, _ in files:
        if file.name.casefold() in (each.name.casefold() for each in earlier):
            raise InputError(f"Two files are called {file.name}. Rename one.")
        if file.continues not in (None, *(each.name for each in earlier if not each.continues)):
            raise InputError(f"{file.name} can continue only an earlier file that continues none.")
        earlier.append(file)
    if sum(path.stat().st_size for _, path in files) > (most := site.limits.upload_bytes):
        raise HTTPException(413, f"Together the files are over {most / 2**20:g} MiB. Remove some.")
    own.change(upload, files)
    for each in sent:
        own.uploads.waiting.remove(each.file or "")
    return described(own, upload.id)


def _found(sent: SentFile, upload: Upload | None, own: Workspace) -> tuple[DataFile, Path]:
    file = DataFile(**{key: value for key, value in vars(sent).items() if key != "file"})
    try:
        msgspec.json.encode(file)
    except UnicodeError as error:
        raise InputError("A name holds half of a surrogate pair. Remove it.") from error
    if sent.file:
        new = replace(file, name=checked_name(file.name), added=datetime.now(UTC))
        return new, own.uploads.waiting.path(sent.file)
    for stored, path in own.uploads.files(upload) if upload else ():
        if stored.name == file.name:
            return replace(file, added=stored.added, modified=stored.modified), path
    raise NotFoundError(f"The source has no file called {file.name}. Send it first.")
