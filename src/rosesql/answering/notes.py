"""What a reply must own up to: assumptions, unused words and remaining doubts."""

from msgspec.structs import replace

from rosesql.indexing.glossary import Glossary
from rosesql.sources.base import Source
from rosesql.state.describe import describe_part
from rosesql.state.query import Running, Subtotal
from rosesql.state.tree import first_block
from rosesql.turns.history import Turn
from rosesql.verifying.grounding import described_traces

_MOST_SOURCE_NOTES = 4
_REASONS = {
    "question": 'you said "{words}"',
    "earlier turn": "kept from answer {number}",
    "key": "the other parts need it",
    "glossary": 'the glossary defines "{words}"',
    "inference": 'my reading of "{words}"',
    "sql": "it is in the query that was given",
    "none": "nothing in the question asks for it",
}


def notes_on_source(source: Source) -> list[str]:
    more = ["`rosesql schema` lists more such notes."] * (len(source.notes) > _MOST_SOURCE_NOTES)
    return [*source.notes[:_MOST_SOURCE_NOTES], *more]


def units_of_metrics(turn: Turn, glossary: Glossary) -> list[str]:
    shown = [item.expression for item in first_block(turn.plan.query).shown]
    shown += [each.figure for each in shown if isinstance(each, Subtotal | Running)]
    units = {p: unit for p, unit in glossary.units.items() if glossary.metrics[p] in shown}
    return [f"{phrase[0].upper()}{phrase[1:]} is in {unit}." for phrase, unit in units.items()]


def explain(turn: Turn) -> str:
    """Each role of an answer, with its evidence."""
    reasons = []
    for trace, text in described_traces(turn.state):
        words = trace.evidence.words
        reason = _REASONS[trace.evidence.basis].format(words=words, number=trace.turn + 1)
        if trace.evidence.basis == "earlier turn" and trace.turn == turn.number:
            reason = "it is in the reading that you chose"
        reasons.append(f"{text[0].upper()}{text[1:]}: {reason}.")
    block = first_block(turn.state.query)
    for term in block.terms or ():
        meaning = describe_part(term.meaning, replace(block, terms=None))
        reasons.append(f'"{term.phrase}" means: {meaning}.')
    lines = [f'For "{turn.question}":', *reasons]
    # A line break in a stored value must not pass for a reason of its own.
    return "\n".join(line.replace("\n", "\\n") for line in lines)
