"""Steps 2 and 3 for one message: link it, place it in the history, and gather its evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from rosesql.indexing import Knowledge
from rosesql.models.base import Model
from rosesql.reasoning.dependency import analyse, restate
from rosesql.reasoning.evidence import Evidence, gather
from rosesql.reasoning.gaps import find_gaps
from rosesql.reasoning.gaps.gap import Gap
from rosesql.reasoning.history import Turn
from rosesql.reasoning.linking import Linker
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.preferences import Preferences
from rosesql.reasoning.settings import Settings
from rosesql.reasoning.witness import find_synonym

_MOST_WORDS_LOOKED_UP = 2
_RECENT_TURNS = 3


@dataclass(frozen=True)
class Understanding:
    evidence: Evidence
    missing: list[Gap]


@dataclass(frozen=True)
class Interpreter:
    knowledge: Knowledge
    linker: Linker
    model: Callable[[], Model]
    settings: Settings

    def understand(
        self,
        links: Links,
        today: date,
        history: Sequence[Turn],
        restates: bool,
        preferences: Preferences,
    ) -> Understanding:
        earlier = [
            table for turn in history[: -_RECENT_TURNS - 1 : -1] for table in sorted(turn.tables)
        ]
        if earlier and self.linker.depends_on_history(links):
            links = self.linker.link(links.question.text, today, earlier=earlier)
        evidence = self._gather(links, history, restates)
        gaps = find_gaps(evidence)
        asked = [gap for gap in gaps if gap.may_be_synonym and self.settings.uses("linking")]
        asked.sort(key=lambda gap: not gap.essential)
        found = (find_synonym(gap, evidence, self.model()) for gap in asked[:_MOST_WORDS_LOOKED_UP])
        if synonyms := [name for name in found if name]:
            links = self.linker.link(links.question.text, today, synonyms, earlier)
            evidence = self._gather(links, history, restates)
            gaps = find_gaps(evidence)
        choices = tuple(map(preferences.narrow, evidence.choices))
        evidence = replace(evidence, choices=choices, avoided_keys=preferences.avoided_keys)
        return Understanding(evidence, [gap for gap in gaps if gap.essential])

    def _gather(self, links: Links, history: Sequence[Turn], restates: bool) -> Evidence:
        if restates and history:
            return gather(links, self.knowledge, restate(links, history))
        return gather(
            links, self.knowledge, analyse(links, history, self.settings.uses("dependency"))
        )
