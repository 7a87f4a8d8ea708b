"""Brings an open conversation up to date before each of its turns."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rosesql.conversation import Conversation
from rosesql.deciding.ambiguity import Alternative
from rosesql.deciding.memory import Memory
from rosesql.indexing import Knowledge
from rosesql.live.fit import fitted, outline_of


def kept_current(
    start: Callable[[], Conversation], knowledge: Callable[[], Knowledge]
) -> Conversation:
    """Once `knowledge` has changed, the conversation is started anew around its memory."""
    seen = knowledge()

    def catch_up(conversation: Conversation) -> None:
        nonlocal seen
        if (now := knowledge()) is not seen:
            memory = _carried_over(conversation._memory, now)
            vars(conversation).update(vars(start()), _memory=memory, _before_turn=catch_up)
            seen = now

    conversation = start()
    conversation._before_turn = catch_up
    return conversation


def _carried_over(memory: Memory, knowledge: Knowledge) -> Memory:
    def unrun(options: Iterable[Alternative]) -> tuple[Alternative, ...]:
        return tuple(replace(o, candidate=replace(o.candidate, result=None)) for o in options)

    memory = fitted(memory, outline_of(knowledge))
    return replace(memory, options=unrun(memory.options), passed_over=unrun(memory.passed_over))
