"""What a reply must own up to: assumptions, unused words and remaining doubts."""

from rosesql.reasoning.grounding import described_traces
from rosesql.reasoning.solver import Candidate
from rosesql.state.describe import listing


def notes_on(candidate: Candidate) -> list[str]:
    assumed: dict[str, list[str]] = {}
    for trace, text in described_traces(candidate.turn.state):
        if trace.evidence.basis == "inference":
            assumed.setdefault(trace.evidence.words, []).append(text)
    notes = [f'I took "{words}" to mean: {listing(texts)}.' for words, texts in assumed.items()]
    if unused := list(dict.fromkeys(f'"{mention.text}"' for mention in candidate.unplaced)):
        notes.append(f"I did not use {listing(unused, 'or')}.")
    return notes + [f"Check this answer. {problem.message}" for problem in candidate.problems]
