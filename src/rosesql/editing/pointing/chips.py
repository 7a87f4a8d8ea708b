"""A state as a row of chips, each with its status, its evidence and what can be done to it."""

from dataclasses import dataclass

from rosesql.editing.pointing.blocks import plain
from rosesql.editing.pointing.editing import Editor, editor_of
from rosesql.editing.pointing.parts import parts_of
from rosesql.editing.pointing.removing import without
from rosesql.indexing import Knowledge
from rosesql.state.edits import edits
from rosesql.state.query import Query
from rosesql.state.roles import Evidence, Kind, RoleState

_EVIDENCE = {
    "question": 'You said "{words}".',
    "key": "The other parts need it.",
    "glossary": 'The glossary defines "{words}".',
    "inference": 'This is my reading of "{words}".',
    "sql": "It is in the query that was given.",
    "none": "Nothing in the question asks for it.",
}


@dataclass(frozen=True)
class Chip:
    at: str
    role: str
    label: str
    status: str
    evidence: str
    removable: bool
    editor: Editor | None


def chips_of(state: RoleState, before: Query | None, knowledge: Knowledge | None) -> list[Chip]:
    """Without `knowledge`, as for a state that no longer fits, they can only be read."""
    query = plain(state.query)
    changes = edits(plain(before) if before else None, query)
    actions = {edit.after.at: edit.action for edit in changes if edit.after}
    evidence = {trace.at: trace.evidence for trace in state.roles}
    chips = []
    for part in parts_of(query):
        own = {actions[at] for at in part.places}
        status = "kept" if own == {"kept"} else "new" if own == {"added"} else "changed"
        at = next((at for at in part.places if actions[at] != "kept"), part.role.at)
        chips.append(
            Chip(
                part.role.at,
                part.role.kind.value,
                part.label,
                status,
                _sentence(evidence[at], part.role.kind, status == "kept"),
                bool(knowledge and without(part, knowledge.catalog)),
                editor_of(part, knowledge) if knowledge else None,
            )
        )
    return chips


def _sentence(evidence: Evidence, kind: Kind, is_kept: bool) -> str:
    if evidence.basis == "key" and kind is Kind.JOINED:
        return "It is joined on its key, because the other parts need it."
    if evidence.basis != "earlier turn":
        return _EVIDENCE[evidence.basis].format(words=evidence.words)
    if not is_kept:
        return "It follows from what was asked or chosen before."
    source = f', where it stood for "{evidence.words}"' if evidence.words else ""
    return f"Kept from the earlier answer{source}."
