"""Runs slow work on threads of its own, so that those which serve reads stay free.

Questions have a pool to themselves, because they may wait long for the model and a click never
does. Only the event loop calls `Work`, so it needs no lock.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from rosesql.errors import CancelledError
from rosesql.turn_control import controlled
from rosesql.web.limits import Limits

RETRY_AFTER_SECONDS = 5
# Reading a database for the first time cannot be cut short, and stopping must not wait for that.
_SECONDS_TO_END = 3

T = TypeVar("T")
Progress = Callable[[str], None]


@dataclass(eq=False)
class _Job:
    owner: str
    conversation: str | None
    stop: threading.Event = field(default_factory=threading.Event)
    submitted: Future[Any] | None = None
    step: str = "Waiting to start"

    def end(self) -> None:
        self.stop.set()
        if self.submitted:
            self.submitted.cancel()


class Work:
    def __init__(self, limits: Limits) -> None:
        self._most = limits.queue
        self._questions = ThreadPoolExecutor(limits.questions_at_once, "rosesql-question")
        self._others = ThreadPoolExecutor(limits.other_work_at_once, "rosesql-work")
        self._jobs: dict[_Job, asyncio.Task[Any]] = {}

    async def run(self, owner: str, work: Callable[[], T], client: Request | None = None) -> T:
        """It is stopped if `client` leaves. The body of that request must have been read."""
        job = _Job(owner, None)

        def stoppable() -> T:
            with controlled(None, job.stop):
                return work()

        task = self._start(job, self._others, stoppable)
        if client:
            leaving = asyncio.ensure_future(client.receive())
            leaving.add_done_callback(lambda _: job.end())
            task.add_done_callback(lambda _: leaving.cancel())
        return await asyncio.shield(task)

    def start_turn(
        self,
        owner: str,
        conversation: str,
        is_question: bool,
        work: Callable[[Progress, threading.Event], T],
        progress: Progress,
    ) -> asyncio.Task[T]:
        """The turn goes on whether or not anyone waits for it."""
        job = _Job(owner, conversation)

        def report(step: str) -> None:
            job.step = step
            progress(step)

        report(job.step)
        pool = self._questions if is_question else self._others
        return self._start(job, pool, lambda: work(report, job.stop))

    def step(self, owner: str, conversation: str) -> str | None:
        """That of the conversation's next turn to end. None if it has none."""
        return next((job.step for job in self._turns(owner, conversation)), None)

    async def stop(self, owner: str, conversation: str) -> bool:
        """Ends the conversation's running and waiting turns. False if it has none."""
        jobs = self._turns(owner, conversation)
        await self._end(jobs)
        return bool(jobs)

    async def stop_all(self) -> None:
        await self._end(list(self._jobs))

    def close(self) -> None:
        for pool in (self._questions, self._others):
            pool.shutdown(wait=False, cancel_futures=True)

    async def _end(self, jobs: list[_Job]) -> None:
        for job in jobs:
            job.end()
        if jobs:
            await asyncio.wait([self._jobs[job] for job in jobs], timeout=_SECONDS_TO_END)

    def _turns(self, owner: str, conversation: str) -> list[_Job]:
        return [job for job in self._jobs if (job.owner, job.conversation) == (owner, conversation)]

    def _start(self, job: _Job, pool: ThreadPoolExecutor, work: Callable[[], T]) -> asyncio.Task[T]:
        if sum(other.owner == job.owner for other in self._jobs) >= self._most:
            message = f"{self._most} requests are waiting already. Try again in a few seconds."
            raise HTTPException(429, message, {"Retry-After": str(RETRY_AFTER_SECONDS)})
        earlier = self._turns(job.owner, job.conversation) if job.conversation else []
        before = self._jobs[earlier[-1]] if earlier else None
        task = self._jobs[job] = asyncio.create_task(self._do(job, before, pool, work))
        # Nobody reads the failure of a turn whose client has left, and asyncio would log that.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def _do(
        self,
        job: _Job,
        before: asyncio.Task[Any] | None,
        pool: ThreadPoolExecutor,
        work: Callable[[], T],
    ) -> T:
        try:
            # Waiting here keeps a conversation's turns in order, and costs no thread.
            if before:
                await asyncio.wait([before])
            if not job.stop.is_set():
                job.submitted = pool.submit(work)
                outcome: asyncio.Future[T] = asyncio.wrap_future(job.submitted)
                await asyncio.wait([outcome])
                if not outcome.cancelled():
                    return outcome.result()
            raise CancelledError("The work was stopped before it began.")
        finally:
            del self._jobs[job]
