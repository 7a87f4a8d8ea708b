"""Taking a turn, with its progress as server-sent events, and stopping one."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from rosesql.errors import CancelledError
from rosesql.web import responses
from rosesql.web.failures import Discretion
from rosesql.web.requests import Action, Typed
from rosesql.web.site import Own, ThisSite
from rosesql.web.work import Progress

router = APIRouter(prefix="/conversations/{conversation}", tags=["turns"])

_EVENTS = "text/event-stream"
_KEEP_ALIVE_SECONDS = 15
_STREAM: dict[str, Any] = {"content": {_EVENTS: {"schema": {"type": "string"}}}}


@router.post("/turns", response_model=responses.Turn, responses={200: _STREAM})
async def take_turn(
    conversation: str,
    action: Annotated[Action, Body()],
    request: Request,
    own: Own,
    site: ThisSite,
    idempotency_key: Annotated[str, Header(max_length=200)] = "",
) -> Response:
    """The turn is saved before it is sent, even if the client has left.

    With `Accept: text/event-stream` the reply is `progress` events, each with a `message`, and
    then one of `turn`, `stopped` and `error`.
    """
    _, chat = await run_in_threadpool(own.chat, conversation)
    loop = asyncio.get_running_loop()
    progress: asyncio.Queue[str | None] = asyncio.Queue()

    def report(message: str) -> None:
        loop.call_soon_threadsafe(progress.put_nowait, message)

    def act(announce: Progress, stop: threading.Event) -> str:
        sent = action.model_dump(exclude_unset=True, exclude_none=True)
        turn = chat.act(sent, announce, stop, idempotency_key)
        return json.dumps(site.discretion.reply(turn.to_dict()))

    turn = site.work.start_turn(own.owner, conversation, action.type == "ask", act, report)
    if _EVENTS not in request.headers.get("accept", ""):
        return Response(await asyncio.shield(turn), media_type="application/json")
    turn.add_done_callback(lambda _: progress.put_nowait(None))
    events = _events(progress, turn, site.discretion)
    return StreamingResponse(events, media_type=_EVENTS, headers={"X-Accel-Buffering": "no"})


@router.post("/stop")
async def stop_turns(conversation: str, own: Own, site: ThisSite) -> responses.Stopped:
    """Ends this conversation's running and waiting turns. Nothing of them is saved."""
    await run_in_threadpool(own.chat, conversation)
    return responses.Stopped(stopped=await site.work.stop(own.owner, conversation))


@router.post("/typing", status_code=204)
def read_ahead(conversation: str, typed: Typed, own: Own) -> None:
    """The built-in runtime begins to read a question that is being typed. Nothing is saved."""
    own.chat(conversation)[1].expect(typed.text)


async def _events(
    progress: asyncio.Queue[str | None], turn: asyncio.Task[str], discretion: Discretion
) -> AsyncIterator[str]:
    message = await progress.get()
    while message is not None:
        yield _event("progress", json.dumps({"message": message})) if message else ":\n\n"
        try:
            message = await asyncio.wait_for(progress.get(), _KEEP_ALIVE_SECONDS)
        except TimeoutError:
            message = ""
    try:
        last = _event("turn", turn.result())
    except CancelledError:
        last = _event("stopped", "{}")
    except Exception as error:
        last = _event("error", json.dumps({"error": discretion.explain(error)[1]}))
    yield last


def _event(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"
