"""Words about a path between rows that no reading does justice to."""

from collections.abc import Iterator

from rosesql.linking.mentions import Route
from rosesql.rules.evidence import Evidence
from rosesql.rules.gaps.gap import Gap, spanning
from rosesql.state.tree import sources_used


def unwalked(evidence: Evidence) -> Iterator[Gap]:
    links = evidence.links
    # A second use of the pairs would join them afresh, by either end.
    used = {
        table
        for choice in evidence.choices
        if not isinstance(choice.mention, Route)
        for table in sources_used(choice.options[0].meant)
    }
    for cue in links.cues("path"):
        if not isinstance(cue, Route) or cue in evidence.unused or not used.isdisjoint(cue.pairs):
            yield spanning(links, cue, cue, may_be_synonym=False, is_unread=True)
