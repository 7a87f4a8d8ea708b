"""The served database, and uploaded data sets."""

from contextlib import suppress
from typing import Any

import msgspec
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from rosesql.errors import InputError, RoseSQLError
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import Typed
from rosesql.web.site import Own, Site, ThisSite
from rosesql.web.workspace import MAIN, Workspace

router = APIRouter(prefix="/sources", tags=["sources"])


@router.get("", response_model=list[responses.Source])
def list_sources(own: Own, site: ThisSite) -> Json:
    name = site.database._source.name
    main = {"id": MAIN, "name": name, "uploaded": False, "files": [], "changed": None}
    return Json([main, *(described(own, upload.id) for upload in own.uploads.kept())])


@router.delete("/{source}", status_code=204)
async def delete_upload(source: str, own: Own, site: ThisSite, keep_answers: bool = False) -> None:
    """Deletes the files. Their conversations go too, or are kept to be read."""
    if source == MAIN:
        raise InputError("The served database cannot be deleted. Name an upload.")
    await stop_turns_on(source, own, site)
    await run_in_threadpool(own.remove, source, keep_answers)


@router.get("/{source}/schema", response_model=responses.Schema)
def read_schema(source: str, own: Own) -> Json:
    return Json(own.source(source).library.schema())


@router.get("/{source}/starters", response_model=list[str])
def list_starters(source: str, own: Own) -> Json:
    """Questions to begin with, drawn from the schema."""
    return Json(own.source(source).library.starters())


@router.post("/{source}/typing", status_code=204)
def read_first_question_ahead(source: str, typed: Typed, own: Own, site: ThisSite) -> None:
    """As for a follow-up, before there is a conversation. Nothing is saved."""
    own.source(source).library.expect(typed.text, site.today)


@router.get("/{source}/confirmed", response_model=list[responses.ConfirmedAnswer])
def list_confirmed(source: str, own: Own) -> Json:
    return Json(own.source(source).library.teaching().listing())


@router.delete("/{source}/confirmed/{answer}", status_code=204)
def withdraw_confirmed(source: str, answer: str, own: Own) -> None:
    own.source(source).library.teaching().withdraw(answer)


async def stop_turns_on(source: str, own: Workspace, site: Site) -> None:
    for filed in await run_in_threadpool(own.conversations):
        if filed.source == source:
            await site.work.stop(own.owner, filed.head.summary.id)


def described(own: Workspace, source: str) -> dict[str, Any]:
    """An upload that no longer opens must not hide the others."""
    rows, files = {}, []
    with suppress(RoseSQLError):
        opened: Any = own.source(source).database._source
        rows = opened.rows_by_file
    upload = own.upload(source)
    with suppress(RoseSQLError):
        files = [
            vars(file) | {"rows": rows.get(file.name)} for file, _ in own.uploads.files(upload)
        ]
    about = {"id": source, "name": own.uploads.name(upload), "uploaded": True}
    return {**about, **msgspec.to_builtins({"files": files, "changed": upload.changed})}
