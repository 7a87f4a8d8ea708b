"""What all conversations on one database share: the parts that a question passes through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from rosesql.deciding.attempts import attempts, without_inventions
from rosesql.deciding.decision import Decision, decide, needs_no_more, stands_in
from rosesql.deciding.gaps import gap_in
from rosesql.editing.confirmed import Teaching
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.linking import Linker
from rosesql.linking.links import Links
from rosesql.linking.meanings import with_alike_names
from rosesql.linking.mentions import Loose
from rosesql.models.embedder import load_embedder
from rosesql.reading.dependency_analysis import analyse, cannot_stand_alone
from rosesql.sources.base import Source
from rosesql.turns.context import Context, Dependency
from rosesql.turns.history import Turn
from rosesql.turns.preferences import Preferences
from rosesql.turns.proposal import Proposal, Reader
from rosesql.verifying.verifier import Verifier

_RECENT_TURNS = 3


@dataclass(frozen=True)
class Pipeline:
    linker: Linker
    readers: Sequence[Reader]
    """The first reads the question. The others give second opinions."""
    verifier: Verifier
    teaching: Teaching | None
    read_ahead: Callable[[Callable[[], Context]], None]
    """The context is worked out only by a thread that reads ahead."""
    plain_names: Callable[[Context], dict[Subject, str]]
    is_missing: Callable[[Context, Proposal, str], bool]
    """Whether the model, after that proposal, finds nothing in the data for some words."""
    may_edit_glossary: bool = True

    @property
    def source(self) -> Source:
        return self.verifier.source

    @property
    def knowledge(self) -> Knowledge:
        return self.verifier.knowledge

    def link(
        self, text: str, today: date, history: Sequence[Turn], chosen: Preferences, looks_up: bool
    ) -> Links:
        recent = reversed(history[-_RECENT_TURNS:])
        earlier = [table for turn in recent for table in sorted(turn.tables)]
        metrics = dict(reversed(chosen.metrics))
        return self.linker.link(text, today, earlier, metrics, chosen.fiscal_start, looks_up)

    def dependency(self, context: Context) -> Dependency:
        links, history = context.links, context.history
        if history and not self.verifier.settings.uses("dependency"):
            return Dependency(history[-1], follows=True)
        return analyse(links, history, load_embedder()) if history else Dependency()

    def expect(self, typed: str, today: date, turns: tuple[Turn, ...], chosen: Preferences) -> None:
        """Lets the built-in runtime read ahead. `typed` is the start of the next question."""
        last = turns[-1] if turns else None

        def unsent(words: str) -> Context:
            # The database hears nothing of words that have not been sent.
            links = self.link(words, today, turns, chosen, looks_up=False)
            context = Context(links, self.knowledge, today, len(turns), turns, chosen)
            found = self.dependency(context) if words else Dependency(last, follows=True)
            # Half a question is no ground to drop the last turn, which most questions go on from.
            return replace(context, dependency=found) if found.turn is last else unsent("")

        self.read_ahead(partial(unsent, typed))

    def goes_on(self, context: Context) -> bool:
        return cannot_stand_alone(context.links, load_embedder())

    def decide(self, context: Context, verifier: Verifier) -> Decision:
        """Read, verify and compare."""
        first, *others = self.readers
        if verifier.settings.uses("linking") and verifier.settings.uses("profile"):
            context = self._with_meanings(context)
        verifier, settings = replace(verifier, results={}), verifier.settings
        own = attempts(first, context, verifier, 1)
        is_about_data = all(each.proposal.intent in ("query", "missing") for each in own)
        second = [a for r in others if is_about_data for a in attempts(r, context, verifier, 1)]
        # A repair costs seconds, and is less often right than a reading that uses every word.
        is_settled = stands_in(own, second, context) or needs_no_more(own, second)
        if settings.effort == "high" or not is_settled:
            own = attempts(first, context, verifier, settings.attempts, own)
            if own and settings.attempts > 1 and all(len(each.candidates) < 2 for each in second):
                own += without_inventions(own[-1], context, verifier)
        decision = decide(own, second, context, verifier)
        if not ((answer := decision.candidate) and own):
            return decision
        is_missing = partial(self.is_missing, context, own[0].proposal)
        if settings.uses("checks") and (gap := gap_in(answer, context, is_missing)):
            return Decision(proposal=Proposal("missing", words=gap))
        turn = replace(answer.turn, prompted=own[0].proposal.prompted)
        return replace(decision, candidate=replace(answer, turn=turn))

    def _with_meanings(self, context: Context) -> Context:
        """These links need a model, so they wait until a message is known to be a question."""
        # The first round may link a table, and so bring its columns into the second.
        for _ in range(2):
            if context.links.all(Loose) and (readings := self.plain_names(context)):
                links = self.linker.with_plain_names(context.links, readings)
                context = replace(context, links=links)
        return replace(context, links=with_alike_names(context.links, context.knowledge.catalog))
