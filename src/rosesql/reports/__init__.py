"""Saved reports: an answer's state in a file, run again with other values and no model."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from msgspec.structs import replace as with_fields

from rosesql.charts.specification import charted
from rosesql.conversation import Conversation
from rosesql.errors import InputError
from rosesql.export import exportable, origin_of
from rosesql.indexing import Knowledge
from rosesql.reply import Reply
from rosesql.reports.file import Report
from rosesql.reports.fitting import columns_used, fitted
from rosesql.reports.parameters import filled, parameters_of
from rosesql.reports.settings import Setter, saved_setting
from rosesql.reports.terms import terms_used, with_todays_exclusions, with_todays_terms
from rosesql.sources.base import Source
from rosesql.state.operations.unresolved import unfilled
from rosesql.state.plain_words import terms_in
from rosesql.state.query import Active
from rosesql.state.roles import from_json, state_of_sql, to_json
from rosesql.state.tree import rewrite, rewrite_blocks
from rosesql.verifying.exclusions import counted_in


def report_of(
    reply: Reply, source: Source, knowledge: Knowledge, opened_with: dict[str, Any]
) -> Report:
    if reply.kind != "answer" or not reply.state:
        raise InputError("Only the answer to a question can be saved as a report. Ask one first.")
    origin, state = origin_of(reply), from_json(reply.state)
    if origin.source is not source:
        raise InputError("This reply is from another database. Save it with that one.")
    query = rewrite_blocks(state.query, unfilled)
    # A period that an earlier turn named is in the evidence, and not in the last question.
    said = [origin.question, *(trace.evidence.words for trace in state.roles)]
    settings = {p.name: saved_setting(p, said, origin.today) for p in parameters_of(query)}
    location = source.location if source.path or "://" in source.location else None
    columns = columns_used(query, knowledge.catalog)
    terms = terms_used(
        query, [*said, *(term.phrase for term in terms_in(query))], knowledge.glossary
    )
    warnings = tuple(each for each in origin.warnings if each in reply.message)
    facts = (opened_with, warnings, terms, tuple(counted_in(query, knowledge)))
    return Report(origin.question, location, settings, columns, query, *facts)


def rerun(
    report: Report,
    given: Mapping[str, object],
    today: date,
    source: Source,
    knowledge: Knowledge,
    conversation: Conversation,
) -> Reply:
    names = [parameter.name for parameter in parameters_of(report.query)]
    settings = {**report.parameters, **given}
    if unknown := [name for name in settings if name not in names]:
        advice = f"Choose from: {', '.join(names)}." if names else "It has none."
        raise InputError(f"The report has no parameter {unknown[0]!r}. {advice}")
    query = fitted(report.query, report.columns, knowledge.catalog, is_file=bool(source.path))
    setter = Setter(query, knowledge, today)
    changes = {
        parameter.node: setter.node_for(parameter, name, settings[name])
        for name, parameter in zip(names, parameters_of(query), strict=True)
        if name in settings
    }
    query, notes = with_todays_terms(filled(query, changes), report.terms, knowledge)
    query, more = with_todays_exclusions(query, report.included, knowledge)
    query = rewrite(query, lambda n: with_fields(n, today=today) if isinstance(n, Active) else n)
    if report.database and not report.is_from(source.location):
        notes.append(f"This is from {source.name}. The report was saved from other data.")
    reply = conversation.use_state(to_json(state_of_sql(query)))
    if reply.kind == "answer":
        kept = (f"When it was saved: {w}" for w in report.warnings if w not in reply.message)
        notes = [*setter.notes, *notes, *more, *kept]
        conversation.responder.notes = [*conversation.responder.notes, *notes]
        reply = replace(reply, message=" ".join([reply.message, *notes]))
    reply = exportable(reply, source, report.question, today, report.warnings)
    return charted(reply, knowledge.catalog)
