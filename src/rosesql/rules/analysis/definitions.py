"""Metrics that are defined in the conversation: "margin is price minus cost"."""

import re
from dataclasses import dataclass, replace

from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Glossary
from rosesql.linking.lexicon import FILLER
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Name, Term
from rosesql.linking.terms import find_terms
from rosesql.rules.analysis.arithmetic import Calculation, find_calculations
from rosesql.rules.analysis.durations import with_durations
from rosesql.state.query import Aggregate, Expression, Formula, Ratio, Value

Metrics = tuple[tuple[str, Expression], ...]

_LONGEST_NAME = 3
_DEFINERS = r"(?:is )?(?:defined|calculated|computed) as|i mean|i e|means|equals|being|is|as|are"
_EXPLICIT = re.compile(r"\b(?:define .{1,40}? as|defined as|i mean|means)\b")
_BEFORE_A_NAME = FILLER | {"define", "where", "by", "per", "each", "call", "treat", "which", "that"}


@dataclass(frozen=True)
class Defined:
    links: Links
    """With a term for each metric, and without the words that only define one."""
    new: Metrics


def read_definitions(links: Links, knowledge: Knowledge, known: Metrics) -> Defined:
    links, new = with_durations(_with_terms(links, known), knowledge), []
    for calculation in reversed(find_calculations(links, knowledge, _explicit_end(links))):
        figure, opening = _qualified(calculation, links)
        span = _name_before(opening, links) or _name_after(calculation, links)
        if not span:
            links = links.with_mentions([_term(links, opening, calculation.end, figure)])
            continue
        phrase = links.question.folded(*span)
        new.append((phrase, figure))
        start, end = min(span[0], opening), max(span[1], calculation.end)
        if start == _clause_start(start, links) or links.question.folded(start - 1) in (
            "where",
            "define",
            "call",
        ):
            whole = _clause_start(start, links), _past_remarks(end, links)
            rest = _with_terms(links.without(whole), ((phrase, figure),), whole)
            if any(term.expression == figure for term in rest.all(Term)) or not rest.mentions:
                links = rest
                continue
        term = replace(_term(links, start, end, figure), text=links.question.written(*span))
        links = _with_terms(links, ((phrase, figure),), (start, end)).with_mentions([term])
        links = links.without(
            *(
                (m.start, m.end)
                for m in links.before(term, 1)
                if m.text.lower() in ("call", "define")
            )
        )
    return Defined(links, tuple(new))


def _with_terms(links: Links, metrics: Metrics, but: tuple[int, int] = (0, 0)) -> Links:
    terms = find_terms(links.question, Glossary(metrics=dict(reversed(metrics))), ())
    # "Margin" may be a metric while "margin notes" is a column.
    apart = (t for t in terms if t.end <= but[0] or but[1] <= t.start)
    return links.with_mentions(
        [t for t in apart if all(m.length <= t.length for m in links.within(t.start, t.end))]
    )


def _term(links: Links, start: int, end: int, figure: Expression) -> Term:
    text = links.question.written(start, end)
    return Term(start, end, text, frozenset({"money"}), expression=figure)


def _explicit_end(links: Links) -> int:
    said = links.question.folded(0, len(links.question.words))
    found = _EXPLICIT.search(said)
    return len(said[: found.end()].split()) if found and "no i mean" not in said else -1


def _qualified(calculation: Calculation, links: Links) -> tuple[Expression, int]:
    """The figure under the "average" or "in percent" around it, and where its words begin."""
    figure, start, question = calculation.figure, calculation.start, links.question
    while (
        start
        and not question.words[start].opens_sentence
        and not question.words[start].gap.strip(" '’_.")
    ):
        earlier = next(iter(links.within(start - 1, start)), None)
        if isinstance(earlier, Cue) and earlier.means("average") and isinstance(figure, Aggregate):
            figure = Aggregate("avg", figure.argument)
        elif not (
            question.folded(start - 1) in ("the", "s", "of", "line", "item", "its")
            or (isinstance(earlier, Cue) and earlier.means("sum", "count"))
            or (isinstance(earlier, Name) and earlier.tables and question.folded(start) != "of")
        ):
            break
        start = earlier.start if earlier else start - 1
    after = question.folded(calculation.end, calculation.end + 3)
    if isinstance(figure, Ratio) and re.match(r"(in|as|as a) percent", after):
        figure = Formula("_1 * _2", (figure, Value(100)), "sqlite")
    return figure, start


def _name_before(opening: int, links: Links) -> tuple[int, int] | None:
    question = links.question
    definer = re.search(rf"(?:^| )({_DEFINERS})$", question.folded(opening - 3, opening))
    end = opening - len(definer[1].split()) if definer else opening
    if not definer and not set(question.words[opening].gap) & set("=(:"):
        return None
    start = end
    while start > max(0, end - _LONGEST_NAME) and question.folded(
        start - 1
    ) not in _BEFORE_A_NAME - {"value"}:
        if any(
            isinstance(m, Cue) and m.means("high", "low") for m in links.within(start - 1, start)
        ):
            break
        start -= 1
        if question.words[start].gap.strip(" -"):
            break
    is_a_group = (
        question.folded(start - 1) in ("per", "by", "each") and ":" in question.words[opening].gap
    )
    return (start, end) if start < end and not is_a_group else None


def _name_after(calculation: Calculation, links: Links) -> tuple[int, int] | None:
    """ "Call A times B the load", and "A times B, call it load"."""
    question, start = links.question, calculation.end
    if re.match("call (it|that|this)", question.folded(start, start + 2)):
        start += 2
    elif "call" not in question.folded(calculation.start - 2, calculation.start).split():
        return None
    start += question.folded(start) in ("the", "our")
    end = links.clause_end(start) if start < len(question.words) else start
    return (start, end) if 0 < end - start <= _LONGEST_NAME else None


def _clause_start(index: int, links: Links) -> int:
    words = links.question.words
    while index and not words[index].opens_sentence and "," not in words[index].gap:
        if words[index - 1].folded not in _BEFORE_A_NAME:
            break
        index -= 1
    return index


def _past_remarks(end: int, links: Links) -> int:
    """ "…, before discounts" and "…, in percent" belong to the definition."""
    question = links.question
    while end < len(question.words) and not question.words[end].opens_sentence:
        remark = question.folded(end, links.clause_end(end))
        if not re.fullmatch(
            r"(before|after|no|without|ignoring|in|as|summed|on the|from the)( \w+){0,3}", remark
        ) or re.search(r"\d", remark):
            break
        end = links.clause_end(end)
    return end
