"""Words that the question cannot do without, and that the database has nothing for."""

from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.lapses import lapse_in
from rosesql.rules.gaps.gap import Gap
from rosesql.rules.gaps.misdated import misdated
from rosesql.rules.gaps.misfits import misfits, someone_elses
from rosesql.rules.gaps.unknown_words import unknown_words
from rosesql.rules.gaps.unmet import unmet
from rosesql.rules.gaps.unwalked import unwalked


def find_gaps(evidence: Evidence) -> list[Gap]:
    finders = (
        (unknown_words, someone_elses, unmet)
        if evidence.analysis or lapse_in(evidence.links)
        else (unknown_words, misfits, misdated, unmet)
    )
    found = [gap for finder in (unwalked, *finders) for gap in finder(evidence)]
    return sorted({gap.start: gap for gap in reversed(found)}.values(), key=lambda gap: gap.start)
