"""Saved conversations."""

from typing import Any

import msgspec
from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from rosesql.saved import Summary
from rosesql.web import responses
from rosesql.web.failures import Json
from rosesql.web.requests import NewConversation, NewTitle
from rosesql.web.site import Own, ThisSite
from rosesql.web.workspace import OpenSource

router = APIRouter(prefix="/conversations", tags=["conversations"])


@router.get("", response_model=list[responses.Summary])
def list_conversations(own: Own) -> Json:
    """On every source, the last used first."""
    found = [_described(source, each) for source in own.sources() for each in source.library.list()]
    return Json(sorted(found, key=lambda summary: summary["updated"], reverse=True))


@router.post("", status_code=201, response_model=responses.Summary)
def start_conversation(new: NewConversation, own: Own, site: ThisSite) -> Json:
    source = own.source(new.source)
    return Json(_described(source, source.library.create(site.clarify, site.today).summary()), 201)


@router.get("/{conversation}", response_model=responses.Conversation)
async def read_conversation(conversation: str, own: Own, site: ThisSite) -> Json:
    """Every turn as it was saved. No query is run."""
    # Before the turns are read, so that one which ends meanwhile is either there or running.
    step = site.work.step(own.owner, conversation)

    def read() -> Json:
        source, chat = own.chat(conversation)
        turns = [site.discretion.reply(turn.to_dict()) for turn in chat.turns()]
        more = {"turns": turns, "misfits": chat.misfits(), "running": bool(step), "progress": step}
        return Json(_described(source, chat.summary()) | more)

    return await run_in_threadpool(read)


@router.patch("/{conversation}", response_model=responses.Summary)
def rename_conversation(conversation: str, new: NewTitle, own: Own) -> Json:
    source, chat = own.chat(conversation)
    source.library.rename(conversation, new.title)
    return Json(_described(source, chat.summary()))


@router.delete("/{conversation}", status_code=204)
async def delete_conversation(conversation: str, own: Own, site: ThisSite) -> None:
    source, _ = await run_in_threadpool(own.chat, conversation)
    await site.work.stop(own.owner, conversation)
    await run_in_threadpool(source.library.delete, conversation)


def _described(source: OpenSource, summary: Summary) -> dict[str, Any]:
    return {**msgspec.to_builtins(summary), "source": source.id}
