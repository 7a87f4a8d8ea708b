"""Models that give prepared replies, and remember what they were asked."""

import re
import tomllib
from pathlib import Path

from rosesql.reading.prompt import fixed_prefix

REPLIES = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))
STOOD_IN = "The model could not read this"
"""Said where the rules answer instead, which would hide a scripted reply that failed."""
_QUESTION = re.compile(r"^(?:Question|Follow-up): (.*)", re.MULTILINE)
_WHERE = re.compile(r"WHERE .*?(?= GROUP BY | ORDER BY | LIMIT |$)")


class ScriptedModel:
    """Gives `replies` in turn, each text or an exception to raise, and then replies by table.

    `table` adds to replies.toml. A question that is in neither fails the test.
    """

    def __init__(self, *replies, table=(), name="smollm-scripted", takes_grammar=True):
        self.name = name
        self.takes_grammar = takes_grammar
        self.replies = list(replies)
        self.table = REPLIES | dict(table)
        self.requests = []

    def complete(self, request):
        self.requests.append(request)
        if self.replies:
            reply = self.replies.pop(0)
        else:
            reply = reply_to(request.messages, self.table, is_held(request))
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def close(self):
        pass


def is_held(request):
    """Whether it is a second attempt, under the grammar of this database's names."""
    return "table ::=" in (request.grammar or "")


def reply_to(messages, table=REPLIES, held=False):
    """A list holds the first reply and its repairs. `{where}` copies the previous state's."""
    if "Spell out these" in messages[-1]["content"]:
        return ""
    question, previous, attempt = _read(messages)
    assert question in table, f"No reply is scripted for {question or messages[-1]!r}."
    reply = table[question]
    if isinstance(reply, list):
        reply = reply[min(attempt + held, len(reply) - 1)]
    where = _WHERE.search(previous)
    return reply.replace("{where}", where[0] if where else "") if isinstance(reply, str) else reply


def question_in(messages):
    return _read(messages)[0]


def previous_in(messages):
    """The short SQL that the question may go on from."""
    return _read(messages)[1]


def text_of(request):
    return "\n".join(f"{message['role']}: {message['content']}" for message in request.messages)


def _read(messages):
    """The question, the previous state, and how many replies have been sent back since."""
    own = messages[len(fixed_prefix()) :]
    for at in reversed(range(len(own))):
        if asked := _QUESTION.findall(own[at]["content"]):
            before, after = (
                [message["content"] for message in part if message["role"] == "assistant"]
                for part in (own[:at], own[at:])
            )
            return asked[-1], "".join(before[-1:]), len(after)
    return None, "", 0


class Noting(ScriptedModel):
    """Keeps what it was last asked to read ahead."""

    def read_ahead(self, opening):
        self.ahead = opening(self)
