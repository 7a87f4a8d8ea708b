"""Finds the query in what a model wrote."""

import re

UNFINISHED = "The model ran out of tokens before it finished. Ask a shorter or simpler question."

_FENCED = re.compile(r"```(?:(?i:sql\w*)\b|\w*[ \t]*\n)?(.*?)(?:```|$)", re.DOTALL)
_QUERY_START = re.compile(r"(?im:^[ \t]*(?:select\b|with\s+[\w\s\"(),]+?\bas\s*\())|\bSELECT\b")
_UP_TO_THE_END = re.compile(
    r"""(?:'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/|(?!\n\s*\n[A-Z][a-z])[^;])*"""
)


def without_reasoning(text: str) -> str:
    """Drop all up to the last closing tag, since the opening one may be in the template."""
    return text.rpartition("</think>")[2]


def holds_reasoning(text: str) -> bool:
    thought, closed, _ = text.rpartition("</think>")
    if closed:
        return bool(thought.replace("<think>", "").strip())
    return "<think>" in text


def extract_sql(reply: str) -> str:
    """The first query in a reply, without fences or the prose around it."""
    blocks = [block for block in _FENCED.findall(reply) if _QUERY_START.search(block)]
    text = blocks[0] if blocks else reply.partition("```")[0]
    if start := _QUERY_START.search(text):
        text = text[start.start() :]
    query = _UP_TO_THE_END.match(text)
    return query.group().strip() if query else ""
