"""Asks how a column is stored, where the data cannot tell and the answer depends on it."""

from contextlib import suppress
from dataclasses import replace

from rosesql.catalog.names import spoken
from rosesql.catalog.profile_words import guess_about
from rosesql.deciding.confidence import doubted
from rosesql.deciding.decision import Decision
from rosesql.deciding.options import Alternative, differing
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.indexing.glossary_facts import overruled
from rosesql.linking.dates import FISCAL_WORDS
from rosesql.linking.mentions import Name, Period, Term
from rosesql.turns.context import Context
from rosesql.turns.preferences import Preferences
from rosesql.verifying.stored_forms.scope import columns_used
from rosesql.verifying.verifier import Verifier


def unsaved_forms(knowledge: Knowledge, chosen: Preferences) -> dict[Subject, str]:
    """What the user has said of columns for which the glossary has no line."""
    catalog = knowledge.catalog
    return {
        (table, name): fact
        for table, name, fact in chosen.forms
        if catalog.table(table) and (c := catalog[table].column(name)) and c.profile.undecided
    }


def with_forms(verifier: Verifier, chosen: Preferences) -> Verifier:
    forms = unsaved_forms(verifier.knowledge, chosen)
    known = overruled(verifier.knowledge, forms, verifier.source)
    if chosen.fiscal_start and not known.glossary.fiscal_start:
        known = replace(known, glossary=replace(known.glossary, fiscal_start=chosen.fiscal_start))
    return replace(verifier, knowledge=known)


def needs_fiscal_start(decision: Decision, context: Context) -> bool:
    """The words speak of a fiscal year, nothing stored accounts for them, and a date is used."""
    links, knowledge, best = context.links, context.knowledge, decision.candidate
    said = FISCAL_WORDS.search(context.question)
    span = links.question.covering(*said.span()) if said else None
    if not span or knowledge.glossary.fiscal_start:
        return False
    if any(
        isinstance(m, Name | Period | Term) or getattr(m, "places", 0) for m in links.within(*span)
    ):
        return False
    every = (column for table in knowledge.catalog.tables for column in table.columns)
    used = columns_used(best.turn.state.query, context) if best else every
    return decision.proposal.intent in ("query", "missing") and any(c.is_date for c in used)


def with_question_of_form(decision: Decision, context: Context, verifier: Verifier) -> Decision:
    """The answer holds for all the columns of those tables that raise the same question."""
    if not (best := decision.candidate):
        return decision
    knowledge, chosen = context.knowledge, context.preferences
    used = [c for c in columns_used(best.turn.state.query, context) if c.profile.undecided]
    for column in sorted(used, key=lambda column: (column.table, column.name)):
        facts = column.profile.undecided
        alike = [
            (each.table, each.name)
            for table in sorted({each.table for each in used})
            for each in knowledge.catalog[table].askable
            if set(each.profile.undecided) == set(facts)
        ]
        options = []
        for fact in facts:
            settled = replace(chosen, forms=(*chosen.forms, *((*place, fact) for place in alike)))
            stated = replace(context, knowledge=with_forms(verifier, settled).knowledge)
            with suppress(StateError, QueryError, DeadlineError):
                reading = verifier.verify(best.turn.plan, stated)
                options.append(Alternative(fact, reading, settled))
        if len(differing(options)) > 1:
            example = "".join(f", such as {v}" for v in knowledge.values.of(column)[:1])
            question = f"How should I read {spoken(column.name)}{example}? The data does not show."
            return Decision(doubted(best, guess_about(column)), question, tuple(options))
    return decision
