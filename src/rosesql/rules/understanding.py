"""Steps 2 and 3 for one message: link it, place it in the history, and gather its evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from rosesql.indexing import Knowledge
from rosesql.linking import Linker
from rosesql.linking.links import Links
from rosesql.linking.mentions import Term
from rosesql.models.base import Model
from rosesql.rules.analysis import asks_for_an_operation, goes_on, read_analysis
from rosesql.rules.analysis.definitions import Metrics, read_definitions
from rosesql.rules.analysis.frame import rows_of
from rosesql.rules.dependency import Dependency, Relation, analyse, restate
from rosesql.rules.evidence import Evidence, gather
from rosesql.rules.filter_edits import edit_filters
from rosesql.rules.gaps import find_gaps
from rosesql.rules.gaps.gap import Gap
from rosesql.rules.paths import mark_paths
from rosesql.rules.witness import find_synonym
from rosesql.state.operations import has_operations
from rosesql.turns.history import Turn
from rosesql.turns.preferences import Preferences
from rosesql.turns.settings import Settings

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
        evidence = self._gather(links, history, restates, preferences.metrics)
        gaps = find_gaps(evidence)
        asked = [gap for gap in gaps if gap.may_be_synonym and self.settings.uses("linking")]
        asked.sort(key=lambda gap: not gap.essential)
        found = (find_synonym(gap, evidence, self.model()) for gap in asked[:_MOST_WORDS_LOOKED_UP])
        if synonyms := [name for name in found if name]:
            links = self.linker.link(links.question.text, today, synonyms, earlier)
            evidence = self._gather(links, history, restates, preferences.metrics)
            gaps = find_gaps(evidence)
        choices = tuple(map(preferences.narrow, evidence.choices))
        evidence = replace(evidence, choices=choices, avoided_keys=preferences.avoided_keys)
        return Understanding(evidence, [gap for gap in gaps if gap.essential])

    def steers(self, links: Links, history: Sequence[Turn], preferences: Preferences) -> bool:
        """Whether it asks for an operation or an edit, however little else it says."""
        if read_definitions(links, self.knowledge, preferences.metrics).links.all(Term):
            return True
        if mark_paths(links, self.knowledge.catalog, history):
            return True
        if not history:
            return False
        return (
            asks_for_an_operation(links)
            or goes_on(links, history[-1].plan)
            or bool(edit_filters(links, history, self.knowledge.catalog))
        )

    def _gather(
        self, links: Links, history: Sequence[Turn], restates: bool, metrics: Metrics
    ) -> Evidence:
        links = read_definitions(links, self.knowledge, metrics).links
        marked = mark_paths(links, self.knowledge.catalog, history)
        links = marked.links if marked else links
        if marked and marked.dependency:
            dependency = marked.dependency
        elif edited := edit_filters(links, history, self.knowledge.catalog):
            links = edited.links
            relation = Relation.VARIES if links.is_fragment else Relation.FOLLOWS
            dependency = Dependency(relation, edited.turn, is_edited=True)
        elif restates and history:
            dependency = restate(links, history)
        else:
            dependency = analyse(links, history, self.settings.uses("dependency"))
        if analysis := read_analysis(links, self.knowledge, dependency):
            return analysis
        if (turn := dependency.turn) and turn.plan.block and has_operations(turn.plan.block, False):
            rows = replace(turn.plan, query=rows_of(turn.plan.block, self.knowledge.catalog))
            dependency = replace(dependency, turn=replace(turn, plan=rows))
        return gather(links, self.knowledge, dependency)
