"""Saved conversations."""

from typing import Any

import msgspec
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from rosesql.saved.turns import without_data
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import NewConversation, NewTitle
from rosesql.web.site import Own, ThisSite
from rosesql.web.workspace import Filed

router = APIRouter(prefix="/conversations", tags=["conversations"])


@router.get("", response_model=list[responses.Summary])
def list_conversations(own: Own) -> Json:
    """On every source, the last used first."""
    return Json(list(map(_described, own.conversations())))


@router.post("", status_code=201, response_model=responses.Summary)
def start_conversation(new: NewConversation, own: Own, site: ThisSite) -> Json:
    chat = own.source(new.source).library.create(site.clarify, site.today)
    return Json(_described(own.filed(chat.id)), 201)


@router.get("/{conversation}", response_model=responses.Conversation)
async def read_conversation(conversation: str, own: Own, site: ThisSite) -> Json:
    """Every turn as it was saved. No query is run."""
    # Before the turns are read, so that one which ends meanwhile is either there or running.
    step = site.work.step(own.owner, conversation)

    def read() -> Json:
        if (filed := own.filed(conversation)).deleted_source:
            saved, misfits = without_data(own.store, filed.head), []
        else:
            _, chat = own.chat(conversation)
            saved, misfits = chat.turns(), chat.misfits()
        turns = [site.discretion.reply(turn.to_dict()) for turn in saved]
        more = {"turns": turns, "misfits": misfits, "running": bool(step), "progress": step}
        return Json(_described(filed) | more)

    return await run_in_threadpool(read)


@router.patch("/{conversation}", response_model=responses.Summary)
def rename_conversation(conversation: str, new: NewTitle, own: Own) -> Json:
    own.store.rename(own.filed(conversation).head.summary.id, new.title)
    return Json(_described(own.filed(conversation)))


@router.delete("/{conversation}", status_code=204)
async def delete_conversation(conversation: str, own: Own, site: ThisSite) -> None:
    await run_in_threadpool(own.filed, conversation)
    await site.work.stop(own.owner, conversation)
    await run_in_threadpool(own.delete, conversation)


def _described(filed: Filed) -> dict[str, Any]:
    source = {"source": filed.source, "deleted_source": filed.deleted_source}
    return {**msgspec.to_builtins(filed.head.summary), **source}
