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
from rosesql.linking.mentions import Name, Period, Term, Text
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


def lacks_fiscal_start(context: Context) -> bool:
    """The words speak of a fiscal year, and no column, value or period accounts for them."""
    links, said = context.links, FISCAL_WORDS.search(context.question)
    if context.knowledge.glossary.fiscal_start or not said:
        return False
    mentions = links.within(*(links.question.covering(*said.span()) or (0, len(said.string))))
    return not any(
        isinstance(m, Name | Period | Term) or (isinstance(m, Text) and m.places) for m in mentions
    )


def needs_fiscal_start(decision: Decision, context: Context) -> bool:
    if not lacks_fiscal_start(context) or decision.proposal.intent not in ("query", "missing"):
        return False
    best, tables = decision.candidate, context.knowledge.catalog.tables
    used = best and columns_used(best.turn.state.query, context)
    return any(column.is_date for column in used or (c for t in tables for c in t.columns))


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
